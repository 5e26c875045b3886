/* Greedy grouping, from the longest template down. Only templates of nearly one duration can share
 * a root, so the delay curves are held for a window of durations, which slides along. */
#include <math.h>
#include <string.h>

#include "lib/bank/geometry.h"
#include "lib/bank/plan.h"

enum {
    ROOT_TRIALS = 12,
    ROOT_SAMPLE = 1024, /* templates, which are enough to compare two roots */
    LEAST_FETCH = 1 << 14
};

/* A template's place is its position in order of duration. */
typedef struct {
    cs_pool pool;
    const cs_bank_delays *delays;
    float spread, largest_shift; /* seconds */
    int32_t *rows;               /* at each place */
    int32_t place_count;
    int32_t *free; /* the places that are in no group yet, in order */
    int32_t free_count;
    cs_delay_curve *window; /* the curves from place window_start to before window_end */
    int32_t window_start, window_end;
    cs_delay_curve *sample; /* ROOT_SAMPLE, side by side for the cache */
    int32_t *singles;
    int32_t single_count;
} grouping;

/* Rises as the duration falls. */
static uint32_t sorting_key(float duration) {
    uint32_t bits = 0;
    if (duration != 0)
        memcpy(&bits, &duration, sizeof bits);
    return bits >> 31 ? bits : ~bits & INT32_MAX;
}

/* By radix, since qsort would take longer than the grouping. Equals stay in order of row. */
static void sort_longest_first(const float *durations, int32_t *rows, int32_t *spare,
                               int32_t count) {
    enum { PASSES = 3, BITS = 11, DIGITS = 1 << BITS };
    int32_t starts[PASSES][DIGITS + 1] = {{0}};
    for (int32_t i = 0; i < count; i++)
        for (int pass = 0; pass < PASSES; pass++)
            starts[pass][(sorting_key(durations[rows[i]]) >> pass * BITS) % DIGITS + 1]++;
    for (int pass = 0; pass < PASSES; pass++) {
        int32_t *next = starts[pass];
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (int32_t i = 0; i < count; i++)
            spare[next[(sorting_key(durations[rows[i]]) >> pass * BITS) % DIGITS]++] = rows[i];
        memcpy(rows, spare, count * sizeof *rows);
    }
}

static const cs_delay_curve *curve_at(const grouping *state, int32_t place) {
    return &state->window[place - state->window_start];
}

/* Makes the window hold the first `count` free templates. */
static cs_status slide_window(grouping *state, int32_t count) {
    const int32_t start = state->free[0], needed = state->free[count - 1] + 1;
    if (needed <= state->window_end)
        return CS_OK;
    const int32_t held = state->window_end - start;
    const int32_t end = CS_MIN((int64_t)needed + CS_MAX(held / 4, LEAST_FETCH), state->place_count);
    CS_TRY(CS_GROW_HOST_ARRAY(&state->pool, state->window, end - start));
    memmove(state->window, curve_at(state, start), held * sizeof *state->window);
    state->window_start = start;
    state->window_end = end;
    return cs_delays_of_rows(state->delays, state->rows + start + held, end - start - held,
                             state->window + held);
}

/* Whether the delays differ by nearly a constant, which is then the member's shift. */
static inline bool fits(const grouping *state, const cs_delay_curve *root,
                        const cs_delay_curve *member, float *shift) {
    enum { LANES = 4 };
    const float *own = member->at, *roots = root->at;
    float lows[LANES], highs[LANES];
    for (int i = 0; i < LANES; i++)
        lows[i] = highs[i] = own[i] - roots[i];
    for (int first = LANES; first < CS_DELAY_PROBES; first += LANES)
#pragma omp simd
        for (int i = 0; i < LANES; i++) {
            const float difference = own[first + i] - roots[first + i];
            lows[i] = CS_MIN(lows[i], difference);
            highs[i] = CS_MAX(highs[i], difference);
        }
    const float least = CS_MIN(CS_MIN(lows[0], lows[1]), CS_MIN(lows[2], lows[3]));
    const float most = CS_MAX(CS_MAX(highs[0], highs[1]), CS_MAX(highs[2], highs[3]));
    *shift = (least + most) / 2;
    return most - least <= state->spread && fabsf(*shift) <= state->largest_shift;
}

