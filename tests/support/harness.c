#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, MAX_DEVICES = 3 };

void test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void test_close(const char *file, int line, const char *name, double actual, double expected,
                double tolerance) {
    if (!(fabs(actual - expected) <= tolerance))
        test_fail(file, line, "%s is %.9g, not %.9g within %.3g", name, actual, expected,
                  tolerance);
}

void test_refused(const char *file, int line, cs_status status, const char *words) {
    if (status != CS_BAD_INPUT || !strstr(cs_error_message(), words))
        test_fail(file, line, "expected a refusal with \"%s\"; got status %d, \"%s\"", words,
                  (int)status, cs_error_message());
}

static cs_device *devices[MAX_DEVICES + 1];

static void close_devices(void) {
    for (int i = 0; devices[i]; i++)
        cs_device_close(devices[i]);
}

static void open_devices(void) {
    const char *name = getenv("CHIRPSIEVE_TEST_DEVICE");
    if (name && strcmp(name, "gpu") == 0) {
        if (cs_device_open(&(cs_device_request){.kind = CS_DEVICE_GPU}, &devices[0]) != CS_OK) {
            printf("skipped: %s\n", cs_error_message());
            exit(cs_gpu_count() == 0 ? EXIT_SKIPPED : EXIT_FAILURE);
        }
    } else {
        int count = 0;
        for (cs_simd simd = CS_SIMD_AVX512; simd != CS_SIMD_BEST; simd--) {
            const cs_device_request request = {.kind = CS_DEVICE_CPU, .threads = 2, .simd = simd};
            count += cs_device_open(&request, &devices[count]) == CS_OK;
        }
    }
    /* After the CUDA runtime has started, so that this runs before the runtime's own handler. */
    atexit(close_devices);
}

cs_device *test_device(int index) {
    if (!devices[0])
        open_devices();
    return devices[index];
}

const char *test_reference(const char *name) {
    static char path[4096];
    const char *folder = getenv("CHIRPSIEVE_REFERENCE");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "../shared/reference", name);
    if (access(path, R_OK) != 0) {
        printf("skipped: the reference file %s is absent\n", path);
        exit(getenv("CI") ? EXIT_FAILURE : EXIT_SKIPPED);
    }
    return path;
}
