#include "lib/search/slice_store.h"

#include <string.h>

#include "lib/bank/geometry.h"
#include "lib/waveform/model.h"

enum { ALIGNMENT = 256 };

/* Turning to a chunk costs about as much as building a template for each of so many samples. On a
 * GPU, 8.4 million samples take 25 ms and a template 0.25 microseconds. */
enum { SAMPLES_WORTH_A_TEMPLATE = 100, COST_WITHOUT_RECIPE = 100 };

/* Where a slice's arrays start within its stretch of device memory, and that stretch's size. */
typedef struct {
    size_t pieces, entries, groups, filters, errors, first_bins;
    size_t size;
} slice_layout;

static size_t reserve(slice_layout *layout, size_t bytes) {
    const size_t start = layout->size;
    layout->size += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return start;
}

static slice_layout layout_of(const cs_search_job *job, const cs_slice *slice, size_t pieces) {
    const size_t roots = cs_slice_roots(job->plan, slice);
    const size_t filters = roots > 0 ? slice->member_count : 0;
    const size_t steps = cs_block_geometry_of(job->settings).length / 2;
    slice_layout layout = {0};
    layout.pieces = reserve(&layout, pieces * sizeof(cs_piece));
    layout.entries = reserve(&layout, (slice->member_count + roots) * sizeof(cs_table_entry));
    layout.groups = reserve(&layout, roots * sizeof(cs_member_range));
    layout.filters = reserve(&layout, filters * steps * sizeof(cs_complex));
    layout.errors = reserve(&layout, filters * CS_ERROR_BANDS * sizeof(float));
    layout.first_bins = reserve(&layout, filters * sizeof(int32_t));
    return layout;
}

size_t cs_slice_bytes(const cs_search_job *job, const cs_slice *slice) {
    return layout_of(job, slice, cs_slice_most_pieces(job, slice)).size +
           slice->member_count * sizeof(cs_recipe);
}

static cs_status upload_nodes(cs_slice_store *store) {
    const cs_search_settings *settings = store->job->settings;
    for (int32_t resolution = CS_MIN_RESOLUTION; resolution <= CS_MAX_RESOLUTION; resolution++) {
        const cs_piece_grid grid = cs_whole_grid(settings, resolution);
        cs_node_grid *nodes = &store->tabulation.nodes[resolution - CS_MIN_RESOLUTION];
        cs_frequency *at = NULL;
        CS_TRY(CS_HOST_ARRAY(&store->pool, at, CS_PIECE_NODES * grid.count));
        cs_grid_nodes(grid, cs_search_spectrum(settings).delta_f, at);
        nodes->first = grid.first;
        CS_TRY(CS_UPLOAD_ARRAY(&store->pool, nodes->at, at, CS_PIECE_NODES * grid.count));
    }
    return CS_OK;
}

static cs_status size_shelf(cs_slice_store *store, size_t room) {
    const cs_search_job *job = store->job;
    const cs_slice *slices = job->plan->slices;
    size_t total = 0;
    CS_TRY(CS_HOST_ARRAY(&store->pool, store->likely_bytes, job->plan->slice_count));
#pragma omp parallel for num_threads(store->pool.device->threads) reduction(+ : total)
    for (int32_t i = 0; i < job->plan->slice_count; i++)
        total += store->likely_bytes[i] =
            layout_of(job, &slices[i], cs_slice_likely_pieces(job, &slices[i])).size;
    store->shelf_size = CS_MIN(room, total + total / 8);
    return CS_OK;
}

cs_status cs_slice_store_open(cs_slice_store *store, cs_device *device, const cs_search_job *job,
                              size_t room) {
    *store = (cs_slice_store){.pool.device = device, .job = job, .table.job = job};
    CS_TRY(CS_HOST_ARRAY(&store->pool, store->kept, job->plan->slice_count));
    CS_TRY(upload_nodes(store));
    return room > 0 ? size_shelf(store, room) : CS_OK;
}

