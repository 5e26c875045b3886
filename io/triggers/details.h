/* The columns of a trigger file that only the fitted ranking reads. */
#ifndef CS_IO_TRIGGERS_DETAILS_H
#define CS_IO_TRIGGERS_DETAILS_H

#include "io/hdf.h"
#include "lib/coinc/singles.h"

/* Any of them may be absent. */
cs_status cs_trigger_details_read(const cs_hdf *file, const char *detector, int64_t rows,
                                  cs_single_details *details);

#endif
