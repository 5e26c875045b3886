#include "lib/search/grouped.h"

#include "lib/bank/geometry.h"

size_t cs_group_filter_bytes(const cs_search_settings *settings, int64_t series_capacity,
                             int32_t members) {
    const int64_t steps = cs_block_geometry_of(settings).length / 2;
    const int64_t blocks =
        series_capacity / (settings->segment_samples / 2) * cs_blocks_per_segment(settings);
    /* The engine packs both, in at most their own size, and lists the pairs that pass. */
    const size_t pairs = CS_MIN(blocks * members, 1 << 24);
    return (2 * blocks + members) * steps * sizeof(cs_complex) + pairs * sizeof(cs_pair);
}

static cs_status load_members(cs_group_filter *filter) {
    const cs_unit *unit = filter->unit;
    const cs_search_settings *settings = unit->job->settings;
    const int32_t length = cs_block_geometry_of(settings).length;
    const int64_t members = unit->slice->table.member_count;
    const cs_engine_settings engine = {.shape = {length, length / 2},
                                       .snr_threshold = settings->snr_threshold,
                                       .false_dismissal = settings->false_dismissal,
                                       .least_lags = cs_block_geometry_of(settings).stride};
    const cs_filter_templates templates = {.spectra = unit->slice->design.filters,
                                           .gains = unit->norms.gains,
                                           .noise_power = unit->batch->psds.block_noise,
                                           .missing_power = unit->norms.missing_power,
                                           .first_bins = unit->slice->first_bins,
                                           .count = members,
                                           .noise_count = unit->batch->data.psd_count};
    CS_TRY(cs_stage_enter(unit->clock, CS_STAGE_BUILD));
    if (!filter->engine)
        CS_TRY(cs_engine_create(unit->device, &engine, &filter->engine));
    return cs_engine_load(filter->engine, &templates);
}

/* A GPU needs many roots at once to be busy. A CPU wants one for each thread, in its cache. */
static int32_t groups_at_once(const cs_unit *unit) {
    const cs_segment_set *data = &unit->batch->data;
    const int64_t fitting = unit->series_capacity / (data->samples / 2) / data->count;
    return unit->device->kind == CS_DEVICE_GPU
               ? CS_MIN(fitting, 1024)
               : CS_MIN(fitting, cs_divide_up(unit->device->threads, data->count));
}

static void describe_blocks(cs_group_filter *filter) {
    const cs_unit *unit = filter->unit;
    const cs_block_geometry geometry = cs_block_geometry_of(unit->job->settings);
    const cs_cascade *cascade = cs_engine_cascade(filter->engine);
    const float bins_per_step = unit->slice->design.bins_per_step;
    const int32_t first_screened = geometry.first_step + cascade->first_bin;
    cs_block_cut *cut = &filter->cut;
    cut->series = unit->series;
    cut->places = unit->batch->blocks;
    cut->block_count = unit->batch->block_count;
    cut->block_length = geometry.length;
    cut->block_stride = geometry.stride;
    cut->first_step = geometry.first_step;
    cut->loud_tiles = cascade->stage_count > 0 ? unit->batch->loud_tiles : (cs_loud_tile_list){0};
    cut->first_screened_bin = (int32_t)(first_screened * bins_per_step);
    cut->end_screened_bin = (int32_t)((first_screened + cascade->stages[0].bins) * bins_per_step);
}

static cs_status cut_blocks(cs_group_filter *filter, int32_t first_group, int32_t group_count) {
    const cs_unit *unit = filter->unit;
    const cs_template_table *table = &unit->slice->table;
    const cs_segment_set *data = &unit->batch->data;
    cs_device *device = unit->device;
    const cs_correlation roots = {.first = table->member_count + first_group,
                                  .count = group_count,
                                  .segment_count = data->count,
                                  .row_length = data->samples / 2,
                                  .scale = cs_root_scale(unit->job->settings),
                                  .rows = unit->series};
    CS_TRY(cs_stage_enter(unit->clock, CS_STAGE_ROOT));
    CS_TRY(device->search->filter_segments(device, table, data, &roots));

    cs_block_cut *cut = &filter->cut;
    cut->first_group = first_group;
    cut->group_count = group_count;
    const size_t rows = (size_t)group_count * cut->block_count;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&filter->pool, cut->loudness, rows));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&filter->pool, cut->too_loud, rows));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&filter->pool, cut->placements, rows));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&filter->pool, cut->blocks, rows * (cut->block_length / 2)));
    unit->times->items[CS_STAGE_ROOT] += (int64_t)group_count * data->count;
    unit->times->items[CS_STAGE_EXPAND] += (int64_t)rows;
    CS_TRY(cs_stage_enter(unit->clock, CS_STAGE_EXPAND));
    return device->search->cut_blocks(device, table, data, &unit->norms, cut);
}

