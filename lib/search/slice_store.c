#include "lib/search/slice_store.h"

#include <stdlib.h>

#include "lib/bank/geometry.h"
#include "lib/bank/root.h"
#include "lib/chisq/vetoes.h"

static cs_piece_grid grid_of(const cs_search_settings *settings, int32_t resolution) {
    return cs_grid_covering(resolution, cs_first_bin(settings), settings->segment_samples / 2);
}

size_t cs_slice_bytes(const cs_search_settings *settings, int32_t templates, int32_t resolution) {
    const size_t filter = cs_block_geometry_of(settings).length / 2 * sizeof(cs_complex) +
                          CS_ERROR_BANDS * sizeof(float);
    return templates * (grid_of(settings, resolution).count * sizeof(cs_piece) +
                        (settings->mode == CS_MODE_DIRECT ? 0 : filter));
}

/* One for the whole bank, so that a template's numbers do not depend on the slice that it is in. */
static int32_t resolution_of(const cs_search_job *job, int threads) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(job->settings);
    int32_t finest = CS_MIN_RESOLUTION;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 256) reduction(max : finest)
    for (int32_t row = 0; row < job->plan->member_count; row++) {
        const int32_t needed = cs_waveform_resolution(&job->templates[row], spectrum);
        finest = CS_MAX(finest, needed);
    }
    return finest;
}

cs_status cs_slice_store_open(cs_slice_store *store, cs_device *device, const cs_search_job *job,
                              size_t room) {
    *store = (cs_slice_store){
        .pool = {.device = device}, .job = job, .room = room, .passing.pool = {.device = device}};
    store->resolution = resolution_of(job, device->threads);
    CS_TRY(CS_HOST_ARRAY(&store->pool, store->kept, job->plan->slice_count));
    for (int32_t i = 0; i < job->plan->slice_count; i++)
        store->kept[i].pool.device = device;
    return CS_OK;
}

static int32_t root_count(const cs_bank_plan *plan, const cs_slice *slice) {
    return plan->groups[slice->first_group].root < 0 ? 0 : slice->group_count;
}

/* The slice's members, then its roots. */
static cs_status list_templates(cs_slice_store *store, const cs_slice *slice) {
    const cs_search_job *job = store->job;
    const int32_t members = slice->member_count, count = members + root_count(job->plan, slice);
    CS_TRY(CS_GROW_HOST_ARRAY(&store->pool, store->templates, count));
    for (int32_t i = 0; i < count; i++) {
        const int32_t row = i < members ? job->plan->members[slice->first_member + i].templ
                                        : job->plan->groups[slice->first_group + i - members].root;
        store->templates[i] = &job->templates[row];
    }
    return CS_OK;
}

static cs_table_entry entry_of(const cs_slice_store *store, const cs_template *templ) {
    const cs_search_settings *settings = store->job->settings;
    const bool tiled = settings->tile_set_count > 0 && templ->tile_set >= 0;
    return (cs_table_entry){
        .band = cs_waveform_band(templ, cs_search_spectrum(settings)),
        .chisq_bins = templ->chisq_bins,
        .first_tile = tiled ? cs_first_tile(settings, templ->tile_set) : 0,
        .tile_count = tiled ? settings->tile_sets[templ->tile_set].count : 0,
    };
}

static cs_status load_table(cs_slice_store *store, cs_loaded_slice *loaded) {
    const cs_search_settings *settings = store->job->settings;
    const cs_spectrum_shape spectrum = cs_search_spectrum(settings);
    const cs_piece_grid grid = grid_of(settings, store->resolution);
    const int32_t members = loaded->table.member_count, count = members + loaded->table.group_count;
    const int32_t first_bin = cs_first_bin(settings);
    CS_TRY(CS_GROW_HOST_ARRAY(&store->pool, store->entries, count));
    CS_TRY(CS_GROW_HOST_ARRAY(&store->pool, store->pieces, (size_t)count * grid.count));
    CS_TRY(cs_waveform_tabulate(store->templates, count, spectrum, grid,
                                store->pool.device->threads, store->pieces));
    loaded->table.edge_count = 0;
    for (int32_t i = 0; i < count; i++) {
        store->entries[i] = entry_of(store, store->templates[i]);
        store->entries[i].first_edge = loaded->table.edge_count;
        loaded->table.edge_count += i < members ? store->entries[i].chisq_bins + 1 : 0;
        store->entries[i].grid = grid;
        store->entries[i].first_piece = (int64_t)i * grid.count;
    }
    for (int32_t g = 0; g < loaded->table.group_count; g++) {
        const int32_t root = members + g;
        cs_root_from_template(spectrum, grid, first_bin, store->entries[root].band,
                              store->pieces + (size_t)root * grid.count);
        store->entries[root].band = (cs_band){first_bin, spectrum.nyquist_bin, false};
        for (int32_t i = 0; i < loaded->groups[g].member_count; i++) {
            const int32_t member = loaded->groups[g].first_member + i;
            store->entries[member].root = root;
            store->entries[member].shift = loaded->members[member].shift;
        }
    }
    CS_TRY(CS_UPLOAD_ARRAY(&loaded->pool, loaded->table.entries, store->entries, count));
    return CS_UPLOAD_ARRAY(&loaded->pool, loaded->table.pieces, store->pieces,
                           (size_t)count * grid.count);
}

