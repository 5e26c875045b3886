/* What every C test starts from: cmocka, the device under test, and checks that NaN cannot pass. */
#ifndef CS_TESTS_SUPPORT_HARNESS_H
#define CS_TESTS_SUPPORT_HARNESS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kernels/backend.h"

/* Sanitizers make a test ten times slower, and learn nothing from trials that only add to a count.
 */
#ifdef __SANITIZE_ADDRESS__
enum { TEST_SANITIZED = 1 };
#else
enum { TEST_SANITIZED = 0 };
#endif

/* Ends the test. Unlike cmocka's own failures, analysers know that it does not return. */
_Noreturn void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define require(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define assert_ok(call) require((call) == CS_OK, "%s: %s", #call, cs_error_message())
#define assert_close(actual, expected, tolerance)                                                  \
    test_close(__FILE__, __LINE__, #actual, actual, expected, tolerance)
/* The call fails with CS_BAD_INPUT and a message that contains `words`. */
#define assert_refused(call, words) test_refused(__FILE__, __LINE__, call, words)

void test_close(const char *file, int line, const char *name, double actual, double expected,
                double tolerance);
void test_refused(const char *file, int line, cs_status status, const char *words);

/* The devices that CHIRPSIEVE_TEST_DEVICE stands for: the GPU, or the CPU once for each instruction
 * set that it has, best first; NULL after the last. Without the GPU, exits as skipped. */
cs_device *test_device(int index);

/* The path of a reference file, valid until the next call. Where the reference data is absent,
 * exits as skipped, or in CI as failed. */
const char *test_reference(const char *name);

#endif
