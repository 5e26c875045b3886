/* HDF5 helpers, and the output files under them. Foreign files are in commands/test_coinc.py. */
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hdf5.h>

#include "io/provenance.h"
#include "io/text/csv_writer.h"
#include "io/timing.h"
#include "tests/support/harness.h"

static char folder[] = "/tmp/chirpsieve-hdf-XXXXXX";
static cs_pool pool;
static cs_hdf file;

static int enter_folder(void **state) {
    (void)state;
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int leave_folder(void **state) {
    (void)state;
    return rmdir(folder);
}

static int files_matching(const char *pattern, bool remove_them) {
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const int count = (int)found.gl_pathc;
    for (int i = 0; remove_them && i < count; i++)
        remove(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static int clean_up(void **state) {
    (void)state;
    cs_hdf_close(&file);
    cs_pool_release(&pool);
    const int left_behind = files_matching("*.partial", false);
    files_matching("*", true);
    return left_behind;
}

static const char *contents(const char *path) {
    static char text[256];
    FILE *stream = fopen(path, "r");
    require(stream, "%s is missing", path);
    text[fread(text, 1, sizeof text - 1, stream)] = 0;
    fclose(stream);
    return text;
}

static void save(const char *path, const char *text) {
    cs_output_file output;
    assert_ok(cs_output_open(path, &output));
    fputs(text, output.stream);
    assert_ok(cs_output_commit(&output));
}

static void values_come_back(void **state) {
    (void)state;
    const cs_complex grid[3][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}, {{9, 10}, {11, 12}}};
    const char *names[] = {"H1", "", "Ωmega"};
    assert_ok(cs_hdf_create("a.h5", &file));
    assert_ok(cs_hdf_write(&file, "g/grid", CS_HDF_COMPLEX, 2, (int64_t[]){3, 2}, NULL));
    assert_ok(cs_hdf_write_rows(&file, "g/grid", CS_HDF_COMPLEX, 1, 2, grid[1]));
    assert_ok(cs_hdf_write_real(&file, "g/grid@start", 1126259462.4277));
    assert_ok(cs_hdf_write_column(&file, "@names", CS_HDF_TEXT, 3, names));
    assert_ok(cs_hdf_append(&file, "g/empty", CS_HDF_FLOAT, 0, NULL));
    for (int64_t hash = INT64_MAX - 3; hash < INT64_MAX; hash++)
        assert_ok(cs_hdf_append(&file, "g/hash", CS_HDF_INT64, 1, &hash));
    assert_int_equal(access("a.h5", F_OK), -1);
    assert_ok(cs_hdf_commit(&file));

    assert_ok(cs_hdf_open("a.h5", &file));
    cs_complex row[2];
    double start = 0;
    char **texts = NULL;
    int64_t count = 0, *hashes = NULL;
    assert_ok(cs_hdf_read_rows(&file, "g/grid", CS_HDF_COMPLEX, 2, 1, row));
    assert_memory_equal(row, grid[2], sizeof row);
    assert_ok(cs_hdf_read(&file, "g/grid@start", CS_HDF_DOUBLE, 1, &start));
    assert_close(start, 1126259462.4277, 0);
    assert_ok(cs_hdf_load_text(&file, "@names", 3, &pool, &texts, &count));
    for (int i = 0; i < 3; i++)
        assert_string_equal(texts[i], names[i]);
    assert_ok(cs_hdf_load(&file, "g/hash", CS_HDF_INT64, 3, &pool, &hashes, &count));
    assert_true(count == 3 && hashes[2] == INT64_MAX - 1);
    assert_ok(cs_hdf_list(&file, "g", &pool, &texts, &count));
    assert_true(count == 3 && !strcmp(texts[0], "empty"));
    assert_false(cs_hdf_has(&file, "absent/deeper") || cs_hdf_has(&file, "g@absent"));
    assert_int_equal(H5Fget_obj_count(file.id, H5F_OBJ_ALL), 1);
}

static void what_does_not_fit_is_refused(void **state) {
    (void)state;
    int64_t whole = 0, *loaded = NULL;
    int32_t narrow = 0;
    float single = 0;
    assert_ok(cs_hdf_create("a.h5", &file));
    assert_ok(cs_hdf_write_integer(&file, "hash", -5296217040737561734));
    assert_ok(cs_hdf_write_real(&file, "rounded", -5296217040737561734.0));
    assert_ok(cs_hdf_write_real(&file, "psd", 1e-47));
    assert_ok(cs_hdf_write_real(&file, "@half", 2.5));
    assert_ok(cs_hdf_write_real(&file, "bins", 16));
    assert_ok(cs_hdf_write_text(&file, "word", "16"));
    assert_ok(cs_hdf_write(&file, "huge", CS_HDF_INT64, 1, (int64_t[]){1LL << 20}, NULL));
    assert_refused(cs_hdf_read(&file, "hash", CS_HDF_INT32, 1, &narrow), "-5296217040737561734");
    assert_refused(cs_hdf_read(&file, "rounded", CS_HDF_INT64, 1, &whole), "last digits");
    assert_refused(cs_hdf_read(&file, "psd", CS_HDF_FLOAT, 1, &single), "single precision");
    assert_refused(cs_hdf_read(&file, "@half", CS_HDF_INT64, 1, &whole), "whole numbers");
    assert_refused(cs_hdf_read(&file, "word", CS_HDF_INT64, 1, &whole), "holds text");
    assert_refused(cs_hdf_read(&file, "huge", CS_HDF_INT64, 1, &whole), "should have 1");
    assert_refused(cs_hdf_read(&file, "a/b", CS_HDF_INT64, 1, &whole), "a.h5 has no a/b");
    assert_refused(cs_hdf_read_rows(&file, "huge", CS_HDF_INT64, 1 << 20, 1, &whole), "rows");
    assert_refused(cs_hdf_load(&file, "huge", CS_HDF_INT64, 9, &pool, &loaded, &whole), "limit");
    assert_ok(cs_hdf_read(&file, "bins", CS_HDF_INT32, 1, &narrow));
    assert_int_equal(narrow, 16);
    assert_int_equal(H5Fget_obj_count(file.id, H5F_OBJ_ALL), 1);
}

static void fixed_text_keeps_its_last_letter(void **state) {
    (void)state;
    assert_ok(cs_hdf_create("a.h5", &file));
    const hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate(H5S_SCALAR);
    H5Tset_size(type, 2);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    const hid_t attribute = H5Acreate2(file.id, "ifo", type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, "H1");
    H5Aclose(attribute), H5Sclose(space), H5Tclose(type);
    const char *text = NULL;
    assert_ok(cs_hdf_read_text(&file, "@ifo", &pool, &text));
    assert_string_equal(text, "H1");
}

static void a_full_disk_leaves_earlier_results_whole(void **state) {
    (void)state;
    static const double values[1 << 14];
    save("a.h5", "earlier");
    save("a.csv", "earlier");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 14, limit.rlim_max});
    cs_status hdf_status = cs_hdf_create("a.h5", &file);
    if (hdf_status == CS_OK)
        hdf_status = cs_hdf_append(&file, "x", CS_HDF_DOUBLE, CS_COUNT_OF(values), values);
    const bool explained = strstr(cs_error_message(), "cannot write a.h5: File too large");
    cs_hdf_close(&file);
    cs_csv csv;
    cs_status csv_status = cs_csv_open("a.csv", "x", &csv);
    for (int i = 0; i < CS_COUNT_OF(values) && csv_status == CS_OK; i++)
        cs_csv_integer(&csv, i);
    csv_status = csv_status == CS_OK ? cs_csv_commit(&csv) : csv_status;
    setrlimit(RLIMIT_FSIZE, &limit);

    assert_true(hdf_status == CS_FAILED && csv_status == CS_FAILED && explained);
    assert_string_equal(contents("a.h5"), "earlier");
    assert_string_equal(contents("a.csv"), "earlier");
}

