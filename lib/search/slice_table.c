#include "lib/search/slice_table.h"

#include "lib/bank/geometry.h"
#include "lib/bank/root.h"
#include "lib/chisq/vetoes.h"
#include "lib/waveform/model.h"

static cs_piece_grid whole_grid(const cs_search_settings *settings, int32_t resolution) {
    return cs_grid_covering(resolution, cs_first_bin(settings), settings->segment_samples / 2);
}

static int32_t count_roots(const cs_bank_plan *plan, const cs_slice *slice) {
    return plan->groups[slice->first_group].root < 0 ? 0 : slice->group_count;
}

size_t cs_slice_table_bytes(const cs_search_job *job, const cs_slice *slice) {
    int32_t finest = CS_MAX_RESOLUTION;
    for (int32_t i = 0; i < slice->member_count; i++)
        finest = CS_MAX(finest, cs_bank_resolution(
                                    job->bank, job->plan->members[slice->first_member + i].templ));
    return (size_t)(slice->member_count + count_roots(job->plan, slice)) *
           (whole_grid(job->settings, finest).count * sizeof(cs_piece) + sizeof(cs_recipe));
}

static cs_status set_up(cs_table_maker *maker) {
    const cs_search_settings *settings = maker->job->settings;
    for (int32_t resolution = CS_MIN_RESOLUTION; resolution <= CS_MAX_RESOLUTION; resolution++) {
        const cs_piece_grid grid = whole_grid(settings, resolution);
        cs_node_grid *nodes = &maker->tabulation.nodes[resolution - CS_MIN_RESOLUTION];
        cs_frequency *at = NULL;
        CS_TRY(CS_HOST_ARRAY(&maker->pool, at, CS_PIECE_NODES * grid.count));
        cs_grid_nodes(grid, cs_search_spectrum(settings).delta_f, at);
        nodes->first = grid.first;
        CS_TRY(CS_UPLOAD_ARRAY(&maker->pool, nodes->at, at, CS_PIECE_NODES * grid.count));
    }
    return CS_HOST_ARRAY(&maker->pool, maker->resolutions, maker->job->plan->member_count);
}

/* A member's, or after those a root's. */
static cs_template entry_template(const cs_table_maker *maker, int32_t index) {
    const cs_bank_plan *plan = maker->job->plan;
    const cs_slice *slice = maker->slice;
    return cs_bank_template(
        maker->job->bank,
        index < slice->member_count
            ? plan->members[slice->first_member + index].templ
            : plan->groups[slice->first_group + index - slice->member_count].root);
}

static void describe_member(cs_table_maker *maker, int32_t index) {
    const cs_search_settings *settings = maker->job->settings;
    const cs_spectrum_shape spectrum = cs_search_spectrum(settings);
    const int32_t member = maker->slice->first_member + index;
    const cs_template templ = entry_template(maker, index);
    const cs_band band = cs_waveform_band(&templ, spectrum);
    const bool tiled = settings->tile_set_count > 0 && templ.tile_set >= 0;
    int8_t *resolution = &maker->resolutions[member];
    if (*resolution == 0)
        *resolution = (int8_t)cs_waveform_resolution(&templ, spectrum);
    maker->entries[index] = (cs_table_entry){
        .band = band,
        .grid = cs_grid_covering(*resolution, band.first_bin, band.end_bin),
        .shift = maker->job->plan->members[member].shift,
        .chisq_bins = templ.chisq_bins,
        .first_tile = tiled ? cs_first_tile(settings, templ.tile_set) : 0,
        .tile_count = tiled ? settings->tile_sets[templ.tile_set].count : 0,
    };
    cs_recipe *recipe = &maker->recipes[index];
    recipe->kind = CS_RECIPE_NONE;
    if (templ.model->recipe && *resolution <= CS_MAX_RESOLUTION)
        *recipe = templ.model->recipe(&templ);
    if (recipe->kind == CS_RECIPE_NEXT_BIN && settings->pycbc_rounding)
        recipe->log_amplitude += log(CS_SPA_GAIN);
}

