/* Which seconds can be used, and from which part. Masks do not always own up to NaNs, so every
 * sample is looked at before the chunks are laid out. */
#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/strain/catalog.h"

enum {
    PIECE_SAMPLES = 1 << 20,
    /* Shorter constant runs are taken for gates, which some releases come with. */
    DEAD_SECONDS = 16
};

uint32_t cs_second_checksum(const double *samples, int32_t count) {
    return (uint32_t)XXH3_64bits(samples, count * sizeof *samples);
}

static double sum_of_magnitudes(const double *samples, int32_t count) {
    enum { LANES = 8 }; /* so that no sum waits for the last */
    double sums[LANES] = {0}, sum = 0;
    int32_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += fabs(samples[i + lane]);
    for (; i < count; i++)
        sum += fabs(samples[i]);
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

static cs_second_state judge_second(const double *samples, int32_t count, double largest) {
    bool too_large = false;
    if (!(sum_of_magnitudes(samples, count) <= largest))
        for (int32_t i = 0; i < count; i++) {
            if (!isfinite(samples[i]))
                return CS_SECOND_NOT_FINITE;
            too_large |= fabs(samples[i]) > largest;
        }
    for (int32_t i = 1; i < count; i++)
        if (samples[i] != samples[0])
            return too_large ? CS_SECOND_TOO_LARGE : CS_SECOND_GOOD;
    return CS_SECOND_CONSTANT;
}

static cs_status survey_part(const cs_strain *strain, cs_strain_cursor *cursor, double *samples) {
    const char *flags = strain->options->quality_flags;
    const cs_strain_part *part = cursor->part;
    const double largest = cs_largest_strain(strain);
    CS_TRY(cs_strain_cursor_rule_out(cursor, flags ? flags : "DATA", part->used, part->states));
    const int64_t seconds = cs_span_length(part->used), most = PIECE_SAMPLES / part->rate;
    for (int64_t first = 0; first < seconds;) {
        CS_TRY(cs_strain_poll(&strain->request));
        int64_t count = 0;
        while (count < most && first + count < seconds && !part->states[first + count])
            count++;
        const cs_span piece = {part->used.start + first, part->used.start + first + count};
        if (count > 0)
            CS_TRY(cs_strain_cursor_read(cursor, piece, samples));
#pragma omp parallel for num_threads(cursor->threads) if (count > 1)
        for (int64_t i = 0; i < count; i++) {
            const double *second = samples + i * part->rate;
            part->states[first + i] = judge_second(second, part->rate, largest);
            part->checksums[first + i] = cs_second_checksum(second, part->rate);
        }
        first += CS_MAX(count, 1);
    }
    return CS_OK;
}

cs_status cs_strain_survey(cs_strain *strain) {
    const cs_survey_team *team = &strain->request.team;
    cs_strain_cursor cursor = {.threads = CS_MAX(strain->request.threads, 1)};
    double *samples = NULL;
    cs_status status = CS_HOST_ARRAY(&strain->pool, samples, PIECE_SAMPLES);
    for (int32_t i = team->part; i < strain->part_count && status == CS_OK;
         i += CS_MAX(team->parts, 1)) {
        status = cs_strain_cursor_move(&cursor, &strain->parts[i]);
        if (status == CS_OK)
            status = survey_part(strain, &cursor, samples);
    }
    cs_strain_cursor_move(&cursor, NULL);
    cs_pool_drop(&strain->pool, samples);
    return status;
}

cs_status cs_strain_omit(cs_strain *strain, cs_span span, const char *reason) {
    int32_t *count = &strain->plan.omission_count;
    if (cs_span_length(span) <= 0)
        return CS_OK;
    cs_omission *last = *count > 0 ? &strain->omissions[*count - 1] : NULL;
    if (last && last->reason == reason && last->span.end == span.start) {
        last->span.end = span.end;
        return CS_OK;
    }
    CS_TRY(CS_GROW_HOST_ARRAY(&strain->pool, strain->omissions, *count + 1));
    strain->omissions[(*count)++] = (cs_omission){span, reason};
    strain->plan.omissions = strain->omissions;
    return CS_OK;
}

static cs_status refuse_constant_strain(const cs_strain *strain) {
    bool constant = false;
    for (int64_t i = 0; i < strain->state_count; i++) {
        if (strain->states[i] == CS_SECOND_GOOD || strain->states[i] == CS_SECOND_TOO_LARGE)
            return CS_OK;
        constant |= strain->states[i] == CS_SECOND_CONSTANT;
    }
    return constant
               ? cs_fail(CS_BAD_INPUT,
                         "%s: the strain of %s is all zero or constant, so there is nothing to "
                         "search; check the file and --channel-name",
                         strain->parts[0].name, strain->plan.channel)
               : CS_OK;
}

static int by_start(const void *left, const void *right) {
    const cs_strain_run *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

static cs_status list_runs(cs_strain *strain, cs_strain_run **runs, int32_t *count) {
    /* A supplied PSD lets strain without noise be searched. */
    const bool needs_noise = !strain->plan.psd;
    for (const cs_strain_part *part = strain->parts; part < strain->parts + strain->part_count;
         part++)
        for (int64_t first = 0, end = 0; first < cs_span_length(part->used); first = end) {
            cs_second_state state = part->states[first];
            while (end < cs_span_length(part->used) && part->states[end] == state)
                end++;
            if (state == CS_SECOND_CONSTANT && (!needs_noise || end - first < DEAD_SECONDS))
                state = CS_SECOND_GOOD;
            if (state == CS_SECOND_TOO_LARGE) /* refused if it is ever needed */
                state = CS_SECOND_GOOD;
            CS_TRY(CS_GROW_HOST_ARRAY(&strain->pool, *runs, *count + 1));
            (*runs)[(*count)++] =
                (cs_strain_run){{part->used.start + first, part->used.start + end}, part, state};
        }
    if (*runs)
        qsort(*runs, *count, sizeof **runs, by_start);
    return CS_OK;
}

/* Says why for each part of a hole between good runs. Runs before *next are over by then. */
static cs_status explain_hole(cs_strain *strain, cs_span hole, const cs_strain_run *runs,
                              int32_t count, int32_t *next) {
    static const char *const reasons[] = {[CS_SECOND_ABSENT] = "no file holds it",
                                          [CS_SECOND_FLAGGED] =
                                              "the quality mask does not flag it as good data",
                                          [CS_SECOND_NOT_FINITE] = "the strain is NaN or infinite",
                                          [CS_SECOND_CONSTANT] = "the strain is zero or constant"};
    while (cs_span_length(hole) > 0) {
        while (*next < count && runs[*next].span.end <= hole.start)
            ++*next;
        cs_span part = hole;
        cs_second_state state = CS_SECOND_ABSENT;
        if (*next < count && runs[*next].span.start <= hole.start) {
            part.end = CS_MIN(part.end, runs[*next].span.end);
            state = runs[*next].state;
        } else if (*next < count) {
            part.end = CS_MIN(part.end, runs[*next].span.start);
        }
        CS_TRY(cs_strain_omit(strain, part, reasons[state]));
        hole.start = part.end;
    }
    return CS_OK;
}

cs_status cs_strain_choose_runs(cs_strain *strain) {
    CS_TRY(refuse_constant_strain(strain));
    cs_strain_run *runs = NULL;
    int32_t count = 0, next = 0;
    CS_TRY(list_runs(strain, &runs, &count));
    CS_TRY(CS_HOST_ARRAY(&strain->pool, strain->good, count));
    int64_t reached = strain->padded.start;
    for (int32_t i = 0; i < count; i++) {
        cs_strain_run run = runs[i];
        if (run.state != CS_SECOND_GOOD || run.span.end <= reached)
            continue;
        CS_TRY(explain_hole(strain, (cs_span){reached, run.span.start}, runs, count, &next));
        run.span.start = CS_MAX(run.span.start, reached);
        reached = run.span.end;
        strain->good[strain->good_count++] = run;
    }
    return explain_hole(strain, (cs_span){reached, strain->padded.end}, runs, count, &next);
}
