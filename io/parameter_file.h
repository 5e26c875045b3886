/* A bank or a list of injections: PyCBC's HDF5, LIGO_LW XML or a text table, told apart by their
 * contents. */
#ifndef CS_IO_PARAMETER_FILE_H
#define CS_IO_PARAMETER_FILE_H

#include "lib/parameters/table.h"

/* The table's arrays belong to the pool, and the path must outlive it. */
cs_status cs_parameter_file_read(cs_pool *pool, const char *path, cs_parameter_use use,
                                 int64_t max_rows, cs_parameter_table *table);

#endif
