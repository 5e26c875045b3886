/* How much of this host's memory the job may use, in all its processes together. */
#ifndef CS_BASE_HOST_MEMORY_H
#define CS_BASE_HOST_MEMORY_H

#include <stddef.h>

/* The least of what the host has, what the control group allows, and what Slurm granted. */
size_t cs_host_memory(void);

/* The tightest limit on the groups that `membership` lists, as /proc/self/cgroup does, or on those
 * above them, under `mount`. SIZE_MAX if there is none. */
size_t cs_cgroup_memory(const char *membership, const char *mount);

#endif