/* How many free templates are within so many seconds of the longest. */
static int32_t count_within(const grouping *state, float seconds) {
    const float *durations = state->delays->durations;
    const float least = durations[state->rows[state->free[0]]] - seconds;
    int32_t low = 1, high = state->free_count;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (durations[state->rows[state->free[middle]]] >= least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of several templates that would take in the longest free one, the one that takes in most. */
static int32_t choose_root(const grouping *state, int32_t reach) {
    const int32_t *free = state->free;
    const int32_t near = count_within(state, state->spread);
    int32_t sampled = 0;
    for (int32_t j = 0; j < reach; j += 1 + reach / ROOT_SAMPLE)
        state->sample[sampled++] = *curve_at(state, free[j]);
    int32_t best = free[0], best_count = 0;
    float shift = 0;
    for (int32_t trial = 0, i = 0; trial < ROOT_TRIALS; trial++, i++) {
        i = CS_MAX(i, (int32_t)((int64_t)trial * near / ROOT_TRIALS));
        while (i < near && !fits(state, curve_at(state, free[i]), &state->sample[0], &shift))
            i++;
        if (i >= near)
            break;
        const cs_delay_curve root = *curve_at(state, free[i]);
        int32_t count = 0;
        for (int32_t j = 0; j < sampled; j++)
            count += fits(state, &root, &state->sample[j], &shift);
        if (count > best_count) {
            best = free[i];
            best_count = count;
        }
    }
    return best;
}

/* Moves the root's members from the free list to `members`, and returns their number. */
static int32_t take_members(grouping *state, int32_t root_place, int32_t reach,
                            cs_member *members) {
    const cs_delay_curve root = *curve_at(state, root_place);
    const float rate = (float)state->delays->settings->sample_rate;
    int32_t taken = 0;
    for (int32_t i = reach - 1; i >= 0; i--) {
        const int32_t place = state->free[i];
        float shift = 0;
        if (fits(state, &root, curve_at(state, place), &shift))
            members[taken++] = (cs_member){state->rows[place], lrintf(shift * rate)};
        else
            state->free[i + taken] = place;
    }
    state->free += taken;
    state->free_count -= taken;
    return taken;
}

/* Files the next `count` members. */
static cs_status add_group(cs_bank_plan *plan, int32_t root, int32_t count) {
    CS_TRY(CS_GROW_HOST_ARRAY(&plan->pool, plan->groups, plan->group_count + 1));
    plan->groups[plan->group_count++] = (cs_group){root, plan->member_count, count};
    plan->member_count += count;
    return CS_OK;
}

static cs_status line_up(grouping *state) {
    const float *durations = state->delays->durations;
    const int32_t count = state->delays->bank->count;
    CS_TRY(CS_HOST_ARRAY(&state->pool, state->rows, count));
    CS_TRY(CS_HOST_ARRAY(&state->pool, state->free, count));
    CS_TRY(CS_HOST_ARRAY(&state->pool, state->singles, count));
    for (int32_t row = 0; row < count; row++) {
        if (isnan(durations[row]))
            state->singles[state->single_count++] = row;
        else
            state->rows[state->place_count++] = row;
    }
    sort_longest_first(durations, state->rows, state->free, state->place_count);
    for (; state->free_count < state->place_count; state->free_count++)
        state->free[state->free_count] = state->free_count;
    return CS_OK;
}

static cs_status group_greedily(grouping *state, cs_bank_plan *plan) {
    CS_TRY(line_up(state));
    CS_TRY(CS_HOST_ARRAY(&state->pool, state->sample, ROOT_SAMPLE));
    CS_TRY(CS_HOST_ARRAY(&plan->pool, plan->members, state->delays->bank->count));
    while (state->free_count > 0) {
        const int32_t reach = count_within(state, 2 * state->spread);
        CS_TRY(slide_window(state, reach));
        const int32_t root = choose_root(state, reach);
        cs_member *members = plan->members + plan->member_count;
        const int32_t count = take_members(state, root, reach, members);
        if (count >= CS_SMALLEST_GROUP)
            CS_TRY(add_group(plan, state->rows[root], count));
        else
            for (int32_t i = 0; i < count; i++)
                state->singles[state->single_count++] = members[i].templ;
    }
    for (int32_t i = 0; i < state->single_count; i++)
        plan->members[plan->member_count + i] = (cs_member){state->singles[i], 0};
    return add_group(plan, -1, state->single_count);
}

cs_status cs_plan_group(const cs_bank_delays *delays, cs_bank_plan *plan) {
    const cs_block_geometry blocks = cs_block_geometry_of(delays->settings);
    const float rate = (float)delays->settings->sample_rate;
    grouping state = {.delays = delays,
                      .spread = (float)blocks.spread / rate,
                      .largest_shift = (float)blocks.largest_shift / rate};
    *plan = (cs_bank_plan){0};
    const cs_status status = group_greedily(&state, plan);
    cs_pool_release(&state.pool);
    return status;
}
