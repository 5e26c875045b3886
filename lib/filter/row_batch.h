/* Rows of spectra on their way to the engine: fetched, scaled and checked on the device. */
#ifndef CS_LIB_FILTER_ROW_BATCH_H
#define CS_LIB_FILTER_ROW_BATCH_H

#include "lib/filter/filter_plan.h"

/* The caller sets the first five members, and zeroes the rest. */
typedef struct {
    cs_pool *pool;
    cs_stage_clock *clock;
    int32_t length;
    float factor;
    bool unit_norm; /* as templates must have */
    cs_complex *resident;
    cs_complex *staged;
    double *powers, *host_powers;
} cs_row_batch;

/* Leaves the rows in batch->resident. */
cs_status cs_row_batch_load(cs_row_batch *batch, const cs_spectra *source, cs_rows rows);

#endif
