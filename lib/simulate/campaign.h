/* Injections in a search: adding them, and leaving out what cannot find them, as PyCBC does. */
#ifndef CS_LIB_SIMULATE_CAMPAIGN_H
#define CS_LIB_SIMULATE_CAMPAIGN_H

#include "lib/bank/templates.h"
#include "lib/condition/chunk.h"
#include "lib/search/trigger.h"
#include "lib/simulate/injection.h"

/* pycbc_inspiral's options; NULL or 0 where one is not given. Defaults are in brackets. */
typedef struct {
    const char *injection_file;
    double injection_scale_factor; /* [1] */
    double injection_f_ref, injection_f_final;
    bool do_not_inject_from_file, filter_inj_only;
    double injection_window;
    /* --injection-filter-rejector-... */
    double chirp_time_window;
    int seg_buffer; /* [10] */
    int f_lower;
} cs_campaign_options;

/* All zeros is a search without injections, for which every function below keeps everything. */
typedef struct {
    cs_pool pool;
    cs_campaign_options options;
    cs_injections injections; /* in order of time */
    const cs_detector *detector;
    cs_span analysed; /* from the search's first trigger time to its last */
    double segment_length, chirp_time_frequency;
    int threads;
} cs_campaign;

/* Once every member is set: sorts the injections, and applies the scale factor. */
void cs_campaign_start(cs_campaign *campaign);

/* For cs_strain_reader_create; the campaign outlives them. */
cs_chunk_hooks cs_campaign_hooks(cs_campaign *campaign);

/* Before the bank is planned: removes the templates whose chirp time is far from every injection's,
 * but leaves at least one. */
cs_status cs_campaign_thin_bank(const cs_campaign *campaign, cs_bank *bank);

/* On a unit's triggers, before clustering across segments: removes those whose template is far in
 * chirp time from every injection of their segment. Returns the new count. */
int64_t cs_campaign_cut_by_chirp_time(const cs_campaign *campaign, const cs_chunk *chunk,
                                      const cs_bank *bank, cs_trigger *triggers, int64_t count);

/* --injection-window, the very last cut: whether a trigger at this GPS time is kept. */
bool cs_campaign_keeps_time(const cs_campaign *campaign, double time);

#endif
