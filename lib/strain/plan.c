/* Turns the usable seconds into chunks, and accounts for those that give no triggers. */
#include <stdlib.h>

#include "lib/strain/catalog.h"
#include "lib/units.h"

typedef struct {
    cs_strain *strain;
    cs_span wanted; /* triggers are asked for here */
    int64_t shortest;
    const char *limiting_option;
    cs_span longest; /* of the stretches, without --pad-data */
    cs_chunk_layout *chunks;
    cs_span *analysed;
} planner;

static cs_status choose_trigger_span(const cs_strain *strain, cs_span *wanted) {
    const cs_condition_settings *s = &strain->options->condition;
    const cs_span span = strain->plan.span, most = cs_analysable(s, span);
    const cs_span whole = strain->options->to_the_edges
                              ? most
                              : cs_span_widen(span, -s->segment_start_pad, -s->segment_end_pad);
    *wanted = (cs_span){
        cs_strain_time_or(strain, s->trig_start_time, strain->options->given.trig_start,
                          whole.start),
        cs_strain_time_or(strain, s->trig_end_time, strain->options->given.trig_end, whole.end)};
    if (strain->options->to_the_edges && cs_span_length(cs_span_overlap(*wanted, most)) > 0)
        *wanted = cs_span_overlap(*wanted, most);
    if (wanted->start >= most.start && wanted->end <= most.end && cs_span_length(*wanted) > 0)
        return CS_OK;
    if (wanted->start == whole.start && wanted->end == whole.end)
        return cs_fail(CS_BAD_INPUT,
                       "--segment-start-pad %d and --segment-end-pad %d leave nothing of %lld s of "
                       "data; give more data, or --trig-start-time and --trig-end-time",
                       s->segment_start_pad, s->segment_end_pad, (long long)cs_span_length(span));
    return cs_fail(CS_BAD_INPUT,
                   "triggers are asked for from GPS %lld to %lld, but --trig-start-time and "
                   "--trig-end-time can reach only from %lld to %lld%s",
                   (long long)wanted->start, (long long)wanted->end, (long long)most.start,
                   (long long)most.end,
                   s->allow_zero_padding ? "" : "; --allow-zero-padding adds the segment's pads");
}

static cs_status add_chunks(planner *p, cs_span data, cs_span analysed) {
    const cs_condition_settings *settings = &p->strain->options->condition;
    cs_strain_plan *plan = &p->strain->plan;
    const int32_t count = cs_chunk_count(settings, data, analysed);
    CS_TRY(CS_GROW_HOST_ARRAY(&p->strain->pool, p->chunks, plan->chunk_count + count));
    for (int32_t i = 0; i < count; i++) {
        const cs_chunk_layout chunk = cs_lay_out_chunk(settings, data, analysed, i);
        const int32_t psds = p->strain->plan.psd ? 1 : cs_psd_count(settings, &chunk);
        p->chunks[plan->chunk_count++] = chunk;
        plan->most_segments = CS_MAX(plan->most_segments, chunk.segment_count);
        plan->most_psds = CS_MAX(plan->most_psds, psds);
    }
    plan->analysed_seconds += cs_span_length(analysed);
    CS_TRY(CS_GROW_HOST_ARRAY(&p->strain->pool, p->analysed, plan->analysed_count + 1));
    p->analysed[plan->analysed_count++] = analysed;
    return CS_OK;
}

/* `stretch` is unbroken strain that may be used. */
static cs_status add_stretch(planner *p, cs_span stretch) {
    const cs_condition_settings *settings = &p->strain->options->condition;
    const cs_span data = cs_span_widen(stretch, -settings->pad_data, -settings->pad_data);
    const cs_span wanted = cs_span_overlap(stretch, p->wanted);
    const cs_span analysed = cs_span_overlap(cs_analysable(settings, data), wanted);
    if (cs_span_length(data) > cs_span_length(p->longest))
        p->longest = data;
    if (cs_span_length(data) < p->shortest)
        return cs_strain_omit(p->strain, wanted, "its stretch of good data is too short to search");
    const char *reason = "it is needed as padding beside a gap";
    if (cs_span_length(analysed) <= 0)
        return cs_strain_omit(p->strain, wanted, reason);
    CS_TRY(cs_strain_omit(p->strain, (cs_span){wanted.start, analysed.start}, reason));
    CS_TRY(cs_strain_omit(p->strain, (cs_span){analysed.end, wanted.end}, reason));
    return add_chunks(p, data, analysed);
}

