#include "lib/bank/plan.h"

#include <math.h>
#include <stdlib.h>

#include "lib/bank/geometry.h"

enum {
    SPLIT_GROUPS_ABOVE = 2048,
    ROOT_TRIALS = 12,
    ROOT_SAMPLE = 1024, /* templates, which are enough to compare two roots */
    SINGLE_WEIGHT = 16  /* a template filtered singly fills this much of a slice */
};

typedef struct {
    float duration;
    int32_t row;
} ranked_template;

typedef struct {
    const cs_delay_curve *curves;
    float spread, largest_shift; /* seconds */
    int32_t sample_rate;
    ranked_template *free; /* the templates in no group yet, longest first */
    int32_t free_count;
    cs_delay_curve *sample; /* ROOT_SAMPLE, side by side for the cache */
    int32_t *singles;
    int32_t single_count;
} grouping;

static int longest_first(const void *a, const void *b) {
    const ranked_template *left = a, *right = b;
    if (left->duration != right->duration)
        return left->duration < right->duration ? 1 : -1;
    return (left->row > right->row) - (left->row < right->row);
}

static bool is_finite(const cs_delay_curve *curve) {
    float sum = 0;
    for (int i = 0; i < CS_DELAY_PROBES; i++)
        sum += curve->at[i];
    return isfinite(sum);
}

