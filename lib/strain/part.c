#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/strain/source.h"

enum { MAX_RATE = 1 << 17 };

cs_status cs_strain_part_set_times(cs_strain_part *part, double start, double spacing,
                                   double samples) {
    const double rate = round(1 / spacing);
    if (!(rate >= 1 && rate <= MAX_RATE && fabs(rate * spacing - 1) < 1e-6))
        return cs_fail(CS_BAD_INPUT,
                       "%s: samples %g s apart are not a whole number of hertz from 1 to %d",
                       part->name, spacing, MAX_RATE);
    if (!(fabs(start) <= CS_MAX_GPS_TIME))
        return cs_fail(CS_BAD_INPUT, "%s: its start, %g, is not a GPS time", part->name, start);
    /* Just off a half, so that parts which lie half a sample from the grid all round alike. */
    const double whole = floor(start), lead = floor((start - whole) * rate + 0.47);
    part->rate = (int32_t)rate;
    part->first_sample = (int64_t)whole * part->rate + (int64_t)lead;
    part->moved = lead / rate - (start - whole);
    return cs_strain_part_set_length(part, samples);
}

cs_status cs_strain_part_set_length(cs_strain_part *part, double samples) {
    if (!(samples / part->rate <= CS_MAX_STRAIN_SECONDS))
        return cs_fail(CS_BAD_INPUT, "%s claims %.0f s of strain; the limit is a year, %d s",
                       part->name, samples / part->rate, CS_MAX_STRAIN_SECONDS);
    part->end_sample = part->first_sample + (int64_t)samples;
    part->span = (cs_span){-cs_second_of(-part->first_sample, part->rate),
                           cs_second_of(part->end_sample, part->rate)};
    return CS_OK;
}

cs_status cs_strain_part_lacks_flags(const cs_strain_part *part, const char *quality_flags) {
    if (strcasecmp(quality_flags, "DATA") == 0)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "--quality-flags %s: %s has no GWOSC quality mask; give the good spans as "
                   "--segment-file",
                   quality_flags, part->name);
}

static void close_part(cs_strain_cursor *cursor) {
    if (cursor->part && cursor->part->format->close)
        cursor->part->format->close(cursor);
    free(cursor->state);
    cursor->state = NULL;
    cursor->part = NULL;
}

cs_status cs_strain_cursor_move(cs_strain_cursor *cursor, const cs_strain_part *part) {
    if (cursor->part == part)
        return CS_OK;
    close_part(cursor);
    if (!part)
        return CS_OK;
    cursor->state = calloc(1, CS_MAX(part->format->state_bytes, 1));
    if (!cursor->state)
        return cs_fail(CS_FAILED, "out of host memory");
    cursor->part = part;
    const cs_status status = part->format->open ? part->format->open(cursor) : CS_OK;
    if (status != CS_OK)
        close_part(cursor);
    return status;
}

cs_status cs_strain_cursor_rule_out(cs_strain_cursor *cursor, const char *quality_flags,
                                    cs_span seconds, uint8_t *states) {
    const cs_strain_part *part = cursor->part;
    return part->format->rule_out ? part->format->rule_out(cursor, quality_flags, seconds, states)
                                  : cs_strain_part_lacks_flags(part, quality_flags);
}

cs_status cs_strain_cursor_read(cs_strain_cursor *cursor, cs_span seconds, double *samples) {
    const cs_strain_part *part = cursor->part;
    return part->format->read(cursor, seconds.start * part->rate - part->first_sample,
                              cs_span_length(seconds) * part->rate, samples);
}