cs_status cs_slice_store_divide(cs_slice_store *store, double chunk_seconds, cs_shelves *shelves) {
    const cs_bank_plan *plan = store->job->plan;
    int32_t *ends = NULL, count = 1;
    *shelves = (cs_shelves){0};
    if (store->shelf_size == 0)
        return CS_OK;
    CS_TRY(CS_HOST_ARRAY(&store->pool, ends, plan->slice_count));
    /* One slice more than a shelf holds can stay where the others pass. */
    size_t used = 0;
    for (int32_t i = 0; i < plan->slice_count; i++) {
        if (used > store->shelf_size) {
            count++;
            used = 0;
        }
        used += store->likely_bytes[i] + store->likely_bytes[i] / 64;
        ends[count - 1] = i + 1;
    }
    if (count == 1)
        return CS_OK;
    const double turning =
        chunk_seconds * store->job->settings->sample_rate / SAMPLES_WORTH_A_TEMPLATE;
    double rebuilding = 0;
    for (const cs_slice *slice = &plan->slices[ends[0]]; slice < plan->slices + plan->slice_count;
         slice++) {
        const cs_template first =
            cs_bank_template(store->job->bank, plan->members[slice->first_member].templ);
        rebuilding += (double)slice->member_count * (first.model->recipe ? 1 : COST_WITHOUT_RECIPE);
    }
    if ((count - 1) * turning < rebuilding)
        *shelves = (cs_shelves){count, ends};
    else if (count > 32) /* so small a share of the bank is not worth its memory */
        store->shelf_size = 0;
    return CS_OK;
}

void cs_slice_store_clear_shelf(cs_slice_store *store) {
    for (int32_t i = 0; store->kept && i < store->job->plan->slice_count; i++) {
        cs_pool_release(&store->kept[i].pool);
        store->kept[i] = (cs_loaded_slice){0};
    }
    store->shelf_used = 0;
}

static cs_status tabulate(cs_slice_store *store, char *memory, const slice_layout *layout,
                          cs_loaded_slice *loaded) {
    const cs_slice_table *made = &store->table;
    const int32_t members = made->slice->member_count;
    cs_device *device = store->pool.device;
    cs_tabulation *tabulation = &store->tabulation;
    cs_table_entry *entries = (void *)(memory + layout->entries);
    tabulation->pieces = (void *)(memory + layout->pieces);
    loaded->table = (cs_template_table){.pieces = tabulation->pieces,
                                        .entries = entries,
                                        .member_count = members,
                                        .group_count = made->root_count,
                                        .edge_count = made->edge_count};
    CS_TRY(
        cs_upload(device, entries, made->entries, (members + made->root_count) * sizeof *entries));
    CS_TRY(cs_upload(device, tabulation->pieces, made->fitted,
                     made->fitted_count * sizeof *made->fitted));
    CS_TRY(CS_UPLOAD_ARRAY(&store->pool, tabulation->recipes, made->recipes, members));
    return device->search->tabulate(device, &loaded->table, tabulation);
}

static cs_status design_filters(cs_slice_store *store, char *memory, const slice_layout *layout,
                                cs_loaded_slice *loaded) {
    const cs_slice_table *made = &store->table;
    const cs_block_geometry blocks = cs_block_geometry_of(store->job->settings);
    cs_device *device = store->pool.device;
    cs_member_range *groups = (void *)(memory + layout->groups);
    int32_t *first_bins = (void *)(memory + layout->first_bins);
    loaded->table.groups = groups;
    loaded->first_bins = first_bins;
    loaded->design = (cs_filter_design){.block_length = blocks.length,
                                        .half_width = blocks.half_width,
                                        .first_step = blocks.first_step,
                                        .bins_per_step = cs_bins_per_step(store->job->settings),
                                        .filters = (void *)(memory + layout->filters),
                                        .errors = (void *)(memory + layout->errors)};
    CS_TRY(cs_upload(device, groups, made->groups, made->root_count * sizeof *groups));
    CS_TRY(cs_upload(device, first_bins, made->first_bins,
                     made->slice->member_count * sizeof *first_bins));
    return device->search->design_filters(device, &loaded->table, &loaded->design);
}

