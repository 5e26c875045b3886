/* What a searcher works with while it takes one slice through one span of data. */
#ifndef CS_LIB_SEARCH_WORKBENCH_H
#define CS_LIB_SEARCH_WORKBENCH_H

#include "lib/filter/engine.h"
#include "lib/search/page.h"
#include "lib/search/slice_store.h"

typedef struct {
    cs_pool pool;
    cs_device *device;
    const cs_search_job *job;
    const cs_sine_gaussian *tiles;
    cs_engine *engine; /* NULL in direct mode */
    cs_stage_clock clock;
    cs_stage_times times;

    const cs_loaded_slice *slice;
    const cs_psd_span *span;

    cs_template_norm *norms, *host_norms;
    cs_complex *series; /* on the device: cs_series_capacity, and at least a page's samples */
    cs_peak_list candidates;
    int32_t *edges;
    char *settle_scratch;
    cs_point *host_points;
    /* The unit's triggers so far; `templ` is still the member. */
    cs_trigger *triggers;
    int64_t trigger_count;

    /* For filtering in groups. */
    float *loudness_weights, *loudness, *host_gains, *host_missing_power;
    const float *gains, *missing_power;
    const cs_template_placement *placements;
    cs_template_placement *host_placements;
    cs_data_placement *block_placements;
    cs_complex *blocks;
    uint8_t *redo, *host_redo; /* segments x members that are left to direct filtering */

    /* For filtering directly. */
    int32_t *host_singles;
    const int32_t *singles;
} cs_workbench;

/* A way of finding candidates, for any range of its items. */
typedef struct cs_pass {
    cs_status (*find)(cs_workbench *bench, const struct cs_pass *pass, int32_t begin, int32_t end);
    int32_t item_count;
    const cs_member_range *item_members; /* NULL: one template each */
    int32_t first_segment, segment_count;
    uint8_t *redo; /* see cs_settlement */
} cs_pass;

/* Samples that one batch of long transforms may take. */
static inline int64_t cs_series_capacity(const cs_search_settings *settings) {
    return CS_MAX((int64_t)1 << 22, (int64_t)16 * settings->segment_samples);
}

/* Finds, evaluates and clusters the candidates of all the items, and adds the triggers. */
cs_status cs_run_pass(cs_workbench *bench, const cs_pass *pass);

cs_status cs_check_stop(const cs_workbench *bench);

/* Fills norms and host_norms. */
cs_status cs_weigh_slice(cs_workbench *bench, const cs_filter_check *check);

/* The size of the bins in which only the loudest sample can be a trigger. */
int32_t cs_candidate_bin_size(const cs_search_settings *settings);

cs_status cs_search_groups(cs_workbench *bench);

/* Searches the members whose flag is set (all, where flags is NULL) with one long FFT each. */
cs_status cs_search_directly(cs_workbench *bench, const uint8_t *flags, int32_t first_segment,
                             int32_t segment_count);

#endif
