#include "lib/placement/slab.h"

#include "lib/placement/draft.h"

/* One signal in so many is drawn from the whole slab. The others lie up to JITTER from a hole,
 * along each of the slab's axes. */
enum { PLAIN_EVERY = 4 };
static const double JITTER = 0.15;

enum { FIRST_ROUND = 64 };

/* Shares of a round's signals that the bank misses. Templates move below the first. Above the
 * second, a round draws as many signals as all before it, and below it LATE_GROWTH of them. Below
 * the third, deep holes are filled. */
static const double CROWDED = 0.7, HALF_DONE = 0.5, NEARLY_DONE = 0.04;
static const double LATE_GROWTH = 0.35;

/* In the last round: how much more often signals near holes may be missed, and the share of plain
 * ones that may lie in deep holes. */
static const double NEAR_HOLES = 1.3, MOST_DEEP = 0.001;

typedef struct {
    int64_t drawn, missed, deep;
} tally;

typedef struct {
    const cs_slab_request *request;
    cs_draft draft;
    cs_random random;
    cs_space_point *signals;
    cs_verdict *verdicts;
    double missed; /* in the last round */
} placer;

static cs_space_point draw_near_hole(placer *self, int32_t hole_count) {
    const cs_draft *draft = &self->draft;
    const uint64_t hole = cs_random_bits(&self->random) % (uint64_t)hole_count;
    cs_space_point point = draft->points[draft->holes.rows[hole]];
    for (int axis = 0; axis < CS_AXIS_COUNT; axis++) {
        const cs_extent range = axis == CS_AXIS_CHIRP_MASS ? draft->slab : (cs_extent){0, 1};
        const double moved = point.along[axis] + JITTER * (range.most - range.least) *
                                                     (2 * cs_random_uniform(&self->random) - 1);
        point.along[axis] = moved < range.least  ? 2 * range.least - moved
                            : moved > range.most ? 2 * range.most - moved
                                                 : moved;
    }
    return point;
}

static void count_verdict(tally *signals, cs_verdict verdict) {
    signals->drawn++;
    signals->missed += verdict.is_hole;
    signals->deep += verdict.is_deep;
}

static cs_status try_signals(placer *self, int64_t size, tally *plain, tally *all) {
    const int32_t earlier_holes = self->draft.holes.count;
    CS_TRY(cs_draft_aim(&self->draft));
    for (int64_t left = size; left > 0; left -= CS_MATCH_BATCH) {
        if (*self->request->stopping)
            return cs_fail(CS_STOPPED, "stopped before the bank was placed");
        const int32_t count = (int32_t)CS_MIN(left, CS_MATCH_BATCH);
        for (int32_t i = 0; i < count; i++)
            self->signals[i] = i % PLAIN_EVERY == 0 || earlier_holes == 0
                                   ? cs_space_draw(self->draft.slab, &self->random)
                                   : draw_near_hole(self, earlier_holes);
        CS_TRY(cs_draft_try(&self->draft, self->signals, count, self->missed < NEARLY_DONE,
                            self->verdicts));
        for (int32_t i = 0; i < count; i++) {
            count_verdict(all, self->verdicts[i]);
            if (i % PLAIN_EVERY == 0)
                count_verdict(plain, self->verdicts[i]);
        }
    }
    return CS_OK;
}

static cs_status start(placer *self) {
    const cs_slab_request *request = self->request;
    cs_cell_grid grid;
    CS_TRY(cs_cell_grid_of_slab(request->family, self->draft.slab, &grid));
    grid.cells.most_start_loss = (1 - self->draft.min_match) / 3;
    CS_TRY(cs_matcher_start(self->draft.matcher, &grid));
    for (int side = 0; side < 2; side++)
        if (request->neighbours[side])
            CS_TRY(cs_draft_fix(&self->draft, request->neighbours[side]->templates,
                                request->neighbours[side]->count));
    CS_TRY(CS_HOST_ARRAY(&self->draft.pool, self->signals, CS_MATCH_BATCH));
    return CS_HOST_ARRAY(&self->draft.pool, self->verdicts, CS_MATCH_BATCH);
}

static cs_status place(placer *self, cs_slab *slab) {
    cs_draft *draft = &self->draft;
    const cs_placement_effort effort = self->request->effort;
    CS_TRY(start(self));
    int64_t drawn = 0, size = CS_MAX(FIRST_ROUND, (int64_t)(slab->estimate / 4));
    for (bool done = false; !done;) {
        tally plain = {0}, all = {0};
        CS_TRY(try_signals(self, size, &plain, &all));
        self->missed = (double)all.missed / (double)all.drawn;
        if (effort.relaxes && self->missed < CROWDED)
            CS_TRY(cs_draft_relax(draft));
        CS_TRY(cs_draft_fill(draft));
        slab->count = draft->bank.count - draft->fixed_count;
        done = size >= effort.least_last_round && self->missed <= NEAR_HOLES * effort.most_missed &&
               (double)plain.missed <= effort.most_missed * (double)plain.drawn &&
               (double)plain.deep <= MOST_DEEP * (double)plain.drawn;
        drawn += size;
        size = (int64_t)((double)drawn * (self->missed > HALF_DONE ? 1 : LATE_GROWTH));
    }
    CS_TRY(CS_HOST_ARRAY(&slab->pool, slab->templates, slab->count));
    for (int32_t i = 0; i < slab->count; i++)
        slab->templates[i] = draft->points[draft->bank.rows[draft->fixed_count + i]];
    slab->is_done = true;
    return CS_OK;
}

cs_status cs_slab_place(const cs_slab_request *request, cs_matcher *matcher, cs_slab *slab) {
    placer self = {.request = request,
                   .draft = {.family = request->family,
                             .matcher = matcher,
                             .slab = slab->extent,
                             .min_match = (float)request->min_match,
                             .least_gain = request->effort.least_gain},
                   .random = {request->seed},
                   .missed = 1};
    const cs_status status = place(&self, slab);
    cs_pool_release(&self.draft.pool);
    return status;
}
