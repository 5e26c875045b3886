/* A folder for files that are needed only while the program runs. */
#ifndef CS_IO_SCRATCH_FOLDER_H
#define CS_IO_SCRATCH_FOLDER_H

#include <limits.h>

#include "base/pool.h"

/* TMPDIR, or /tmp. */
const char *cs_temporary_directory(void);

cs_status cs_scratch_folder_make(char path[PATH_MAX]);

/* The paths of its files, in the pool. */
cs_status cs_scratch_folder_list(cs_pool *pool, const char *folder, const char ***paths,
                                 int *count);

/* With its files. An empty path is ignored. */
void cs_scratch_folder_remove(char path[PATH_MAX]);

#endif
