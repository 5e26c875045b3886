/* chirpsieve_search, against the command and beside other work in the process; chirpsieve_detect.
 */
#include <fftw3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "base/task.h"
#include "include/chirpsieve.h"
#include "io/gwosc_writer.h"
#include "io/scratch_folder.h"
#include "tests/support/harness.h"

enum { RATE = 1024, SECONDS = 200, START = 1000000000, TEMPLATES = 40, GLITCH_SECOND = 90 };

static double strain[SECONDS * RATE], masses[TEMPLATES];

static const char *const options[][2] = {{"sample-rate", "1024"},
                                         {"strain-high-pass", "15"},
                                         {"low-frequency-cutoff", "40"},
                                         {"segment-length", "32"},
                                         {"segment-start-pad", "8"},
                                         {"segment-end-pad", "2"},
                                         {"psd-segment-length", "2"},
                                         {"psd-segment-stride", "1"},
                                         {"psd-inverse-length", "2"},
                                         {"approximant", "TaylorF2"},
                                         {"snr-threshold", "4"},
                                         {"cluster-window", "1"},
                                         {"chisq-bins", "8"},
                                         {"chunk-length", "64"},
                                         {"slice-size", "16"},
                                         {"autogating-threshold", "25"},
                                         {"autogating-pad", "2"},
                                         {"threads", "1"}};

static const char *device_name(void) {
    return test_device(0)->kind == CS_DEVICE_GPU ? "gpu" : "cpu";
}

static int make_inputs(void **state) {
    (void)state;
    cs_random random = cs_random_stream(5, 0);
    for (int i = 0; i < SECONDS * RATE; i++)
        strain[i] = 1e-21 * (cs_random_uniform(&random) - 0.5);
    strain[GLITCH_SECOND * RATE] = 1e-19;
    for (int i = 0; i < TEMPLATES; i++)
        masses[i] = 5 + i / 64.0;
    return 0;
}

typedef struct {
    chirpsieve_job *job;
    chirpsieve_table *bank, *triggers;
} trial;

static trial prepare(void) {
    const trial made = {chirpsieve_job_create(), chirpsieve_table_create(), NULL};
    for (int i = 0; i < CS_COUNT_OF(options); i++)
        assert_int_equal(chirpsieve_job_set(made.job, options[i][0], options[i][1]), 0);
    assert_int_equal(chirpsieve_job_set(made.job, "device", device_name()), 0);
    assert_int_equal(chirpsieve_job_add_strain(made.job, "H1", START, RATE, CHIRPSIEVE_FLOAT64,
                                               strain, CS_COUNT_OF(strain)),
                     0);
    assert_false(chirpsieve_table_add(made.bank, "mass1", CHIRPSIEVE_FLOAT64, masses, TEMPLATES));
    assert_false(chirpsieve_table_add(made.bank, "mass2", CHIRPSIEVE_FLOAT64, masses, TEMPLATES));
    return made;
}

static cs_status search(void *context) {
    trial *self = context;
    chirpsieve_table_destroy(self->triggers);
    return (cs_status)chirpsieve_search(self->job, self->bank, &self->triggers);
}

static void finish(trial *self) {
    chirpsieve_table_destroy(self->triggers);
    chirpsieve_table_destroy(self->bank);
    chirpsieve_job_destroy(self->job);
}

static void run_command(const char *folder) {
    cs_hdf file = {0};
    const cs_gwosc_header header = {"H1", "white noise", START, SECONDS, RATE};
    assert_ok(cs_gwosc_create(CS_HDF_NAME("%s/strain.hdf5", folder), &header, &file));
    assert_ok(cs_gwosc_write(&file, 0, CS_COUNT_OF(strain), strain));
    assert_ok(cs_hdf_commit(&file));
    assert_ok(cs_hdf_create(CS_HDF_NAME("%s/bank.hdf", folder), &file));
    assert_ok(cs_hdf_write_column(&file, "mass1", CS_HDF_DOUBLE, TEMPLATES, masses));
    assert_ok(cs_hdf_write_column(&file, "mass2", CS_HDF_DOUBLE, TEMPLATES, masses));
    assert_ok(cs_hdf_commit(&file));
    char line[2 * PATH_MAX];
    int used = snprintf(line, sizeof line,
                        "cd '%s' && \"$CHIRPSIEVE_PROGRAM\" search >/dev/null --frame-files "
                        "strain.hdf5 --bank-file bank.hdf --output triggers.hdf --device %s",
                        folder, device_name());
    for (int i = 0; i < CS_COUNT_OF(options); i++)
        used += snprintf(line + used, sizeof line - used, " --%s %s", options[i][0], options[i][1]);
    assert_int_equal(system(line), 0);
}

