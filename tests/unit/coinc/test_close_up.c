/* A close-up of a template in white noise: the SNR, the time and the energy's scale. */
#include "base/random.h"
#include "lib/coinc/close_up.h"
#include "lib/waveform/evaluate.h"
#include "tests/support/harness.h"

enum { RATE = 2048, START = 1000000000 };
static const double ARRIVAL = 9.25;

/* With S = 1, each part of a bin of noise has a variance of a quarter of the duration. */
static cs_status view(double snr, double noise, double time, cs_close_up *close_up) {
    cs_template templ = {.mass1 = 30, .mass2 = 25, .f_lower = 30};
    assert_ok(cs_template_make(&templ, "IMRPhenomD"));
    const int seconds = cs_close_up_conditioning(&templ, RATE).segment_length,
              last = seconds * RATE / 2;
    cs_segment segment = {(int64_t)START * RATE, 4 * RATE, 14 * RATE, 0};
    cs_chunk chunk = {
        .segment_count = 1, .psd_count = 1, .segments = &segment, .sample_rate = RATE};
    double complex *h = NULL;
    assert_ok(CS_HOST_ARRAY(&chunk.pool, h, last + 1));
    assert_ok(CS_HOST_ARRAY(&chunk.pool, chunk.spectra, last + 1));
    assert_ok(CS_HOST_ARRAY(&chunk.pool, chunk.inverse_psds, last + 1));
    assert_ok(cs_waveform_spectrum(&templ, (cs_spectrum_shape){1.0 / seconds, last}, h));
    double power = 0, pair[2];
    for (int k = 0; k < last; k++)
        power += 4 * creal(h[k] * conj(h[k])) / seconds;
    cs_random random = cs_random_stream(1, 0);
    for (int k = 1; k < last; k++) {
        cs_random_normals(&random, pair);
        const double complex bin =
            snr / sqrt(power) * h[k] * cexp(-2 * CS_PI * I * k * ARRIVAL / seconds) +
            noise * sqrt(seconds / 4.0) * (pair[0] + I * pair[1]);
        chunk.spectra[k] = cs_make_complex((float)creal(bin), (float)cimag(bin));
        chunk.inverse_psds[k] = 1;
    }
    const cs_status status =
        cs_close_up_make(test_device(0), &chunk, &templ, START + time, close_up);
    cs_pool_release(&chunk.pool);
    return status;
}

static cs_close_up close_up;

static void the_snr_peaks_at_the_signal(void **state) {
    (void)state;
    assert_ok(view(20, 0, ARRIVAL - 0.01, &close_up));
    int peak = 0;
    for (int i = 0; i < CS_CLOSE_UP_SNR_SAMPLES; i++)
        peak = close_up.snr[i] > close_up.snr[peak] ? i : peak;
    assert_close(close_up.snr[peak], 20, 1e-3);
    assert_close(close_up.first_snr_time + peak * close_up.snr_step, 0.01, 1e-6);
    assert_refused(view(20, 0, 15, &close_up), "does not cover");
}

static void noise_has_unit_energy(void **state) {
    (void)state;
    double sum = 0;
    for (int second = 5; second < 13; second++) {
        assert_ok(view(0, 1, second, &close_up));
        for (int row = 0; row < CS_CLOSE_UP_ROWS; row++)
            for (int column = 0; column < CS_CLOSE_UP_COLUMNS; column++)
                sum += close_up.energy[row][column];
    }
    /* About 500 independent tiles carry the mean. */
    assert_close(sum / 8 / CS_CLOSE_UP_ROWS / CS_CLOSE_UP_COLUMNS, 1, 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_snr_peaks_at_the_signal),
                                       cmocka_unit_test(noise_has_unit_energy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
