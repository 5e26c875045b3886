#include "lib/strain/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"

enum { MAX_DETECTOR = 8 };

/* Ties go by name, so that the order in which the files were named does not matter. */
static int by_time(const void *left, const void *right) {
    const cs_strain_part *a = left, *b = right;
    const double starts = (double)a->first_sample / a->rate - (double)b->first_sample / b->rate;
    const double ends = (double)a->end_sample / a->rate - (double)b->end_sample / b->rate;
    if (starts != 0)
        return starts < 0 ? -1 : 1;
    if (ends != 0)
        return ends > 0 ? -1 : 1;
    return strcmp(a->name, b->name);
}

static cs_status settle_span(cs_strain *strain) {
    const cs_strain_options *options = strain->options;
    const int pad = options->condition.pad_data;
    cs_span held = strain->contents.parts[0].span;
    for (int32_t i = 1; i < strain->contents.part_count; i++)
        held.end = CS_MAX(held.end, strain->contents.parts[i].span.end);
    strain->held = held;
    if (cs_span_length(held) < 1)
        return cs_fail(CS_BAD_INPUT, "%s holds not one whole second of strain",
                       strain->contents.parts[0].name);
    const cs_span most = cs_span_widen(held, -pad, -pad);
    if (cs_span_length(most) <= 0)
        return cs_fail(CS_BAD_INPUT,
                       "the files hold %lld s, and --pad-data %d at each end leaves nothing; give "
                       "more strain, or a smaller pad",
                       (long long)cs_span_length(held), pad);
    const cs_span span = {
        cs_strain_time_or(strain, options->gps_start_time, options->given.gps_start, most.start),
        cs_strain_time_or(strain, options->gps_end_time, options->given.gps_end, most.end)};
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

static cs_status refuse_span(const cs_strain *strain) {
    return cs_fail(CS_BAD_INPUT, "no file holds any of GPS %lld to %lld",
                   (long long)strain->plan.span.start, (long long)strain->plan.span.end);
}

static cs_status keep_parts_in_span(cs_strain *strain) {
    cs_strain_contents *contents = &strain->contents;
    int32_t kept = 0;
    for (int32_t i = 0; i < contents->part_count; i++) {
        const cs_strain_part part = contents->parts[i];
        if (part.first_sample < strain->padded.end * part.rate &&
            part.end_sample > strain->padded.start * part.rate)
            contents->parts[kept++] = part;
    }
    contents->part_count = kept;
    return kept > 0 ? CS_OK : refuse_span(strain);
}

static cs_status make_room_for_survey(cs_strain *strain) {
    if (strain->state_count > CS_MAX_STRAIN_SECONDS)
        return cs_fail(CS_BAD_INPUT,
                       "the files hold %lld s of strain; the limit is a year, %d s, so narrow "
                       "--gps-start-time and --gps-end-time",
                       (long long)strain->state_count, CS_MAX_STRAIN_SECONDS);
    const int64_t words =
        cs_divide_up(strain->state_count * CS_SURVEY_BYTES_A_SECOND, sizeof *strain->checksums);
    CS_TRY(CS_HOST_ARRAY(&strain->pool, strain->checksums, words));
    strain->states = (uint8_t *)(strain->checksums + strain->state_count);
    int64_t before = 0;
    for (int32_t i = 0; i < strain->part_count; before += cs_span_length(strain->parts[i++].used)) {
        strain->parts[i].states = strain->states + before;
        strain->parts[i].checksums = strain->checksums + before;
    }
    return CS_OK;
}

static cs_status list_whole_seconds(cs_strain *strain) {
    const cs_strain_contents *contents = &strain->contents;
    /* Each part can start one join. */
    CS_TRY(CS_HOST_ARRAY(&strain->pool, strain->parts, 2 * (size_t)contents->part_count));
    memcpy(strain->parts, contents->parts, contents->part_count * sizeof *strain->parts);
    strain->part_count = contents->part_count;
    CS_TRY(cs_strain_add_joins(strain));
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
    qsort(strain->parts, kept, sizeof *strain->parts, by_time);
    return kept > 0 ? make_room_for_survey(strain) : refuse_span(strain);
}

static cs_status settle_detector(cs_strain *strain) {
    const cs_strain_contents *contents = &strain->contents;
    const char *named = contents->channel ? contents->channel : strain->options->channel_name;
    if (named && !strchr(named, ':'))
        named = NULL;
    const char *channel = strain->plan.channel = named ? named : contents->parts[0].channel;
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
    for (int32_t i = 0; i < contents->part_count; i++)
        if (strncasecmp(contents->parts[i].channel, channel, length + 1) != 0)
            return cs_fail(CS_BAD_INPUT, "%s holds %s, but %s is %s; one run searches one detector",
                           contents->parts[i].name, contents->parts[i].channel,
                           named ? "--channel-name" : "another file's channel", channel);
    return CS_OK;
}

static cs_status check_rates(const cs_strain *strain) {
    const cs_strain_part *first = strain->contents.parts;
    const int wanted = strain->options->condition.sample_rate;
    for (const cs_strain_part *part = first; part < first + strain->contents.part_count; part++)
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

static void warn_if_moved(const cs_strain_contents *contents) {
    const double resolution = 2e-6; /* of a GPS time in a double */
    for (int32_t i = 0; i < contents->part_count; i++)
        if (fabs(contents->parts[i].moved) > resolution) {
            cs_warn("no sample of %s falls on a whole second, so its times are moved by %+.3g ms",
                    contents->parts[i].name, 1e3 * contents->parts[i].moved);
            return;
        }
}

cs_status cs_strain_choose_parts(cs_strain *strain) {
    const cs_strain_contents *contents = &strain->contents;
    qsort(contents->parts, contents->part_count, sizeof *contents->parts, by_time);
    strain->plan.is_empty = settle_span(strain) != CS_OK || keep_parts_in_span(strain) != CS_OK;
    if (strain->plan.is_empty)
        return CS_BAD_INPUT;
    CS_TRY(settle_detector(strain));
    CS_TRY(check_rates(strain));
    warn_if_moved(contents);
    return list_whole_seconds(strain);
}