static void the_triggers_are_the_commands(void **state) {
    (void)state;
    static const cs_hdf_type types[] = {CS_HDF_DOUBLE, CS_HDF_FLOAT, CS_HDF_INT64};
    char folder[PATH_MAX];
    assert_ok(cs_scratch_folder_make(folder));
    run_command(folder);
    trial ours = prepare();
    assert_ok(search(&ours));
    cs_hdf file = {0};
    cs_pool pool = {0};
    assert_ok(cs_hdf_open(CS_HDF_NAME("%s/triggers.hdf", folder), &file));
    int compared = 0, index = 0;
    for (const char *name; (name = chirpsieve_table_name(ours.triggers, index++));) {
        if (!cs_hdf_has(&file, CS_HDF_NAME("H1/%s", name)))
            continue;
        compared++;
        chirpsieve_type type = CHIRPSIEVE_TEXT;
        int64_t count = 0, their_count = 0;
        const void *values = chirpsieve_table_column(ours.triggers, name, &type, &count), *theirs;
        assert_ok(cs_hdf_load(&file, CS_HDF_NAME("H1/%s", name), types[type], INT32_MAX, &pool,
                              &theirs, &their_count));
        require(count == their_count && count > (strchr(name, '/') ? 0 : 100), "%s: rows", name);
        assert_memory_equal(values, theirs, count * (type == CHIRPSIEVE_FLOAT32 ? 4 : 8));
    }
    assert_int_equal(compared, 14);
    cs_pool_release(&pool);
    cs_hdf_close(&file);
    cs_scratch_folder_remove(folder);
    finish(&ours);
}

static void assert_same_snrs(const trial *a, const trial *b) {
    int64_t count = 0, other_count = 0;
    const float *snrs = chirpsieve_table_column(a->triggers, "snr", NULL, &count);
    const float *others = chirpsieve_table_column(b->triggers, "snr", NULL, &other_count);
    assert_true(count > 0 && count == other_count);
    assert_memory_equal(snrs, others, count * sizeof *snrs);
}

/* With a new length of segment, the searches make plans while this thread makes its own. */
static void searches_run_beside_each_other_and_other_users_of_fftw(void **state) {
    (void)state;
    trial trials[] = {prepare(), prepare(), prepare()};
    cs_task tasks[2];
    for (int i = 0; i < 3; i++)
        chirpsieve_job_set(trials[i].job, "segment-length", "64");
    assert_true(fftwf_init_threads());
    fftwf_plan_with_nthreads(3);
    for (int i = 0; i < 2; i++)
        assert_ok(cs_task_start(&tasks[i], search, &trials[i]));
    fftwf_complex *row = fftwf_alloc_complex(1000);
    for (int length = 2; length < 300; length++)
        fftwf_destroy_plan(fftwf_plan_dft_1d(length, row, row, FFTW_FORWARD, FFTW_ESTIMATE));
    fftwf_free(row);
    for (int i = 0; i < 2; i++)
        assert_ok(cs_task_result(&tasks[i]));
    assert_int_equal(fftwf_planner_nthreads(), 3);
    assert_ok(search(&trials[2]));
    for (int i = 0; i < 3; i++) {
        assert_same_snrs(&trials[i], &trials[2]);
        finish(&trials[i]);
    }
}

typedef struct {
    double share, stop_at;
    bool told_of_gap;
} observer;

static void note_line(void *context, const char *line) {
    ((observer *)context)->told_of_gap |= strstr(line, "left out GPS") != NULL;
}

static void note_share(void *context, double share) {
    observer *self = context;
    assert_true(share >= self->share);
    self->share = share;
}

static int has_seen_enough(void *context) {
    const observer *self = context;
    return self->share >= self->stop_at;
}

