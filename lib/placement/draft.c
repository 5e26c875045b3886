#include "lib/placement/draft.h"

#include "lib/parallel.h"
#include "lib/placement/greedy.h"

/* In units of the allowed mismatch. Beyond the reach, a signal has no nearest template. */
static const float DEEP = 1.5f, REACH = 2;

static cs_status make_room(cs_draft *draft, int32_t more) {
    cs_pool *pool = &draft->pool;
    const int32_t count = draft->row_count + more;
    CS_TRY(CS_GROW_HOST_ARRAY(pool, draft->bank.rows, count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, draft->holes.rows, count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, draft->spare.rows, count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, draft->points, count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, draft->worths, count));
    return CS_GROW_HOST_ARRAY(pool, draft->pull_numbers, count);
}

static int32_t take_row(cs_draft *draft, cs_row_list *list) {
    cs_row_list *spare = &draft->spare;
    return list->rows[list->count++] =
               spare->count > 0 ? spare->rows[--spare->count] : draft->row_count++;
}

typedef struct {
    const cs_family *family;
    const cs_space_point *points;
} point_run;

static cs_status give_member(const void *context, int64_t index, cs_template *templ) {
    const point_run *run = context;
    return cs_family_member(run->family, &run->points[index], templ);
}

static cs_status fill_batch(cs_draft *draft, const cs_space_point *points, int32_t count) {
    return cs_matcher_fill(
        draft->matcher, (cs_waveform_run){give_member, &(point_run){draft->family, points}}, count);
}

static cs_status keep_points(cs_draft *draft, const cs_space_point *points, const int32_t *rows,
                             int32_t count) {
    for (int32_t first = 0; first < count; first += CS_MATCH_BATCH) {
        const int32_t size = CS_MIN(count - first, CS_MATCH_BATCH);
        CS_TRY(fill_batch(draft, points + first, size));
        CS_TRY(cs_matcher_keep(draft->matcher, NULL, rows + first, size));
    }
    for (int32_t i = 0; i < count; i++)
        draft->points[rows[i]] = points[i];
    return CS_OK;
}

cs_status cs_draft_fix(cs_draft *draft, const cs_space_point *templates, int32_t count) {
    CS_TRY(make_room(draft, count));
    for (int32_t i = 0; i < count; i++)
        take_row(draft, &draft->bank);
    draft->fixed_count += count;
    return keep_points(draft, templates, draft->bank.rows + draft->bank.count - count, count);
}

cs_status cs_draft_aim(cs_draft *draft) {
    return cs_matcher_aim(draft->matcher, draft->bank.rows, draft->bank.count);
}

cs_status cs_draft_try(cs_draft *draft, const cs_space_point *signals, int32_t count,
                       bool fills_deep, cs_verdict *verdicts) {
    cs_matcher *matcher = draft->matcher;
    const float allowed = 1 - draft->min_match;
    CS_TRY(make_room(draft, count));
    CS_TRY(fill_batch(draft, signals, count));
    CS_TRY(cs_matcher_search(matcher, NULL, count,
                             (cs_match_goal){.least_match = 1 - REACH * allowed}));
    int32_t picks[CS_MATCH_BATCH], hole_count = 0;
    for (int32_t i = 0; i < count; i++) {
        const cs_match_result best = matcher->results[i];
        const float mismatch = (1 - best.match) / allowed;
        if (best.row >= 0 && draft->pull_numbers[best.row] > 0)
            cs_pull_add(&draft->pulls[draft->pull_numbers[best.row] - 1],
                        &matcher->sketches[best.row], &matcher->batch_sketches[i], mismatch);
        verdicts[i] = (cs_verdict){mismatch > 1, mismatch > DEEP};
        if (!verdicts[i].is_hole)
            continue;
        const int32_t row = take_row(draft, &draft->holes);
        picks[hole_count++] = i;
        draft->points[row] = signals[i];
        draft->worths[row] = (uint8_t)(fills_deep && verdicts[i].is_deep ? draft->least_gain : 1);
    }
    return cs_matcher_keep(matcher, picks, draft->holes.rows + draft->holes.count - hole_count,
                           hole_count);
}

static void forget_closed_holes(cs_draft *draft) {
    cs_row_list *holes = &draft->holes;
    int32_t open = 0;
    for (int32_t i = 0; i < holes->count; i++) {
        const int32_t row = holes->rows[i];
        if (draft->worths[row] > 0)
            holes->rows[open++] = row;
        else if (draft->pull_numbers[row] == 0)
            draft->spare.rows[draft->spare.count++] = row;
    }
    holes->count = open;
}

typedef struct {
    const cs_draft *draft;
    cs_space_point *moved;
} moving;

static cs_status move_template(void *context, int64_t index) {
    const moving *job = context;
    const cs_draft *draft = job->draft;
    const int32_t row = draft->bank.rows[draft->fixed_count + index];
    return cs_pull_follow(&draft->pulls[index], draft->family, &draft->matcher->grid, draft->slab,
                          draft->points[row], &draft->matcher->sketches[row], &job->moved[index]);
}

cs_status cs_draft_relax(cs_draft *draft) {
    cs_matcher *matcher = draft->matcher;
    const int32_t count = draft->bank.count - draft->fixed_count;
    moving job = {draft, NULL};
    CS_TRY(CS_HOST_ARRAY(&draft->pool, job.moved, count));
    CS_TRY(cs_for_each(count, matcher->pool.device->threads, move_template, &job));
    CS_TRY(keep_points(draft, job.moved, draft->bank.rows + draft->fixed_count, count));
    cs_pool_drop(&draft->pool, job.moved);
    for (int32_t i = 0; i < count; i++)
        cs_pull_ease(&draft->pulls[i]);
    CS_TRY(cs_draft_aim(draft));
    CS_TRY(cs_matcher_search(matcher, draft->holes.rows, draft->holes.count,
                             (cs_match_goal){draft->min_match, draft->min_match, 1}));
    for (int32_t i = 0; i < draft->holes.count; i++)
        if (matcher->results[i].link_count > 0)
            draft->worths[draft->holes.rows[i]] = 0;
    forget_closed_holes(draft);
    return CS_OK;
}

cs_status cs_draft_fill(cs_draft *draft) {
    cs_matcher *matcher = draft->matcher;
    const cs_row_list *holes = &draft->holes;
    /* Holes are filled as soon as they gather, so few have more neighbours than this. */
    const cs_match_goal goal = {draft->min_match, draft->min_match, 4 * draft->least_gain};
    CS_TRY(cs_matcher_aim(matcher, holes->rows, holes->count));
    CS_TRY(cs_matcher_search(matcher, holes->rows, holes->count, goal));
    const cs_cover_problem problem = {holes->count,   goal.link_capacity, matcher->results,
                                      matcher->links, draft->worths,      draft->least_gain};
    int32_t *chosen = draft->bank.rows + draft->bank.count, count = 0;
    CS_TRY(cs_cover_greedily(&problem, chosen, &count));
    for (int32_t i = 0; i < count; i++) {
        chosen[i] = holes->rows[chosen[i]];
        draft->worths[chosen[i]] = 0;
        draft->pull_numbers[chosen[i]] = ++draft->bank.count - draft->fixed_count;
    }
    forget_closed_holes(draft);
    return CS_GROW_HOST_ARRAY(&draft->pool, draft->pulls, draft->bank.count - draft->fixed_count);
}