/* From the table that the host has made. */
static cs_status load(cs_slice_store *store, char *memory, const slice_layout *layout,
                      cs_loaded_slice *loaded) {
    const cs_slice_table *made = &store->table;
    const cs_slice *slice = made->slice;
    loaded->members = store->job->plan->members + slice->first_member;
    CS_TRY(CS_GROW_HOST_ARRAY(&loaded->pool, loaded->groups, made->root_count));
    CS_TRY(CS_GROW_HOST_ARRAY(&loaded->pool, loaded->by_row, slice->member_count));
    memcpy(loaded->groups, made->groups, made->root_count * sizeof *made->groups);
    memcpy(loaded->by_row, made->by_row, slice->member_count * sizeof *made->by_row);
    CS_TRY(tabulate(store, memory, layout, loaded));
    if (made->root_count > 0)
        CS_TRY(design_filters(store, memory, layout, loaded));
    loaded->slice = slice;
    return CS_OK;
}

static cs_status build(cs_slice_store *store, int32_t index) {
    const cs_slice *slice = &store->job->plan->slices[index];
    cs_task_join(&store->foresight); /* if it failed, that happens again here */
    store->foreseen = NULL;
    if (store->table.slice != slice)
        CS_TRY(cs_slice_table_make(&store->table, slice, store->pool.device->threads));
    const slice_layout layout = layout_of(store->job, slice, store->table.piece_count);
    if (layout.size > store->shelf_size - store->shelf_used) {
        store->passing.slice = NULL;
        CS_TRY(CS_GROW_DEVICE_ARRAY(&store->pool, store->passage, layout.size));
        return load(store, store->passage, &layout, &store->passing);
    }
    CS_TRY(CS_GROW_DEVICE_ARRAY(&store->pool, store->shelf, store->shelf_size));
    char *memory = store->shelf + store->shelf_used;
    store->shelf_used += layout.size;
    return load(store, memory, &layout, &store->kept[index]);
}

/* NULL if the device does not hold it. */
static const cs_loaded_slice *find(const cs_slice_store *store, int32_t index) {
    if (store->kept[index].slice)
        return &store->kept[index];
    return store->passing.slice == &store->job->plan->slices[index] ? &store->passing : NULL;
}

/* It leaves some cores to the threads that drive the GPU and read the strain. */
static cs_status make_foreseen(void *context) {
    cs_slice_store *store = context;
    return cs_slice_table_make(&store->table, store->foreseen,
                               CS_MAX(store->pool.device->threads / 2, 1));
}

/* Slices mostly come in order. */
static cs_status foresee(cs_slice_store *store, int32_t next) {
    const cs_bank_plan *plan = store->job->plan;
    if (store->pool.device->kind != CS_DEVICE_GPU || store->foreseen || next == plan->slice_count ||
        find(store, next))
        return CS_OK;
    store->foreseen = &plan->slices[next];
    return cs_task_start(&store->foresight, make_foreseen, store);
}

cs_status cs_slice_store_get(cs_slice_store *store, int32_t index, const cs_loaded_slice **loaded,
                             int64_t *built) {
    if (!find(store, index)) {
        CS_TRY(build(store, index));
        *built += store->job->plan->slices[index].member_count;
    }
    *loaded = find(store, index);
    return foresee(store, index + 1);
}

void cs_slice_store_close(cs_slice_store *store) {
    cs_task_join(&store->foresight);
    cs_slice_store_clear_shelf(store);
    cs_pool_release(&store->passing.pool);
    cs_pool_release(&store->table.pool);
    cs_pool_release(&store->pool);
}