static cs_span whole_seconds(cs_interval interval) {
    return (cs_span){(int64_t)interval.start, (int64_t)interval.end};
}

/* The segments are already joined, so that two of them can share a second. */
static cs_status round_inwards(cs_pool *pool, cs_intervals segments, cs_intervals *whole) {
    for (int64_t i = 0; i < segments.count; i++)
        CS_TRY(cs_intervals_add(pool, whole, -(double)cs_whole(-segments.items[i].start),
                                (double)cs_whole(segments.items[i].end)));
    cs_intervals_tidy(whole);
    return CS_OK;
}

static cs_status add_stretches(planner *p) {
    cs_strain *strain = p->strain;
    cs_pool *pool = &strain->pool;
    cs_intervals good = {0}, listed = {0}, unlisted = {0};
    for (const cs_strain_run *run = strain->good; run < strain->good + strain->good_count; run++)
        CS_TRY(cs_intervals_add(pool, &good, (double)run->span.start, (double)run->span.end));
    cs_intervals_tidy(&good);
    if (strain->contents.segments) {
        CS_TRY(round_inwards(pool, *strain->contents.segments, &listed));
        CS_TRY(cs_intervals_subtract(pool, good, listed, &unlisted));
        CS_TRY(cs_intervals_intersect(pool, good, listed, &good));
    }
    strain->plan.usable = good;
    for (int64_t i = 0; i < unlisted.count; i++)
        CS_TRY(cs_strain_omit(strain, whole_seconds(unlisted.items[i]),
                              "--segment-file does not list it"));
    for (int64_t i = 0; i < good.count; i++)
        CS_TRY(add_stretch(p, whole_seconds(good.items[i])));
    return CS_OK;
}

static cs_status refuse_short_data(const planner *p, cs_span data) {
    return cs_fail(CS_BAD_INPUT,
                   "the longest stretch of usable data, GPS %lld to %lld, has %lld s after "
                   "--pad-data %d, but %s needs %lld s; give more data, or lower that option",
                   (long long)data.start, (long long)data.end, (long long)cs_span_length(data),
                   p->strain->options->condition.pad_data, p->limiting_option,
                   (long long)p->shortest);
}

/* The first omission is a cause, not an effect: those of the survey come first. */
static cs_status refuse_empty_plan(const planner *p) {
    const cs_omission *first = p->strain->omissions;
    const int64_t longest = cs_span_length(p->longest);
    const cs_status status = longest > 0 && longest < p->shortest
                                 ? refuse_short_data(p, p->longest)
                                 : cs_fail(CS_BAD_INPUT, "nothing is left to search");
    if (first)
        cs_error_prefix("GPS %lld to %lld is left out, as %s", (long long)first->span.start,
                        (long long)first->span.end, first->reason);
    return status;
}

static int by_start(const void *left, const void *right) {
    const cs_omission *a = left, *b = right;
    return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

cs_status cs_strain_lay_out(cs_strain *strain) {
    cs_strain_plan *plan = &strain->plan;
    planner p = {.strain = strain};
    p.shortest =
        cs_shortest_data(&strain->options->condition, !strain->plan.psd, &p.limiting_option);
    if (cs_span_length(plan->span) < p.shortest)
        return refuse_short_data(&p, plan->span);
    CS_TRY(choose_trigger_span(strain, &p.wanted));
    CS_TRY(add_stretches(&p));
    if (plan->chunk_count == 0)
        return refuse_empty_plan(&p);
    if (plan->omission_count > 0)
        qsort(strain->omissions, plan->omission_count, sizeof *strain->omissions, by_start);
    plan->chunks = p.chunks;
    plan->analysed = p.analysed;
    return CS_OK;
}
