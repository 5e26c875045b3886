/* chirpsieve_bank_place and chirpsieve_bank_verify */
#include "base/random.h"
#include "include/chirpsieve.h"
#include "tests/support/harness.h"

#define assert_fine(call) assert_ok((cs_status)(call))

static chirpsieve_job *job_with_ranges(void) {
    static const char *const options[][2] = {{"min_mass1", "20"}, {"max_mass1", "40"},
                                             {"min_mass2", "20"}, {"max_mass2", "40"},
                                             {"threads", "1"},    {"high_frequency_cutoff", "256"}};
    chirpsieve_job *job = chirpsieve_job_create();
    for (int i = 0; i < CS_COUNT_OF(options); i++)
        assert_fine(chirpsieve_job_set(job, options[i][0], options[i][1]));
    return job;
}

static void note_share(void *last, double share) {
    *(double *)last = share;
}

static void a_bank_for_strain_covers_signals(void **state) {
    (void)state;
    enum { RATE = 512, SAMPLES = 64 * RATE };
    static double strain[SAMPLES];
    cs_random random = {3};
    for (int i = 0; i < SAMPLES; i += 2)
        cs_random_normals(&random, strain + i);
    for (int i = 0; i < SAMPLES; i++)
        strain[i] *= 1e-21;
    chirpsieve_job *job = job_with_ranges(), *plain = job_with_ranges();
    chirpsieve_table *bank, *fits, *signals = chirpsieve_table_create();
    double share = 0;
    chirpsieve_job_on_progress(job, note_share, &share);
    assert_fine(
        chirpsieve_job_add_strain(job, "H1", 1e9, RATE, CHIRPSIEVE_FLOAT64, strain, SAMPLES));
    assert_fine(chirpsieve_bank_place(job, NULL, &bank));
    assert_close(share, 1, 0);
    int64_t count = 0;
    const double *psd = chirpsieve_table_column(bank, "noise/psd", NULL, &count);
    double mean = 0;
    for (int64_t k = count / 4; k < count / 2; k++)
        mean += 4 * psd[k] / (double)count;
    assert_close(mean * RATE / 2e-42, 1, 0.1);

    assert_fine(chirpsieve_table_add(signals, "mass1", CHIRPSIEVE_FLOAT64, (double[]){33, 9}, 2));
    assert_fine(chirpsieve_table_add(signals, "mass2", CHIRPSIEVE_FLOAT64, (double[]){27, 8}, 2));
    assert_fine(chirpsieve_bank_verify(plain, bank, NULL, signals, &fits));
    const double *factors = chirpsieve_table_column(fits, "fitting_factor", NULL, &count);
    require(count == 2 && factors[0] > 0.96 && factors[1] < 0.6, "%g, %g", factors[0], factors[1]);
    chirpsieve_table_destroy(fits);
    chirpsieve_table_destroy(signals);
    chirpsieve_table_destroy(bank);
    chirpsieve_job_destroy(job);
    chirpsieve_job_destroy(plain);
}

static int at_once(void *context) {
    (void)context;
    return 1;
}

static void bad_noise_is_refused_and_a_callback_stops(void **state) {
    (void)state;
    chirpsieve_job *job = job_with_ranges();
    chirpsieve_table *bank, *noise = chirpsieve_table_create();
    assert_refused((cs_status)chirpsieve_bank_place(job, NULL, &bank), "give the noise");
    assert_fine(
        chirpsieve_table_add(noise, "frequency", CHIRPSIEVE_FLOAT64, (double[]){10, 999}, 2));
    assert_refused((cs_status)chirpsieve_bank_place(job, noise, &bank), "frequency and psd");
    assert_fine(
        chirpsieve_table_add(noise, "psd", CHIRPSIEVE_FLOAT64, (double[]){1e-46, 1e-46}, 2));
    assert_fine(chirpsieve_job_set(job, "min_mass2", "5"));
    chirpsieve_job_stop_when(job, at_once, NULL);
    assert_int_equal(chirpsieve_bank_place(job, noise, &bank), CHIRPSIEVE_STOPPED);
    assert_null(bank);
    chirpsieve_table_destroy(noise);
    chirpsieve_job_destroy(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_bank_for_strain_covers_signals),
                                       cmocka_unit_test(bad_noise_is_refused_and_a_callback_stops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
