#include "base/host_memory.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numeric.h"

/* "max", and anything else that is not a positive number, means no limit. */
static size_t limit_in(const char *text, size_t unit) {
    const size_t number = text ? strtoull(text, NULL, 10) : 0;
    return number > 0 && number < SIZE_MAX / unit ? number * unit : SIZE_MAX;
}

static size_t limit_in_file(const char *path) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return SIZE_MAX;
    char line[32];
    const size_t limit = limit_in(fgets(line, sizeof line, stream), 1);
    fclose(stream);
    return limit;
}

/* A scheduler limits the job, and runs its tasks in groups further down. Cuts `group` short. */
static size_t tightest_above(const char *mount, const char *controller, char *group,
                             const char *name) {
    size_t least = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s/%s", mount, controller, group, name);
        const size_t limit = limit_in_file(path);
        least = CS_MIN(least, limit);
    }
    return least;
}

size_t cs_cgroup_memory(const char *membership, const char *mount) {
    FILE *stream = fopen(membership, "re");
    if (!stream)
        return SIZE_MAX;
    size_t least = SIZE_MAX;
    for (char line[PATH_MAX], group[PATH_MAX]; fgets(line, sizeof line, stream);) {
        size_t limit = SIZE_MAX;
        if (sscanf(line, "0::%[^\n]", group) == 1)
            limit = tightest_above(mount, "", group, "memory.max");
        else if (sscanf(line, "%*[0-9]:memory:%[^\n]", group) == 1) /* the first version of them */
            limit = tightest_above(mount, "/memory", group, "memory.limit_in_bytes");
        least = CS_MIN(least, limit);
    }
    fclose(stream);
    return least;
}

/* Where Slurm has no control groups, it kills a job that it finds over the limit. */
static size_t slurm_memory(void) {
    const size_t megabyte = 1 << 20, cores = limit_in(getenv("SLURM_CPUS_ON_NODE"), 1);
    const char *for_node = getenv("SLURM_MEM_PER_NODE");
    return for_node || cores > INT_MAX ? limit_in(for_node, megabyte)
                                       : limit_in(getenv("SLURM_MEM_PER_CPU"), megabyte * cores);
}

size_t cs_host_memory(void) {
    const size_t host = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t group = cs_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup");
    const size_t granted = slurm_memory();
    return CS_MIN(host, CS_MIN(group, granted));
}