static void outputs_are_checked_early(void **state) {
    (void)state;
    save("input", "data");
    assert_true(symlink("input", "link") == 0 && mkdir("folder", 0700) == 0);
    const char *inputs[] = {NULL, "input"};
    assert_ok(cs_output_check((const char *[]){"new", NULL, "other"}, 3, inputs, 2));
    assert_int_equal(access("new", F_OK), -1);
    assert_refused(cs_output_check((const char *[]){"link"}, 1, inputs, 2), "overwrite the input");
    assert_refused(cs_output_check((const char *[]){"a", "./a"}, 2, NULL, 0), "same file");
    assert_refused(cs_output_check((const char *[]){"no/a"}, 1, NULL, 0), "no folder no");
    assert_refused(cs_output_check((const char *[]){"folder"}, 1, NULL, 0), "is a folder");
    assert_refused(cs_output_check((const char *[]){""}, 1, NULL, 0), "empty");
    save("link", "through the link");
    assert_string_equal(contents("input"), "through the link");
    assert_refused(cs_hdf_open("input", &file), "not an HDF5 file");
}

static void text_stays_text_in_a_spreadsheet(void **state) {
    (void)state;
    cs_csv csv;
    assert_ok(cs_csv_open("a.csv", "a,b,c,d", &csv));
    cs_csv_text(&csv, " =1+1");
    cs_csv_text(&csv, "@say \"hi\", twice");
    cs_csv_text(&csv, "");
    cs_csv_real(&csv, -1.5, 9);
    cs_csv_end_row(&csv);
    assert_ok(cs_csv_commit(&csv));
    assert_string_equal(contents("a.csv"), "a,b,c,d\n' =1+1,\"'@say \"\"hi\"\", twice\",,-1.5\n");
}

