/* One long FFT for each template and segment. */
#include "lib/search/workbench.h"

static cs_status find_directly(cs_workbench *bench, const cs_pass *pass, int32_t begin,
                               int32_t end) {
    const cs_search_settings *settings = bench->job->settings;
    const cs_segment_set *data = &bench->span->data;
    const int64_t samples = (int64_t)pass->segment_count * data->samples;
    const int32_t batch = (int32_t)CS_MIN(CS_MAX(cs_series_capacity(settings) / samples, 1), 4096);
    const cs_series_scan scan = {bench->norms, bench->span->block_count,
                                 cs_candidate_bin_size(settings), settings->snr_threshold};
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_ROOT));
    for (int32_t first = begin; first < end; first += batch) {
        const cs_correlation job = {.entries = bench->singles,
                                    .first = first,
                                    .count = CS_MIN(batch, end - first),
                                    .first_segment = pass->first_segment,
                                    .segment_count = pass->segment_count,
                                    .row_length = data->samples,
                                    .scale = 4 * data->delta_f,
                                    .rows = bench->series};
        CS_TRY(cs_check_stop(bench));
        CS_TRY(bench->device->search->filter_segments(bench->device, &bench->slice->table, data,
                                                      &job));
        CS_TRY(bench->device->search->scan_series(bench->device, data, &job, &scan,
                                                  &bench->candidates));
        bench->times.items[CS_STAGE_ROOT] += (int64_t)job.count * job.segment_count;
    }
    return CS_OK;
}

cs_status cs_search_directly(cs_workbench *bench, const uint8_t *flags, int32_t first_segment,
                             int32_t segment_count) {
    const int32_t members = bench->slice->table.member_count;
    cs_pass pass = {
        .find = find_directly, .first_segment = first_segment, .segment_count = segment_count};
    CS_TRY(CS_GROW_HOST_ARRAY(&bench->pool, bench->host_singles, members));
    for (int32_t member = 0; member < members; member++)
        if (!flags || flags[member])
            bench->host_singles[pass.item_count++] = member;
    if (pass.item_count == 0)
        return CS_OK;
    CS_TRY(CS_UPLOAD_ARRAY(&bench->pool, bench->singles, bench->host_singles, pass.item_count));
    return cs_run_pass(bench, &pass);
}
