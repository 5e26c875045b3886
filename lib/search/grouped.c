/* One long FFT for each root and segment; its members come from it through the filter engine. */
#include <math.h>
#include <string.h>

#include "lib/bank/geometry.h"
#include "lib/search/workbench.h"

/* A candidate's margin, in standard deviations of its filter's error: one in 3e7 falls outside. */
static const float MARGIN_SIGMAS = 5.5f;
static const float ROUNDING_MARGIN = 2e-3f;

/* Beyond these margins, direct filtering is cheaper than the candidates would be: for a template in
 * any noise, and for a group in a segment with a loud block. */
static const float WIDEST_TEMPLATE_MARGIN = 0.8f, WIDEST_BLOCK_MARGIN = 1.6f;

/* A shift that takes every lag out of the analysed span. */
static const int32_t SKIPPED = -(1 << 30);

static cs_status reserve_arrays(cs_workbench *bench) {
    cs_pool *pool = &bench->pool;
    const size_t members = bench->slice->table.member_count, blocks = bench->span->block_count;
    const size_t segments = bench->span->data.count;
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, bench->loudness_weights,
                                (size_t)bench->slice->group_count * CS_ERROR_BANDS));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, bench->loudness, blocks + segments));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, bench->block_placements, blocks));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, bench->blocks,
                                blocks * (bench->slice->design.block_length / 2)));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, bench->host_gains, members));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, bench->host_missing_power, members));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, bench->host_placements, members));
    return CS_GROW_HOST_ARRAY(pool, bench->host_redo, segments * members);
}

/* Sets each member's gain and margin for this PSD, and hands the filters to the engine. */
static cs_status load_members(cs_workbench *bench) {
    const cs_loaded_slice *slice = bench->slice;
    const int32_t members = slice->table.member_count, segments = bench->span->data.count;
    const cs_filter_check check = {slice->design.errors, bench->span->band_noise,
                                   slice->device_groups, slice->group_count,
                                   bench->loudness_weights};
    CS_TRY(cs_weigh_slice(bench, &check));
    for (int32_t member = 0; member < members; member++) {
        const cs_template_norm *norm = &bench->host_norms[member];
        const float margin = MARGIN_SIGMAS * sqrtf(norm->missing_power) + ROUNDING_MARGIN;
        const bool usable = margin <= WIDEST_TEMPLATE_MARGIN;
        bench->host_gains[member] = 1 / sqrtf(norm->sigmasq);
        bench->host_missing_power[member] = usable ? norm->missing_power : 0;
        bench->host_placements[member] =
            usable ? (cs_template_placement){slice->members[member].shift, margin}
                   : (cs_template_placement){SKIPPED, 0};
        bench->host_redo[member] = !usable;
    }
    for (int32_t segment = 1; segment < segments; segment++)
        memcpy(bench->host_redo + (size_t)segment * members, bench->host_redo, members);
    CS_TRY(CS_UPLOAD_ARRAY(&bench->pool, bench->missing_power, bench->host_missing_power, members));
    CS_TRY(CS_UPLOAD_ARRAY(&bench->pool, bench->gains, bench->host_gains, members));
    CS_TRY(CS_UPLOAD_ARRAY(&bench->pool, bench->placements, bench->host_placements, members));
    CS_TRY(
        CS_UPLOAD_ARRAY(&bench->pool, bench->redo, bench->host_redo, (size_t)segments * members));
    const cs_filter_templates templates = {.spectra = slice->design.filters,
                                           .gains = bench->gains,
                                           .noise_power = bench->span->noise_power,
                                           .missing_power = bench->missing_power,
                                           .count = members};
    return cs_engine_load(bench->engine, &templates);
}

static float loudness_limit(const cs_workbench *bench, cs_member_range members) {
    float widest = ROUNDING_MARGIN;
    for (int32_t i = 0; i < members.member_count; i++)
        widest = fmaxf(widest, bench->host_placements[members.first_member + i].margin);
    return fmaxf(WIDEST_BLOCK_MARGIN / widest, 4);
}

