/* Long columns of doubles, such as strain. */
#ifndef CS_IO_HDF_SERIES_H
#define CS_IO_HDF_SERIES_H

#include "io/hdf.h"

/* As cs_hdf_read_rows, for one dimension. HDF5 reads and inflates on one thread, which can be
 * slower than a GPU searches the result; this spreads plain and gzip doubles over `threads`. */
cs_status cs_hdf_read_series(const cs_hdf *file, const char *name, int64_t first, int64_t count,
                             int threads, double *values);

#endif
