#include "lib/search/direct.h"

#include <string.h>

typedef struct {
    const cs_unit *unit;
    const int32_t *members; /* NULL: all */
    int32_t first_segment, segment_count;
} direct_search;

static cs_status find(void *context, int64_t begin, int64_t end, const cs_peak_list *list) {
    const direct_search *search = context;
    const cs_unit *unit = search->unit;
    const cs_search_settings *settings = unit->job->settings;
    const cs_template_table *table = &unit->slice->table;
    const cs_segment_set *data = &unit->batch->data;
    cs_device *device = unit->device;
    const int64_t samples = (int64_t)search->segment_count * data->samples;
    const int64_t step = CS_MIN(unit->series_capacity / samples, 4096);
    const cs_series_scan scan = {unit->norms.sigmasq, table->member_count,
                                 cs_candidate_bin_size(settings), settings->cluster_samples,
                                 settings->snr_threshold};
    CS_TRY(cs_stage_enter(unit->clock, CS_STAGE_ROOT));
    for (int64_t first = begin; first < end; first += step) {
        const cs_correlation job = {.entries = search->members,
                                    .first = first,
                                    .count = CS_MIN(step, end - first),
                                    .first_segment = search->first_segment,
                                    .segment_count = search->segment_count,
                                    .row_length = data->samples,
                                    .scale = 4 * data->delta_f,
                                    .rows = unit->series};
        CS_TRY(cs_unit_check_stop(unit));
        CS_TRY(device->search->filter_segments(device, table, data, &job));
        CS_TRY(device->search->scan_series(device, data, &job, &scan, list));
        unit->times->items[CS_STAGE_ROOT] += (int64_t)job.count * job.segment_count;
    }
    return CS_OK;
}

static cs_status add_candidates(direct_search search, int32_t count, cs_clusterer *clusterer) {
    const cs_candidate_source source = {.find = find,
                                        .context = &search,
                                        .template_count = count,
                                        .first_segment = search.first_segment,
                                        .segment_count = search.segment_count};
    return cs_clusterer_add(clusterer, &source);
}

cs_status cs_search_directly(const cs_unit *unit, cs_clusterer *clusterer) {
    const direct_search search = {unit, NULL, 0, unit->batch->data.count};
    CS_TRY(add_candidates(search, unit->slice->table.member_count, clusterer));
    return cs_clusterer_finish(clusterer);
}

cs_status cs_redo_directly(cs_direct_filter *filter, const cs_unit *unit, cs_clusterer *clusterer) {
    const int32_t members = unit->slice->table.member_count, segments = unit->batch->data.count;
    const size_t flags = (size_t)segments * members;
    CS_TRY(CS_GROW_HOST_ARRAY(&filter->pool, filter->redo, flags));
    CS_TRY(CS_GROW_HOST_ARRAY(&filter->pool, filter->listed_members, members));
    CS_TRY(cs_download(unit->device, filter->redo, unit->norms.redo, flags));
    if (!memchr(filter->redo, 1, flags))
        return CS_OK;
    for (int32_t segment = 0; segment < segments; segment++) {
        int32_t count = 0;
        for (int32_t member = 0; member < members; member++)
            if (filter->redo[(size_t)segment * members + member])
                filter->listed_members[count++] = member;
        if (count == 0)
            continue;
        CS_TRY(CS_UPLOAD_ARRAY(&filter->pool, filter->members, filter->listed_members, count));
        CS_TRY(
            add_candidates((direct_search){unit, filter->members, segment, 1}, count, clusterer));
    }
    return cs_clusterer_finish(clusterer);
}
