#include "lib/placement/matcher.h"

#include "lib/parallel.h"

cs_status cs_matcher_start(cs_matcher *matcher, const cs_cell_grid *grid) {
    cs_pool *pool = &matcher->pool;
    matcher->grid = *grid;
    if (!matcher->orders) {
        CS_TRY(CS_MAPPED_ARRAY(pool, matcher->orders, CS_MATCH_BATCH));
        CS_TRY(CS_MAPPED_ARRAY(pool, matcher->batch_sketches, CS_MATCH_BATCH));
        CS_TRY(CS_DEVICE_ARRAY(pool, matcher->held.batch, CS_MATCH_BATCH));
        CS_TRY(CS_DEVICE_ARRAY(pool, matcher->held.picks, CS_MATCH_BATCH));
    }
    return CS_UPLOAD_ARRAY(pool, matcher->held.cells, &grid->cells, 1);
}

typedef struct {
    cs_matcher *matcher;
    cs_waveform_run run;
} filling;

static cs_status fill_order(void *context, int64_t index) {
    const filling *job = context;
    cs_template templ;
    CS_TRY(job->run.give(job->run.context, index, &templ));
    return cs_row_order_make(&job->matcher->grid, &templ, &job->matcher->orders[index]);
}

cs_status cs_matcher_fill(cs_matcher *matcher, cs_waveform_run run, int32_t count) {
    return cs_for_each(count, matcher->pool.device->threads, fill_order, &(filling){matcher, run});
}

/* Device arrays grow by doubling, since freeing one holds up every stream of a GPU. */
static size_t with_room(int64_t count) {
    return (size_t)1 << (64 - __builtin_clzll((uint64_t)count | CS_MATCH_BATCH));
}

static cs_status make_room(cs_matcher *matcher, int32_t count) {
    if (count <= matcher->row_capacity)
        return CS_OK;
    const int32_t capacity = (int32_t)with_room(count);
    cs_match_row *rows;
    CS_TRY(CS_GROW_HOST_ARRAY(&matcher->pool, matcher->sketches, capacity));
    CS_TRY(CS_DEVICE_ARRAY(&matcher->pool, rows, capacity));
    if (matcher->row_capacity > 0)
        CS_TRY(cs_copy(matcher->pool.device, rows, matcher->held.rows,
                       matcher->row_capacity * sizeof *rows));
    cs_pool_drop(&matcher->pool, matcher->held.rows);
    matcher->held.rows = rows;
    matcher->row_capacity = capacity;
    return CS_OK;
}

static cs_status upload_numbers(cs_matcher *matcher, const int32_t *rows, int32_t count) {
    CS_TRY(CS_GROW_DEVICE_ARRAY(&matcher->pool, matcher->held.numbers, with_room(count)));
    return cs_upload(matcher->pool.device, matcher->held.numbers, rows, count * sizeof *rows);
}

static cs_status make_rows(cs_matcher *matcher, const int32_t *picks, const int32_t *places,
                           int32_t count, cs_match_row *rows) {
    const cs_row_job job = {matcher->held.cells,    matcher->orders, picks, places, count, rows,
                            matcher->batch_sketches};
    return matcher->pool.device->match->make_rows(matcher->pool.device, &job);
}

cs_status cs_matcher_keep(cs_matcher *matcher, const int32_t *picks, const int32_t *rows,
                          int32_t count) {
    cs_device *device = matcher->pool.device;
    if (count == 0)
        return CS_OK;
    int32_t end = 0;
    for (int32_t i = 0; i < count; i++)
        end = CS_MAX(end, rows[i] + 1);
    CS_TRY(make_room(matcher, end));
    CS_TRY(upload_numbers(matcher, rows, count));
    if (picks)
        CS_TRY(cs_upload(device, matcher->held.picks, picks, count * sizeof *picks));
    CS_TRY(make_rows(matcher, picks ? matcher->held.picks : NULL, matcher->held.numbers, count,
                     matcher->held.rows));
    CS_TRY(cs_device_wait(device));
    for (int32_t i = 0; i < count; i++)
        matcher->sketches[rows[i]] = matcher->batch_sketches[i];
    return CS_OK;
}

cs_status cs_matcher_aim(cs_matcher *matcher, const int32_t *rows, int32_t count) {
    cs_match_tree *tree = &matcher->tree;
    CS_TRY(cs_match_tree_build(&matcher->pool, &matcher->grid.cells.axis, matcher->sketches, rows,
                               count, tree));
    CS_TRY(
        CS_GROW_DEVICE_ARRAY(&matcher->pool, matcher->held.tree,
                             with_room((int64_t)CS_TREE_FAN * tree->branch_count) / CS_TREE_FAN));
    return cs_upload(matcher->pool.device, matcher->held.tree, tree->branches,
                     tree->branch_count * sizeof *tree->branches);
}

cs_status cs_matcher_search(cs_matcher *matcher, const int32_t *rows, int32_t count,
                            cs_match_goal goal) {
    cs_pool *pool = &matcher->pool;
    if (count == 0)
        return CS_OK;
    const int64_t link_count = (int64_t)count * goal.link_capacity;
    CS_TRY(CS_GROW_HOST_ARRAY(pool, matcher->results, count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, matcher->links, link_count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, matcher->held.results, with_room(count)));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, matcher->held.links, with_room(link_count)));
    CS_TRY(rows ? upload_numbers(matcher, rows, count)
                : make_rows(matcher, NULL, NULL, count, matcher->held.batch));
    const cs_match_job job = {.axis = matcher->grid.cells.axis,
                              .rows = matcher->held.rows,
                              .tree = matcher->held.tree,
                              .queries = rows ? matcher->held.rows : matcher->held.batch,
                              .query_numbers = rows ? matcher->held.numbers : NULL,
                              .query_count = count,
                              .least_match = goal.least_match,
                              .enough = goal.enough,
                              .link_capacity = goal.link_capacity,
                              .results = matcher->held.results,
                              .links = matcher->held.links};
    CS_TRY(pool->device->match->find(pool->device, &job));
    CS_TRY(cs_download(pool->device, matcher->links, job.links, link_count * sizeof *job.links));
    return cs_download(pool->device, matcher->results, job.results, count * sizeof *job.results);
}
