#ifndef CS_IO_HDF_BLOCK_H
#define CS_IO_HDF_BLOCK_H

#include "io/hdf.h"

/* Fills a box of a dataset that cs_hdf_write left empty; `values` are packed in the box's shape. */
cs_status cs_hdf_write_block(cs_hdf *file, const char *name, cs_hdf_type type, int rank,
                             const int64_t *start, const int64_t *shape, const void *values);

#endif
