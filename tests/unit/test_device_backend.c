#include "base/pool.h"
#include "base/random.h"
#include "kernels/backend.h"
#include "tests/support/harness.h"

static void fft_matches_the_plain_sum(void **state) {
    (void)state;
    enum { LENGTH = 60, ROWS = 3 };
    cs_device *device = test_device(0);
    cs_pool pool = {.device = device};
    cs_complex input[ROWS * LENGTH], output[ROWS * LENGTH], *rows = NULL;
    cs_random random = cs_random_stream(1, 0);
    for (int i = 0; i < ROWS * LENGTH; i++)
        input[i] = cs_make_complex(cs_random_uniform(&random), cs_random_uniform(&random));
    assert_ok(CS_DEVICE_ARRAY(&pool, rows, ROWS * LENGTH));
    assert_ok(cs_upload(device, rows, input, sizeof input));
    assert_ok(cs_fft(device, CS_FFT_INVERSE, LENGTH, ROWS, rows, rows));
    assert_ok(cs_download(device, output, rows, sizeof output));
    for (int i = 0; i < ROWS * LENGTH; i++) {
        double re = 0, im = 0;
        for (int k = 0; k < LENGTH; k++) {
            const cs_complex x = input[i - i % LENGTH + k];
            const double angle = 2 * CS_PI * k * (i % LENGTH) / LENGTH;
            re += x.re * cos(angle) - x.im * sin(angle);
            im += x.re * sin(angle) + x.im * cos(angle);
        }
        assert_close(hypot(output[i].re - re, output[i].im - im), 0, 1e-4);
    }
    cs_pool_release(&pool);
}

static void pool_keeps_to_the_memory_limit(void **state) {
    (void)state;
    const cs_device_request request = {.kind = test_device(0)->kind, .memory_limit = 1000};
    cs_device *device = NULL;
    assert_ok(cs_device_open(&request, &device));
    cs_pool pool = {.device = device};
    char *first = NULL, *second = NULL;
    assert_ok(CS_DEVICE_ARRAY(&pool, first, 600));
    assert_int_equal(CS_DEVICE_ARRAY(&pool, second, 600), CS_FAILED);
    cs_pool_drop(&pool, first);
    assert_ok(CS_DEVICE_ARRAY(&pool, second, 600));
    cs_pool_release(&pool);
    assert_int_equal(device->memory_used, 0);
    cs_device_close(device);
}

static void host_arrays_grow_with_their_contents(void **state) {
    (void)state;
    cs_pool pool = {0};
    int *numbers = NULL;
    for (int i = 0; i < 1000; i++) {
        assert_ok(CS_GROW_HOST_ARRAY(&pool, numbers, i + 1));
        numbers[i] = i;
    }
    for (int i = 0; i < 1000; i++)
        assert_int_equal(numbers[i], i);
    cs_pool_release(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fft_matches_the_plain_sum),
        cmocka_unit_test(pool_keeps_to_the_memory_limit),
        cmocka_unit_test(host_arrays_grow_with_their_contents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
