/* Each template is in one slice, and each unit is sorted by template. So a template's triggers, in
 * order of time, are at the front of what is left of its slice in each chunk in turn. */
#include "lib/pipeline/merge.h"

/* In triggers: all buffers together, and each. */
enum { BUFFER_BUDGET = 1 << 22, LARGEST_BUFFER = 512, SMALLEST_BUFFER = 8 };

typedef struct {
    const cs_trigger *next, *end;
    cs_trigger *buffer;
    int64_t unit, read; /* triggers so far */
} cursor;

typedef struct {
    const cs_unit_store *store;
    cs_pool pool;
    int64_t buffer_size, chunk_count;
    cursor *cursors; /* by slice, then chunk */
} merge;

static cs_status refill(const merge *state, cursor *at) {
    const cs_unit_store *store = state->store;
    const int64_t left = cs_unit_items(store, at->unit, CS_PART_TRIGGERS) - at->read;
    const int64_t count = CS_MIN(state->buffer_size, left);
    CS_TRY(store->read(store->context, at->unit, CS_PART_TRIGGERS, at->read, count, at->buffer));
    at->read += count;
    at->next = at->buffer;
    at->end = at->buffer + count;
    return CS_OK;
}

static cs_status open_cursors(merge *state, int32_t slice_count) {
    const int64_t unit_count = state->store->unit_count;
    state->chunk_count = unit_count / slice_count;
    state->buffer_size =
        CS_MAX(SMALLEST_BUFFER, CS_MIN(LARGEST_BUFFER, BUFFER_BUDGET / CS_MAX(unit_count, 1)));
    cs_trigger *buffers = NULL;
    CS_TRY(CS_HOST_ARRAY(&state->pool, buffers, unit_count * state->buffer_size));
    CS_TRY(CS_HOST_ARRAY(&state->pool, state->cursors, unit_count));
    for (int64_t unit = 0; unit < unit_count; unit++) {
        cursor *at = &state->cursors[unit % slice_count * state->chunk_count + unit / slice_count];
        *at = (cursor){.unit = unit, .buffer = buffers + unit * state->buffer_size};
        CS_TRY(refill(state, at));
    }
    return CS_OK;
}

static cs_status pass_template(const merge *state, cursor *at, int32_t row, cs_thinning *thinning) {
    while (at->next < at->end && at->next->templ == row) {
        CS_TRY(cs_thinning_add(thinning, at->next++));
        if (at->next == at->end)
            CS_TRY(refill(state, at));
    }
    return CS_OK;
}

static cs_status run_merge(merge *state, const cs_bank_plan *plan, cs_thinning *thinning) {
    int32_t *slice_of = NULL;
    CS_TRY(CS_HOST_ARRAY(&state->pool, slice_of, plan->member_count));
    for (int32_t slice = 0; slice < plan->slice_count; slice++)
        for (int32_t i = 0; i < plan->slices[slice].member_count; i++)
            slice_of[plan->members[plan->slices[slice].first_member + i].templ] = slice;
    CS_TRY(open_cursors(state, plan->slice_count));
    for (int32_t row = 0; row < plan->member_count; row++) {
        cursor *chunks = &state->cursors[slice_of[row] * state->chunk_count];
        for (int64_t chunk = 0; chunk < state->chunk_count; chunk++)
            CS_TRY(pass_template(state, &chunks[chunk], row, thinning));
    }
    for (int64_t i = 0; i < state->store->unit_count; i++)
        if (state->cursors[i].next < state->cursors[i].end)
            return cs_fail(CS_FAILED, "unit %lld holds triggers out of order or of another slice",
                           (long long)state->cursors[i].unit);
    return cs_thinning_finish(thinning);
}

cs_status cs_trigger_merge(const cs_unit_store *store, const cs_bank_plan *plan,
                           cs_thinning *thinning) {
    merge state = {.store = store};
    const cs_status status = run_merge(&state, plan, thinning);
    cs_pool_release(&state.pool);
    return status;
}
