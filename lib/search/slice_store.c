#include "lib/search/slice_store.h"

#include <stdlib.h>

#include "lib/bank/geometry.h"

static size_t filter_bytes(const cs_search_settings *settings, const cs_slice *slice) {
    const size_t each = cs_block_geometry_of(settings).length / 2 * sizeof(cs_complex) +
                        CS_ERROR_BANDS * sizeof(float) + sizeof(int32_t);
    return settings->mode == CS_MODE_DIRECT ? 0 : slice->member_count * each;
}

size_t cs_slice_bytes(const cs_search_job *job, const cs_slice *slice) {
    return cs_slice_table_bytes(job, slice) + filter_bytes(job->settings, slice);
}

cs_status cs_slice_store_open(cs_slice_store *store, cs_device *device, const cs_search_job *job,
                              size_t room) {
    const cs_pool empty = {.device = device};
    *store = (cs_slice_store){.pool = empty,
                              .job = job,
                              .room = room,
                              .passing.pool = empty,
                              .tables = {.pool = empty, .job = job}};
    CS_TRY(CS_HOST_ARRAY(&store->pool, store->kept, job->plan->slice_count));
    for (int32_t i = 0; i < job->plan->slice_count; i++)
        store->kept[i].pool.device = device;
    return CS_OK;
}

static cs_status load_filters(const cs_search_settings *settings, cs_loaded_slice *loaded) {
    const cs_block_geometry blocks = cs_block_geometry_of(settings);
    const size_t members = loaded->table.member_count;
    cs_filter_design *design = &loaded->design;
    design->block_length = blocks.length;
    design->half_width = blocks.half_width;
    design->first_step = blocks.first_step;
    design->bins_per_step = (float)settings->segment_samples / (float)blocks.length;
    CS_TRY(CS_UPLOAD_ARRAY(&loaded->pool, loaded->table.groups, loaded->groups,
                           loaded->table.group_count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&loaded->pool, design->filters, members * (blocks.length / 2)));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&loaded->pool, design->errors, members * CS_ERROR_BANDS));
    cs_device *device = loaded->pool.device;
    return device->search->design_filters(device, &loaded->table, design);
}

static cs_status load_first_bins(cs_slice_store *store, cs_loaded_slice *loaded) {
    const cs_table_entry *entries = store->tables.entries;
    const cs_filter_design *design = &loaded->design;
    const int32_t members = loaded->table.member_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&store->pool, store->first_bins, members));
    for (int32_t i = 0; i < members; i++)
        store->first_bins[i] = (int32_t)lrintf((float)entries[entries[i].root].band.first_bin /
                                               design->bins_per_step) -
                               design->first_step;
    return CS_UPLOAD_ARRAY(&loaded->pool, loaded->first_bins, store->first_bins, members);
}

static int by_bank_row(const void *a, const void *b, void *members) {
    const cs_member *all = members;
    return all[*(const int32_t *)a].templ - all[*(const int32_t *)b].templ;
}

static cs_status build(cs_slice_store *store, const cs_slice *slice, cs_loaded_slice *loaded) {
    const cs_bank_plan *plan = store->job->plan;
    loaded->slice = NULL;
    loaded->members = plan->members + slice->first_member;
    CS_TRY(cs_slice_table_make(&store->tables, &loaded->pool, &loaded->table));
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
    if (loaded->table.group_count > 0) {
        CS_TRY(load_filters(store->job->settings, loaded));
        CS_TRY(load_first_bins(store, loaded));
    }
    loaded->slice = slice;
    return CS_OK;
}

cs_status cs_slice_store_get(cs_slice_store *store, int32_t index, const cs_loaded_slice **loaded,
                             int64_t *built) {
    const cs_slice *slice = &store->job->plan->slices[index];
    *loaded = store->kept[index].slice ? &store->kept[index] : &store->passing;
    if ((*loaded)->slice == slice)
        return CS_OK;
    CS_TRY(cs_slice_table_lay_out(&store->tables, slice));
    const size_t bytes = store->tables.piece_count * sizeof(cs_piece) +
                         slice->member_count * sizeof(cs_table_entry) +
                         filter_bytes(store->job->settings, slice);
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
    cs_pool_release(&store->tables.pool);
    cs_pool_release(&store->pool);
}
