/* The filter engine as `search`, `filter` and the public library use it: it chooses a cascade,
 * sets the screen's thresholds for each template, and runs the back end's kernels
 * (kernels/filter.h). */
#ifndef CS_LIB_FILTER_ENGINE_H
#define CS_LIB_FILTER_ENGINE_H

#include "lib/screen/planner.h"

typedef struct cs_engine cs_engine;

cs_status cs_engine_create(cs_device *device, const cs_engine_settings *settings,
                           cs_engine **engine);
void cs_engine_destroy(cs_engine *engine);

/* Replaces the loaded templates. The cascade and thresholds depend only on these templates, the
 * settings and the kind of device: never on what was loaded before, on threads or on timing.
 * It waits for the device once, whatever the number of noises. */
cs_status cs_engine_load(cs_engine *engine, const cs_filter_templates *templates);

const cs_cascade *cs_engine_cascade(const cs_engine *engine);

/* Screens the job's pairs, however many, and refines the survivors. */
cs_status cs_engine_peaks(cs_engine *engine, const cs_peak_job *job, const cs_peak_list *list);

/* Finds the peaks of the listed pairs, with no screen. The job gives the data and the rules. */
cs_status cs_engine_refine(cs_engine *engine, const cs_peak_job *job, const cs_pair_list *pairs,
                           const cs_peak_list *list);

/* Writes shape.length values for each place in the list. */
cs_status cs_engine_pair_series(cs_engine *engine, const cs_complex *data,
                                const cs_pair_list *pairs, cs_complex *series);

/* series is data_count x template_count x shape.length. */
cs_status cs_engine_series(cs_engine *engine, const cs_complex *data, int32_t data_count,
                           int32_t first_template, int32_t template_count, cs_complex *series);

#endif