static int32_t end_of(cs_member_range members) {
    return members.first_member + members.member_count;
}

/* The members from `begin` to before `end` of the groups that were cut. A CPU takes the blocks in
 * batches of a second or two, so that it can stop between them. */
static cs_status filter_blocks(cs_group_filter *filter, int32_t begin, int32_t end,
                               const cs_peak_list *list) {
    const cs_unit *unit = filter->unit;
    const cs_search_settings *settings = unit->job->settings;
    const cs_block_geometry geometry = cs_block_geometry_of(settings);
    const cs_block_cut *cut = &filter->cut;
    const int32_t step =
        unit->device->kind == CS_DEVICE_CPU ? 256 * unit->device->threads : cut->block_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&filter->pool, filter->rectangles, cut->group_count));
    const cs_peak_job job = {.data = cut->blocks,
                             .data_count = cut->group_count * cut->block_count,
                             .rectangles = filter->rectangles,
                             .rectangle_count = cut->group_count,
                             .lag_begin = geometry.half_width,
                             .lag_end = geometry.half_width + geometry.stride,
                             .bin_size = cs_candidate_bin_size(settings),
                             .valley_width = settings->cluster_samples,
                             .threshold = settings->snr_threshold,
                             .data_placements = cut->placements,
                             .template_placements = unit->norms.placements,
                             .clock = unit->clock};
    for (int32_t block = 0; block < cut->block_count; block += step) {
        for (int32_t i = 0; i < cut->group_count; i++) {
            const cs_member_range members = unit->slice->groups[cut->first_group + i];
            const int32_t first = CS_MAX(members.first_member, begin);
            filter->rectangles[i] =
                (cs_rectangle){i * cut->block_count + block, CS_MIN(step, cut->block_count - block),
                               first, CS_MIN(end_of(members), end) - first};
        }
        if (cs_engine_cascade(filter->engine)->stage_count > 0)
            unit->times->items[CS_STAGE_SCREEN] += cs_pair_count(&job);
        CS_TRY(cs_unit_check_stop(unit));
        CS_TRY(cs_engine_peaks(filter->engine, &job, list));
    }
    return CS_OK;
}

static cs_status find(void *context, int64_t begin, int64_t end, const cs_peak_list *list) {
    cs_group_filter *filter = context;
    const cs_loaded_slice *slice = filter->unit->slice;
    const int32_t step = groups_at_once(filter->unit);
    int32_t first_group = 0, end_group = slice->table.group_count;
    while (end_of(slice->groups[first_group]) <= begin)
        first_group++;
    while (slice->groups[end_group - 1].first_member >= end)
        end_group--;
    for (int32_t group = first_group; group < end_group; group += step) {
        CS_TRY(cut_blocks(filter, group, CS_MIN(step, end_group - group)));
        CS_TRY(filter_blocks(filter, begin, end, list));
    }
    return CS_OK;
}

cs_status cs_search_groups(cs_group_filter *filter, const cs_unit *unit, cs_clusterer *clusterer) {
    filter->unit = unit;
    CS_TRY(load_members(filter));
    describe_blocks(filter);
    const cs_candidate_source source = {.find = find,
                                        .context = filter,
                                        .template_count = unit->slice->table.member_count,
                                        .segment_count = unit->batch->data.count,
                                        .places = unit->batch->blocks,
                                        .place_count = unit->batch->block_count,
                                        .approximate = true};
    CS_TRY(cs_clusterer_add(clusterer, &source));
    return cs_clusterer_finish(clusterer);
}

void cs_group_filter_release(cs_group_filter *filter) {
    cs_engine_destroy(filter->engine);
    cs_pool_release(&filter->pool);
}