static void callbacks_hear_everything_and_can_stop_it(void **state) {
    (void)state;
    const double kept = strain[120 * RATE];
    strain[120 * RATE] = NAN;
    trial ours = prepare();
    FILE *printed = tmpfile();
    const int standard_error = dup(STDERR_FILENO);
    require(printed && standard_error >= 0, "cannot capture standard error");
    dup2(fileno(printed), STDERR_FILENO);
    const cs_status unobserved = search(&ours);
    dup2(standard_error, STDERR_FILENO);
    assert_ok(unobserved);
    assert_int_equal(lseek(fileno(printed), 0, SEEK_END), 0);
    fclose(printed);

    observer seen = {.stop_at = 0.3};
    chirpsieve_job_on_log(ours.job, note_line, &seen);
    chirpsieve_job_on_progress(ours.job, note_share, &seen);
    chirpsieve_job_stop_when(ours.job, has_seen_enough, &seen);
    assert_int_equal(search(&ours), CHIRPSIEVE_STOPPED);
    assert_true(!ours.triggers && seen.told_of_gap && seen.share < 0.6);
    seen = (observer){.stop_at = 2};
    assert_ok(search(&ours));
    assert_close(seen.share, 1, 1e-12);
    strain[120 * RATE] = kept;
    finish(&ours);
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const mistakes[][3] = {{"snr_treshold", "5", "snr-threshold"},
                                              {"snr_threshold", "loud", "loud"},
                                              {"checkpoint-dir", "kept", "program only"},
                                              {"segment-start-pad", "1", "segment-start-pad"}};
    for (int i = 0; i < CS_COUNT_OF(mistakes); i++) {
        trial ours = prepare();
        chirpsieve_job_set(ours.job, mistakes[i][0], mistakes[i][1]);
        assert_refused(search(&ours), mistakes[i][2]);
        finish(&ours);
    }
    trial ours = prepare();
    chirpsieve_table_add(ours.bank, "spin1z", CHIRPSIEVE_FLOAT64, masses, 3);
    assert_refused(search(&ours), "spin1z has 3 rows");
    chirpsieve_job_add_strain(ours.job, "L1", START, RATE, CHIRPSIEVE_FLOAT64, strain, RATE);
    assert_refused(search(&ours), "one detector");
    finish(&ours);
}

/* The same chirp, with opposite signs, is what the two LIGO detectors would see from overhead. */
static void a_network_is_searched_with_default_settings(void **state) {
    (void)state;
    enum { SHORT = 32 * RATE, END = 20 * RATE };
    static float samples[2][SHORT];
    chirpsieve_job *job = chirpsieve_job_create();
    chirpsieve_table *bank = chirpsieve_table_create(), *found = NULL;
    const double mass = 10, seconds = 2 * mass * pow(0.25, 0.6) * 4.925490947641267e-6;
    assert_int_equal(chirpsieve_detect(job, bank, NULL, &found), CHIRPSIEVE_BAD_INPUT);
    for (int d = 0; d < 2; d++) {
        for (int i = 0; i < SHORT; i++) {
            const double left = (double)(END - i) / RATE;
            const bool chirping = left > 0.004 && left < 2;
            const double wave =
                chirping ? pow(left, -0.25) * cos(2 * pow(left / (5 * seconds), 0.625)) : 0;
            samples[d][i] = (float)(strain[(3 * d + 1) * SHORT + i] + (d ? -1e-22 : 1e-22) * wave);
        }
        assert_false(chirpsieve_job_add_strain(job, d ? "H1" : "l1", START, RATE,
                                               CHIRPSIEVE_FLOAT32, samples[d], SHORT));
    }
    assert_false(chirpsieve_job_set(job, "device", device_name()));
    assert_false(chirpsieve_job_set(job, "approximant", "TaylorF2"));
    assert_false(chirpsieve_job_set(job, "order", "0"));
    assert_false(chirpsieve_table_add(bank, "mass1", CHIRPSIEVE_FLOAT64, &mass, 1));
    assert_false(chirpsieve_table_add(bank, "mass2", CHIRPSIEVE_FLOAT64, &mass, 1));
    assert_ok((cs_status)chirpsieve_detect(job, bank, bank, &found));
    assert_close(*(const double *)chirpsieve_table_column(found, "time", NULL, NULL), START + 20,
                 0.05);
    assert_true(*(const float *)chirpsieve_table_column(found, "L1/snr", NULL, NULL) > 8);
    assert_true(*(const int64_t *)chirpsieve_table_column(found, "ifar_is_bound", NULL, NULL));
    assert_non_null(chirpsieve_table_column(found, "options/value", NULL, NULL));
    chirpsieve_table_destroy(found);
    chirpsieve_table_destroy(bank);
    chirpsieve_job_destroy(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_network_is_searched_with_default_settings),
        cmocka_unit_test(the_triggers_are_the_commands),
        cmocka_unit_test(callbacks_hear_everything_and_can_stop_it),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(searches_run_beside_each_other_and_other_users_of_fftw),
    };
    test_device(0);
    return cmocka_run_group_tests(tests, make_inputs, NULL);
}
