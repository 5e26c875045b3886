/* From an HDF5 file to a table, as chirpsieve_read describes. */
#ifndef CS_API_FILE_TABLE_H
#define CS_API_FILE_TABLE_H

#include "api/table.h"
#include "io/hdf.h"

cs_status cs_table_add_file(chirpsieve_table *table, const cs_hdf *file);

#endif
