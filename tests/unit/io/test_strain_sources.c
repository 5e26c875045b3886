/* A mixed set of strain files, and files that change. The formats are in commands/test_strain_*.py.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "io/hdf.h"
#include "io/scratch_folder.h"
#include "io/strain.h"
#include "tests/support/harness.h"

enum { RATE = 64, MOST_SECONDS = 64 };

static char folder[PATH_MAX];
static cs_pool pool;
static cs_detector_files *found;
static int found_count;

static const char *paths[] = {"both.h5", "later.h5", "V-V1_OPEN-0-40.h5"};
static const cs_strain_options options = {.frame_files = {paths, CS_COUNT_OF(paths)},
                                          .condition = {.sample_rate = RATE,
                                                        .low_frequency_cutoff = 10,
                                                        .segment_length = 16,
                                                        .chunk_length = 256,
                                                        .psd_segment_length = 2,
                                                        .psd_segment_stride = 1}};

static void write_series(cs_hdf *file, const char *name, double start, double end, int rate) {
    double samples[MOST_SECONDS * 2 * RATE];
    cs_random random = cs_random_stream(1, 0);
    for (int i = 0; i < CS_COUNT_OF(samples); i++)
        samples[i] = 1e-21 * cs_random_uniform(&random);
    assert_ok(
        cs_hdf_write_column(file, name, CS_HDF_DOUBLE, lround((end - start) * rate), samples));
    assert_ok(cs_hdf_write_real(file, CS_HDF_NAME("%s@x0", name), start));
    assert_ok(cs_hdf_write_real(file, CS_HDF_NAME("%s@dx", name), 1.0 / rate));
}

static int write_files(void **state) {
    (void)state;
    assert_ok(cs_scratch_folder_make(folder));
    assert_int_equal(chdir(folder), 0);
    cs_hdf file;
    assert_ok(cs_hdf_create(paths[0], &file));
    write_series(&file, "L1:A", 0, 20, RATE);
    write_series(&file, "H1:A", -0.5, 20.5, RATE);
    write_series(&file, "H1:DQMASK", 0, 20, RATE);
    assert_ok(cs_hdf_commit(&file));
    assert_ok(cs_hdf_create(paths[1], &file));
    write_series(&file, "H1:A", 20.5, 50, RATE);
    write_series(&file, "L1:A", 30, 50, RATE);
    write_series(&file, "L1:B", 30, 50, RATE);
    assert_ok(cs_hdf_commit(&file));
    assert_ok(cs_hdf_create(paths[2], &file));
    write_series(&file, "Strain", 0, 40, 2 * RATE);
    assert_ok(cs_hdf_commit(&file));
    return 0;
}

static int remove_files(void **state) {
    (void)state;
    cs_pool_release(&pool);
    cs_scratch_folder_remove(folder);
    return 0;
}

static cs_status sort_files(const char *channel) {
    return cs_strain_files_by_detector(&pool, &options, (cs_texts){&channel, channel != NULL},
                                       (cs_survey_team){0}, &found, &found_count);
}

static void each_detector_gets_its_own_strain(void **state) {
    (void)state;
    const struct {
        const char *detector, *channel;
        int rate, stretches, seconds, files;
    } expected[] = {{"H1", "H1:A", RATE, 1, 50, 2},
                    {"L1", "L1:A", RATE, 2, 40, 2},
                    {"V1", "V1:Strain", 2 * RATE, 1, 40, 1}};
    assert_ok(sort_files("L1:A"));
    assert_int_equal(found_count, CS_COUNT_OF(expected));
    for (int i = 0; i < CS_COUNT_OF(expected); i++) {
        assert_string_equal(found[i].detector, expected[i].detector);
        assert_string_equal(found[i].channel, expected[i].channel);
        assert_int_equal(found[i].rate, expected[i].rate);
        assert_int_equal(found[i].held.count, expected[i].stretches);
        assert_close(cs_intervals_seconds(found[i].held), expected[i].seconds, 0);
        cs_strain *strain = NULL;
        assert_ok(cs_strain_open(cs_strain_of_detector(&found[i]),
                                 &(cs_strain_request){.options = &options}, &strain));
        const cs_strain_plan *plan = cs_strain_plan_of(strain);
        assert_string_equal(plan->detector, expected[i].detector);
        assert_int_equal(plan->analysed_seconds, expected[i].seconds);
        assert_int_equal(plan->inputs.count, expected[i].files);
        cs_strain_close(strain);
    }
}

static void no_detector_is_guessed_at_or_passed_over(void **state) {
    (void)state;
    assert_refused(sort_files(NULL), "later.h5 holds H1:A, L1:A, L1:B");
    assert_refused(sort_files("L1:B"), "not L1:B");
}

static cs_status read_first_chunk(const cs_strain *strain) {
    cs_strain_reader *reader = NULL;
    cs_chunk chunk = {0};
    assert_ok(cs_strain_reader_create(strain, test_device(0), NULL, &reader));
    const cs_status status = cs_strain_read_chunk(reader, cs_strain_plan_of(strain)->chunks, &chunk,
                                                  &(cs_stage_times){0});
    cs_pool_release(&chunk.pool);
    cs_strain_reader_destroy(reader);
    return status;
}

static void only_other_samples_count_as_a_change(void **state) {
    (void)state;
    cs_strain *strain = NULL;
    assert_ok(sort_files("L1:A"));
    assert_ok(cs_strain_open(cs_strain_of_detector(&found[2]),
                             &(cs_strain_request){.options = &options}, &strain));
    assert_int_equal(utimensat(AT_FDCWD, paths[2], NULL, 0), 0);
    assert_ok(read_first_chunk(strain));

    const int file = open(paths[2], O_WRONLY);
    const off_t middle = (off_t)20 * 2 * RATE * sizeof(double);
    assert_int_equal(pwrite(file, &(double){1e-21}, sizeof(double), middle), sizeof(double));
    close(file);
    assert_refused(read_first_chunk(strain), "now holds other samples");
    assert_int_equal(unlink(paths[2]), 0);
    assert_refused(read_first_chunk(strain), "V-V1_OPEN-0-40.h5 changed during the run");
    cs_strain_close(strain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_detector_gets_its_own_strain),
        cmocka_unit_test(no_detector_is_guessed_at_or_passed_over),
        cmocka_unit_test(only_other_samples_count_as_a_change),
    };
    return cmocka_run_group_tests(tests, write_files, remove_files);
}
