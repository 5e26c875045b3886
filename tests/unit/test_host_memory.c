#include <ftw.h>
#include <stdio.h>

#include "base/host_memory.h"
#include "io/output_file.h"
#include "io/scratch_folder.h"
#include "tests/support/harness.h"

static void write_file(const char *folder, const char *name, const char *text) {
    char path[3 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *stream = fopen(path, "we");
    require(stream, "cannot write %s", path);
    fputs(text, stream);
    fclose(stream);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* A job's group limits memory, and the task's group below it does not. */
static void check_layout(const char *membership, const char *job, const char *name,
                         const char *unlimited) {
    char mount[PATH_MAX], own[2 * PATH_MAX], above[2 * PATH_MAX], list[2 * PATH_MAX];
    assert_ok(cs_scratch_folder_make(mount));
    snprintf(above, sizeof above, "%s/%s", mount, job);
    snprintf(own, sizeof own, "%s/%s/task", mount, job);
    snprintf(list, sizeof list, "%s/cgroup", mount);
    assert_ok(cs_output_make_folder(own));
    assert_true(cs_cgroup_memory(list, mount) == SIZE_MAX);

    write_file(mount, "cgroup", membership);
    write_file(own, name, unlimited);
    assert_true(cs_cgroup_memory(list, mount) > (size_t)1 << 60);
    write_file(above, name, "8589934592\n");
    assert_true(cs_cgroup_memory(list, mount) == (size_t)8 << 30);
    write_file(own, name, "4096\n");
    assert_true(cs_cgroup_memory(list, mount) == 4096);
    nftw(mount, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void the_tightest_group_counts(void **state) {
    (void)state;
    check_layout("0::/slurm/job_7/task\n", "slurm/job_7", "memory.max", "max\n");
    check_layout("5:devices:/other\n4:memory:/job_7/task\n0::/\n", "memory/job_7",
                 "memory.limit_in_bytes", "9223372036854771712\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_group_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
