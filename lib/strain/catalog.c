#include "lib/strain/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DETECTOR = 8 };

/* Ties go by name, so that the order in which the files were named does not matter. */
static int by_time(const void *left, const void *right) {
    const cs_strain_part *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->span.end != b->span.end)
        return a->span.end > b->span.end ? -1 : 1;
    return strcmp(a->name, b->name);
}

static cs_status settle_span(cs_strain *strain) {
    const cs_strain_options *options = strain->options;
    const int pad = options->condition.pad_data;
    cs_span held = strain->parts[0].span;
    for (int32_t i = 1; i < strain->part_count; i++)
        held.end = CS_MAX(held.end, strain->parts[i].span.end);
    const cs_span most = cs_span_widen(held, -pad, -pad);
    if (cs_span_length(most) <= 0)
        return cs_fail(CS_BAD_INPUT,
                       "the files hold %lld s, and --pad-data %d at each end leaves nothing; give "
                       "more strain, or a smaller pad",
                       (long long)cs_span_length(held), pad);
    const cs_span span = {options->gps_start_time ? options->gps_start_time : most.start,
                          options->gps_end_time ? options->gps_end_time : most.end};
    if (span.start < most.start || span.end > most.end || cs_span_length(span) <= 0)
        return cs_fail(CS_BAD_INPUT,
                       "GPS %lld to %lld is asked for, but the files hold %lld to %lld; with "
                       "--pad-data %d, --gps-start-time and --gps-end-time can reach from %lld to "
                       "%lld",
                       (long long)span.start, (long long)span.end, (long long)held.start,
                       (long long)held.end, pad, (long long)most.start, (long long)most.end);
    strain->plan.span = span;
    strain->padded = cs_span_widen(span, pad, pad);
    return CS_OK;
}

static cs_status keep_parts_in_span(cs_strain *strain) {
    int32_t kept = 0;
    for (int32_t i = 0; i < strain->part_count; i++) {
        cs_strain_part part = strain->parts[i];
        part.used = cs_span_overlap(part.span, strain->padded);
        if (cs_span_length(part.used) > 0) {
            strain->parts[kept++] = part;
            strain->state_count += cs_span_length(part.used);
        }
    }
    strain->part_count = kept;
    if (kept == 0)
        return cs_fail(CS_BAD_INPUT, "no file holds any of GPS %lld to %lld",
                       (long long)strain->plan.span.start, (long long)strain->plan.span.end);
    if (strain->state_count > CS_MAX_STRAIN_SECONDS)
        return cs_fail(CS_BAD_INPUT,
                       "the files hold %lld s of strain; the limit is a year, %d s, so narrow "
                       "--gps-start-time and --gps-end-time",
                       (long long)strain->state_count, CS_MAX_STRAIN_SECONDS);
    CS_TRY(CS_HOST_ARRAY(&strain->pool, strain->states, strain->state_count));
    uint8_t *states = strain->states;
    for (int32_t i = 0; i < kept; states += cs_span_length(strain->parts[i++].used))
        strain->parts[i].states = states;
    return CS_OK;
}

static cs_status settle_detector(cs_strain *strain) {
    const char *named = strain->options->channel_name;
    const char *channel = strain->plan.channel = named ? named : strain->parts[0].channel;
    char *detector = NULL;
    CS_TRY(CS_HOST_ARRAY(&strain->pool, detector, MAX_DETECTOR + 1));
    size_t length = 0;
    for (; length < MAX_DETECTOR && isalnum((unsigned char)channel[length]); length++)
        detector[length] = (char)toupper((unsigned char)channel[length]);
    if (length == 0 || channel[length] != ':')
        return cs_fail(CS_BAD_INPUT,
                       "the channel %s names no detector; give --channel-name like H1:STRAIN",
                       channel);
    strain->plan.detector = detector;
    for (int32_t i = 0; i < strain->part_count; i++)
        if (strncasecmp(strain->parts[i].channel, channel, length + 1) != 0)
            return cs_fail(CS_BAD_INPUT, "%s holds %s, but %s is %s; one run searches one detector",
                           strain->parts[i].name, strain->parts[i].channel,
                           named ? "--channel-name" : "another file's channel", channel);
    return CS_OK;
}

static cs_status check_rates(const cs_strain *strain) {
    const cs_strain_part *first = strain->parts;
    const int wanted = strain->options->condition.sample_rate;
    for (const cs_strain_part *part = first; part < first + strain->part_count; part++)
        if (part->rate != first->rate)
            return cs_fail(CS_BAD_INPUT,
                           "%s is at %d Hz but %s is at %d Hz; give files of one rate", first->name,
                           first->rate, part->name, part->rate);
    if (first->rate % wanted != 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s is at %d Hz, which is not a whole multiple of --sample-rate %d; give "
                       "that rate, or a whole fraction of it",
                       first->name, first->rate, wanted);
    return CS_OK;
}

cs_status cs_strain_choose_parts(cs_strain *strain) {
    strain->parts = strain->contents.parts;
    strain->part_count = strain->contents.part_count;
    qsort(strain->parts, strain->part_count, sizeof *strain->parts, by_time);
    CS_TRY(settle_span(strain));
    CS_TRY(keep_parts_in_span(strain));
    CS_TRY(settle_detector(strain));
    return check_rates(strain);
}
