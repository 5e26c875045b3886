/* Long columns of doubles, such as strain. */
#ifndef CS_IO_HDF_SERIES_H
#define CS_IO_HDF_SERIES_H

#include "io/hdf.h"

/* As cs_hdf_read_rows, for one dimension. GWOSC and gwpy save with gzip, which HDF5 undoes on one
 * thread, several times slower than a GPU searches the result; this spreads it over `threads`. */
cs_status cs_hdf_read_series(const cs_hdf *file, const char *name, int64_t first, int64_t count,
                             int threads, double *values);

#endif
