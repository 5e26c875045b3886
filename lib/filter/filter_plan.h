/* The engine for jobs of any size, with checked inputs: what the public library and the `filter`
 * command share. include/chirpsieve.h has the conventions. */
#ifndef CS_LIB_FILTER_FILTER_PLAN_H
#define CS_LIB_FILTER_FILTER_PLAN_H

#include "base/stage_clock.h"
#include "include/chirpsieve.h"

/* Spectra in memory, or else behind a function that reads rows to the host. */
typedef struct {
    const cs_complex *rows;
    bool on_device;
    cs_status (*read)(void *context, int64_t first, int64_t count, cs_complex *rows);
    void *context;
} cs_spectra;

typedef struct {
    int64_t first, count;
} cs_rows;

typedef struct {
    cs_rows data, templates;
} cs_pair_block;

typedef struct cs_filter_plan cs_filter_plan;

/* The options' device fields are not used. `clock` may be NULL. Destroy *plan after a failure too.
 */
cs_status cs_filter_plan_create(cs_device *device, const chirpsieve_options *options,
                                cs_spectra templates, int64_t template_count, cs_stage_clock *clock,
                                cs_filter_plan **plan);
void cs_filter_plan_destroy(cs_filter_plan *plan);

/* Checks every template now, rather than when it is first needed. */
cs_status cs_filter_plan_warm(cs_filter_plan *plan);

/* A pair's result does not depend on the block that it is in. */
cs_status cs_filter_plan_peaks(cs_filter_plan *plan, const cs_spectra *data, cs_pair_block block,
                               const chirpsieve_peak **peaks, int64_t *count);

/* Pairs that were transformed in full by the last cs_filter_plan_peaks. */
int64_t cs_filter_plan_refined(const cs_filter_plan *plan);

/* `series` is block.data.count x block.templates.count x length. */
cs_status cs_filter_plan_series(cs_filter_plan *plan, const cs_spectra *data, cs_pair_block block,
                                cs_complex *series, bool series_on_device);

#endif
