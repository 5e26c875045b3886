/* PyCBC's banks and injection files: a parameter is a dataset or, if static, an attribute. */
#ifndef CS_IO_PARAMETERS_HDF_H
#define CS_IO_PARAMETERS_HDF_H

#include "io/hdf.h"
#include "lib/parameters/table.h"

cs_status cs_hdf_parameter_columns(cs_pool *pool, const cs_hdf *file, cs_parameter_use use,
                                   int64_t max_rows, cs_named_columns *columns);

#endif