static void describe_root(cs_table_maker *maker, int32_t group) {
    const cs_search_settings *settings = maker->job->settings;
    const cs_slice *slice = maker->slice;
    const cs_group *members = &maker->job->plan->groups[slice->first_group + group];
    const int32_t root = slice->member_count + group;
    const cs_template templ = entry_template(maker, root);
    const int32_t resolution = cs_waveform_resolution(&templ, cs_search_spectrum(settings));
    cs_band band = {INT32_MAX, settings->segment_samples / 2, false};
    cs_table_entry *entries = maker->entries + members->first_member - slice->first_member;
    for (int32_t i = 0; i < members->member_count; i++) {
        entries[i].root = root;
        band.first_bin = CS_MIN(band.first_bin, entries[i].band.first_bin);
    }
    maker->entries[root] = (cs_table_entry){.band = band, .grid = whole_grid(settings, resolution)};
}

static bool host_fits(const cs_table_maker *maker, int32_t index) {
    return index >= maker->slice->member_count || maker->recipes[index].kind == CS_RECIPE_NONE;
}

static void place_pieces(cs_table_maker *maker, bool of_host) {
    for (int32_t i = 0; i < maker->slice->member_count + maker->root_count; i++)
        if (host_fits(maker, i) == of_host) {
            maker->entries[i].first_piece = maker->piece_count;
            maker->piece_count += maker->entries[i].grid.count;
        }
}

cs_status cs_slice_table_lay_out(cs_table_maker *maker, const cs_slice *slice) {
    const int32_t members = slice->member_count;
    if (!maker->resolutions)
        CS_TRY(set_up(maker));
    maker->slice = slice;
    maker->root_count = count_roots(maker->job->plan, slice);
    CS_TRY(CS_GROW_HOST_ARRAY(&maker->pool, maker->entries, members + maker->root_count));
    CS_TRY(CS_GROW_HOST_ARRAY(&maker->pool, maker->recipes, members));
#pragma omp parallel for num_threads(maker->pool.device->threads) schedule(dynamic, 64)
    for (int32_t i = 0; i < members; i++)
        describe_member(maker, i);
    for (int32_t group = 0; group < maker->root_count; group++)
        describe_root(maker, group);
    maker->edge_count = 0;
    for (int32_t i = 0; i < members; i++) {
        maker->entries[i].first_edge = maker->edge_count;
        maker->edge_count += maker->entries[i].chisq_bins + 1;
    }
    maker->piece_count = 0;
    place_pieces(maker, true);
    maker->fitted_count = maker->piece_count;
    place_pieces(maker, false);
    return CS_OK;
}

static cs_status fit_entry(const cs_table_maker *maker, int32_t index) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(maker->job->settings);
    const cs_table_entry *entry = &maker->entries[index];
    cs_piece *pieces = maker->fitted + entry->first_piece;
    const cs_template templ = entry_template(maker, index);
    return index < maker->slice->member_count
               ? cs_waveform_tabulate(&templ, spectrum, entry->grid, pieces)
               : cs_root_tabulate(&templ, spectrum, entry->grid, entry->band.first_bin, pieces);
}

static cs_status fit_on_host(cs_table_maker *maker) {
    const int32_t count = maker->slice->member_count + maker->root_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&maker->pool, maker->fitted, maker->fitted_count));
    int32_t failed = count;
#pragma omp parallel for num_threads(maker->pool.device->threads) schedule(static, 1)              \
    reduction(min                                                                                  \
              : failed)
    for (int32_t i = 0; i < count; i++)
        if (host_fits(maker, i) && fit_entry(maker, i) != CS_OK)
            failed = CS_MIN(failed, i);
    if (failed == count)
        return CS_OK;
    /* Its message is in another thread, so fail again in this one. */
    CS_TRY(fit_entry(maker, failed));
    return cs_fail(CS_FAILED, "a waveform could not be made; memory may be short");
}

cs_status cs_slice_table_make(cs_table_maker *maker, cs_pool *pool, cs_template_table *table) {
    cs_device *device = pool->device;
    cs_tabulation *tabulation = &maker->tabulation;
    const int32_t members = table->member_count = maker->slice->member_count;
    table->group_count = maker->root_count;
    table->edge_count = maker->edge_count;
    CS_TRY(fit_on_host(maker));
    CS_TRY(CS_UPLOAD_ARRAY(pool, table->entries, maker->entries, members + maker->root_count));
    CS_TRY(CS_UPLOAD_ARRAY(&maker->pool, tabulation->recipes, maker->recipes, members));
    tabulation->pieces = (cs_piece *)table->pieces;
    table->pieces = NULL;
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, tabulation->pieces, maker->piece_count));
    table->pieces = tabulation->pieces;
    CS_TRY(cs_upload(device, tabulation->pieces, maker->fitted,
                     maker->fitted_count * sizeof *maker->fitted));
    return device->search->tabulate(device, table, tabulation);
}