/* Whether the delays differ by nearly a constant, which is then the member's shift. */
static bool fits(const grouping *state, int32_t root, const cs_delay_curve *member, float *shift) {
    enum { LANES = 4 };
    const float *own = member->at, *roots = state->curves[root].at;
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

/* How many free templates are at least this long; no shorter one need be looked at. */
static int32_t count_down_to(const grouping *state, float duration) {
    int32_t count = 0;
    while (count < state->free_count && state->free[count].duration >= duration)
        count++;
    return count;
}

/* Of several templates that would take in the longest free one, the one that takes in most. */
static int32_t choose_root(const grouping *state, int32_t reach) {
    const ranked_template *free = state->free;
    const int32_t near = count_down_to(state, free[0].duration - state->spread);
    int32_t sampled = 0;
    for (int32_t j = 0; j < reach; j += 1 + reach / ROOT_SAMPLE)
        state->sample[sampled++] = state->curves[free[j].row];
    int32_t best = free[0].row, best_count = 0;
    float shift = 0;
    for (int32_t trial = 0, i = 0; trial < ROOT_TRIALS; trial++, i++) {
        i = CS_MAX(i, (int32_t)((int64_t)trial * near / ROOT_TRIALS));
        while (i < near && !fits(state, free[i].row, &state->sample[0], &shift))
            i++;
        int32_t count = 0;
        for (int32_t j = 0; i < near && j < sampled; j++)
            count += fits(state, free[i].row, &state->sample[j], &shift);
        if (count > best_count) {
            best = free[i].row;
            best_count = count;
        }
    }
    return best;
}

/* Moves the root's members from the free list to `members`, and returns their number. */
static int32_t take_members(grouping *state, int32_t root, int32_t reach, cs_member *members) {
    int32_t taken = 0;
    for (int32_t i = reach - 1; i >= 0; i--) {
        float shift = 0;
        __builtin_prefetch(&state->curves[state->free[CS_MAX(i - 16, 0)].row]);
        if (fits(state, root, &state->curves[state->free[i].row], &shift))
            members[taken++] = (cs_member){state->free[i].row, lrintf(shift * state->sample_rate)};
        else
            state->free[i + taken] = state->free[i];
    }
    state->free += taken;
    state->free_count -= taken;
    return taken;
}

/* Files the next `count` members as groups of at most `largest`. */
static void add_groups(cs_bank_plan *plan, int32_t root, int32_t count, int32_t largest) {
    for (int32_t parts = (int32_t)cs_divide_up(count, largest); parts > 0; parts--) {
        const int32_t size = count / parts;
        plan->groups[plan->group_count++] = (cs_group){root, plan->member_count, size};
        plan->member_count += size;
        count -= size;
    }
}

static void group_greedily(grouping *state, int32_t slice_size, cs_bank_plan *plan) {
    while (state->free_count > 0) {
        const int32_t reach = count_down_to(state, state->free[0].duration - 2 * state->spread);
        const int32_t root = choose_root(state, reach);
        cs_member *members = plan->members + plan->member_count;
        const int32_t count = take_members(state, root, reach, members);
        if (count >= CS_SMALLEST_GROUP)
            add_groups(plan, root, count, CS_MAX(slice_size, SPLIT_GROUPS_ABOVE));
        else
            for (int32_t i = 0; i < count; i++)
                state->singles[state->single_count++] = members[i].templ;
    }
}

static void cut_slices(int32_t slice_size, cs_bank_plan *plan) {
    cs_slice *open = NULL;
    for (int32_t index = 0; index < plan->group_count; index++) {
        const cs_group *group = &plan->groups[index];
        if (!open || group->root < 0 || open->member_count + group->member_count > slice_size) {
            open = &plan->slices[plan->slice_count++];
            *open = (cs_slice){.first_group = index, .first_member = group->first_member};
        }
        open->group_count++;
        open->member_count += group->member_count;
    }
}

static cs_status build(const cs_search_settings *settings, const cs_delay_curve *curves,
                       int32_t count, int32_t slice_size, cs_pool *scratch, cs_bank_plan *plan) {
    const cs_block_geometry blocks = cs_block_geometry_of(settings);
    const bool grouped =
        settings->mode == CS_MODE_HIERARCHICAL && settings->segment_samples >= 2 * blocks.length;
    grouping state = {.curves = curves,
                      .spread = (float)blocks.spread / (float)settings->sample_rate,
                      .largest_shift = (float)blocks.largest_shift / (float)settings->sample_rate,
                      .sample_rate = settings->sample_rate};
    CS_TRY(CS_HOST_ARRAY(scratch, state.free, count));
    CS_TRY(CS_HOST_ARRAY(scratch, state.sample, ROOT_SAMPLE));
    CS_TRY(CS_HOST_ARRAY(scratch, state.singles, count));
    CS_TRY(CS_HOST_ARRAY(&plan->pool, plan->members, count));
    CS_TRY(CS_HOST_ARRAY(&plan->pool, plan->groups, count));
    for (int32_t row = 0; row < count; row++) {
        if (grouped && is_finite(&curves[row]))
            state.free[state.free_count++] =
                (ranked_template){curves[row].at[0] - curves[row].at[CS_DELAY_PROBES - 1], row};
        else
            state.singles[state.single_count++] = row;
    }
    qsort(state.free, state.free_count, sizeof *state.free, longest_first);
    group_greedily(&state, slice_size, plan);
    for (int32_t i = 0; i < state.single_count; i++)
        plan->members[plan->member_count + i] = (cs_member){state.singles[i], 0};
    add_groups(plan, -1, state.single_count, CS_MAX(slice_size / SINGLE_WEIGHT, 1));
    CS_TRY(CS_HOST_ARRAY(&plan->pool, plan->slices, plan->group_count));
    cut_slices(slice_size, plan);
    return CS_OK;
}

cs_status cs_plan_build(const cs_search_settings *settings, const cs_delay_curve *curves,
                        int32_t count, int32_t slice_size, cs_bank_plan *plan) {
    *plan = (cs_bank_plan){0};
    cs_pool scratch = {0};
    const cs_status status = build(settings, curves, count, slice_size, &scratch, plan);
    cs_pool_release(&scratch);
    return status;
}

int32_t cs_plan_slice_size(int32_t template_count, int64_t chunk_count) {
    const int64_t units = 96, smallest = 256, largest = 8192;
    return (int32_t)CS_MIN(CS_MAX(template_count * chunk_count / units, smallest), largest);
}
