/* The columns of a trigger file that only the fitted ranking reads. */
#ifndef CS_IO_TRIGGERS_DETAILS_H
#define CS_IO_TRIGGERS_DETAILS_H

#include "io/hdf.h"
#include "lib/coinc/singles.h"

/* Some rows, from row `first` of `total`. Any of the columns may be absent. */
cs_status cs_trigger_details_read(const cs_hdf *file, const char *detector, int64_t total,
                                  int64_t first, int64_t rows, cs_single_details *details);

#endif