/* A CPU takes the blocks in batches of a second or two, so that it can stop between them. */
static cs_status filter_blocks(cs_workbench *bench, cs_member_range members) {
    const cs_search_settings *settings = bench->job->settings;
    const cs_block_geometry geometry = cs_block_geometry_of(settings);
    const int32_t blocks = bench->span->block_count;
    const int32_t batch =
        bench->device->kind == CS_DEVICE_CPU ? 128 * bench->device->threads : blocks;
    const bool screened = cs_engine_cascade(bench->engine)->stage_count > 0;
    bench->times.items[screened ? CS_STAGE_SCREEN : CS_STAGE_REFINE] +=
        (int64_t)blocks * members.member_count;
    for (int32_t first = 0; first < blocks; first += batch) {
        const cs_peak_job job = {.data = bench->blocks + (int64_t)first * (geometry.length / 2),
                                 .data_count = CS_MIN(batch, blocks - first),
                                 .data_base = first,
                                 .first_template = members.first_member,
                                 .template_count = members.member_count,
                                 .lag_begin = geometry.half_width,
                                 .lag_end = geometry.half_width + geometry.stride,
                                 .bin_size = cs_candidate_bin_size(settings),
                                 .threshold = settings->snr_threshold,
                                 .data_placements = bench->block_placements + first,
                                 .template_placements = bench->placements,
                                 .clock = &bench->clock};
        CS_TRY(cs_check_stop(bench));
        CS_TRY(cs_engine_peaks(bench->engine, &job, &bench->candidates));
    }
    return CS_OK;
}

static cs_status find_in_group(cs_workbench *bench, int32_t group) {
    const cs_search_settings *settings = bench->job->settings;
    const cs_block_geometry geometry = cs_block_geometry_of(settings);
    const cs_template_table *table = &bench->slice->table;
    const cs_member_range members = bench->slice->groups[group];
    const cs_psd_span *span = bench->span;
    cs_device *device = bench->device;

    const cs_correlation root = {.first = table->member_count + group,
                                 .count = 1,
                                 .segment_count = span->data.count,
                                 .row_length = span->data.samples / 2,
                                 .scale = cs_root_scale(settings),
                                 .rows = bench->series};
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_ROOT));
    CS_TRY(device->search->filter_segments(device, table, &span->data, &root));

    const cs_block_cut cut = {.series = bench->series,
                              .sources = span->sources,
                              .block_count = span->block_count,
                              .block_length = geometry.length,
                              .loudness_weights = bench->loudness_weights + group * CS_ERROR_BANDS,
                              .members = members,
                              .loudness_limit = loudness_limit(bench, members),
                              .loudness = bench->loudness,
                              .blocks = bench->blocks,
                              .placements = bench->block_placements,
                              .redo = bench->redo,
                              .member_count = table->member_count};
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_EXPAND));
    CS_TRY(device->search->cut_blocks(device, &span->data, &cut));

    bench->times.items[CS_STAGE_ROOT] += span->data.count;
    bench->times.items[CS_STAGE_EXPAND] += span->block_count;
    return filter_blocks(bench, members);
}

static cs_status find_in_groups(cs_workbench *bench, const cs_pass *pass, int32_t begin,
                                int32_t end) {
    (void)pass;
    for (int32_t group = begin; group < end; group++)
        CS_TRY(find_in_group(bench, group));
    return CS_OK;
}

cs_status cs_search_groups(cs_workbench *bench) {
    const size_t members = bench->slice->table.member_count;
    const int32_t segments = bench->span->data.count;
    CS_TRY(reserve_arrays(bench));
    CS_TRY(load_members(bench));
    const cs_pass pass = {.find = find_in_groups,
                          .item_count = bench->slice->group_count,
                          .item_members = bench->slice->groups,
                          .segment_count = segments,
                          .redo = bench->redo};
    CS_TRY(cs_run_pass(bench, &pass));
    CS_TRY(cs_download(bench->device, bench->host_redo, bench->redo, segments * members));
    for (int32_t segment = 0; segment < segments; segment++)
        CS_TRY(cs_search_directly(bench, bench->host_redo + segment * members, segment, 1));
    return CS_OK;
}