static cs_status load_filters(const cs_search_settings *settings, cs_loaded_slice *loaded) {
    const cs_block_geometry blocks = cs_block_geometry_of(settings);
    const size_t members = loaded->table.member_count;
    cs_filter_design *design = &loaded->design;
    design->block_length = blocks.length;
    design->half_width = blocks.half_width;
    design->first_bin = cs_first_bin(settings);
    design->bins_per_step = (float)settings->segment_samples / (float)blocks.length;
    CS_TRY(CS_UPLOAD_ARRAY(&loaded->pool, loaded->table.groups, loaded->groups,
                           loaded->table.group_count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&loaded->pool, design->filters, members * (blocks.length / 2)));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&loaded->pool, design->errors, members * CS_ERROR_BANDS));
    cs_device *device = loaded->pool.device;
    return device->search->design_filters(device, &loaded->table, design);
}

static int by_bank_row(const void *a, const void *b, void *members) {
    const cs_member *all = members;
    return all[*(const int32_t *)a].templ - all[*(const int32_t *)b].templ;
}

static cs_status build(cs_slice_store *store, const cs_slice *slice, cs_loaded_slice *loaded) {
    const cs_bank_plan *plan = store->job->plan;
    loaded->slice = NULL;
    loaded->members = plan->members + slice->first_member;
    loaded->table.member_count = slice->member_count;
    loaded->table.group_count = root_count(plan, slice);
    CS_TRY(CS_GROW_HOST_ARRAY(&loaded->pool, loaded->groups, loaded->table.group_count));
    for (int32_t g = 0; g < loaded->table.group_count; g++) {
        const cs_group *group = &plan->groups[slice->first_group + g];
        loaded->groups[g] =
            (cs_member_range){group->first_member - slice->first_member, group->member_count};
    }
    CS_TRY(CS_GROW_HOST_ARRAY(&loaded->pool, loaded->by_row, slice->member_count));
    for (int32_t i = 0; i < slice->member_count; i++)
        loaded->by_row[i] = i;
    qsort_r(loaded->by_row, slice->member_count, sizeof *loaded->by_row, by_bank_row,
            (void *)loaded->members);
    CS_TRY(list_templates(store, slice));
    CS_TRY(load_table(store, loaded));
    if (loaded->table.group_count > 0)
        CS_TRY(load_filters(store->job->settings, loaded));
    loaded->slice = slice;
    return CS_OK;
}

cs_status cs_slice_store_get(cs_slice_store *store, int32_t index, const cs_loaded_slice **loaded,
                             int64_t *built) {
    const cs_slice *slice = &store->job->plan->slices[index];
    *loaded = store->kept[index].slice ? &store->kept[index] : &store->passing;
    if ((*loaded)->slice == slice)
        return CS_OK;
    const size_t bytes = cs_slice_bytes(
        store->job->settings, slice->member_count + slice->group_count, store->resolution);
    cs_loaded_slice *place = &store->passing;
    if (bytes <= store->room) {
        store->room -= bytes;
        place = &store->kept[index];
    }
    *loaded = place;
    *built += slice->member_count;
    return build(store, slice, place);
}

void cs_slice_store_close(cs_slice_store *store) {
    for (int32_t i = 0; store->kept && i < store->job->plan->slice_count; i++)
        cs_pool_release(&store->kept[i].pool);
    cs_pool_release(&store->passing.pool);
    cs_pool_release(&store->pool);
}