static void timing_and_provenance_come_back(void **state) {
    (void)state;
    const cs_device device = {.name = "A card", .variant = "sm_90"};
    const cs_stage_times times = {.seconds[CS_STAGE_SCREEN] = 0.25, .items[CS_STAGE_SCREEN] = 7};
    cs_timing written = {0}, read = {0};
    assert_ok(cs_timing_add(&written, 1, &device, 4, &times));
    assert_ok(cs_timing_add(&written, 0, &device, 5, &times));
    save("input", "abc");
    cs_input_file input = {.path = "input"};
    assert_ok(cs_hash_inputs(&input, 1, 2));
    assert_true(input.bytes == 3 && input.hash == 0x78af5f94892f3950U); /* xxhsum -H3 */
    assert_refused(cs_hash_inputs(&(cs_input_file){.path = "absent"}, 1, 1), "absent");

    assert_ok(cs_hdf_create("a.h5", &file));
    assert_ok(cs_timing_write(&file, &written));
    assert_ok(cs_provenance_write(&file,
                                  &(cs_provenance){"triggers", 2, NULL, 0, &input, 1, &device, 1}));
    assert_ok(cs_timing_read(&file, &read));
    assert_true(read.count == 2 && read.rows[0].unit == 5 && read.rows[0].ms == 250);
    assert_string_equal(read.rows[1].stage, "gate");
    assert_ok(cs_provenance_check(&file, "triggers", 2));
    assert_refused(cs_provenance_check(&file, "triggers", 1), "newer chirpsieve");
    assert_refused(cs_provenance_check(&file, "candidates", 2), "holds triggers");
    cs_pool_release(&written.pool);
    cs_pool_release(&read.pool);
}

static void *append_and_read_back(void *path) {
    cs_hdf own = {0};
    bool good = cs_hdf_create(path, &own) == CS_OK;
    for (int64_t i = 0, back = -1; good && i < 200; i++)
        good = cs_hdf_append(&own, "x", CS_HDF_INT64, 1, &i) == CS_OK &&
               cs_hdf_read_rows(&own, "x", CS_HDF_INT64, i, 1, &back) == CS_OK && back == i;
    cs_hdf_close(&own);
    return good ? path : NULL;
}

static void two_threads_work_at_once(void **state) {
    (void)state;
    pthread_t other;
    void *theirs = NULL;
    assert_int_equal(pthread_create(&other, NULL, append_and_read_back, "a.h5"), 0);
    const void *ours = append_and_read_back("b.h5");
    pthread_join(other, &theirs);
    assert_true(ours && theirs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(values_come_back, clean_up),
        cmocka_unit_test_teardown(what_does_not_fit_is_refused, clean_up),
        cmocka_unit_test_teardown(fixed_text_keeps_its_last_letter, clean_up),
        cmocka_unit_test_teardown(a_full_disk_leaves_earlier_results_whole, clean_up),
        cmocka_unit_test_teardown(outputs_are_checked_early, clean_up),
        cmocka_unit_test_teardown(text_stays_text_in_a_spreadsheet, clean_up),
        cmocka_unit_test_teardown(timing_and_provenance_come_back, clean_up),
        cmocka_unit_test_teardown(two_threads_work_at_once, clean_up),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
