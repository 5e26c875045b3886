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
    if (!(start >= 0 && start <= CS_MAX_GPS_TIME))
        return cs_fail(CS_BAD_INPUT, "%s: its start, %g, is not a GPS time", part->name, start);
    if (!(samples / rate <= CS_MAX_STRAIN_SECONDS))
        return cs_fail(CS_BAD_INPUT, "%s claims %.0f s of strain; the limit is a year, %d s",
                       part->name, samples / rate, CS_MAX_STRAIN_SECONDS);
    /* A double holds a GPS time only to about this. */
    const double resolution = 1e-6, whole = ceil(start - resolution), lead = (whole - start) * rate;
    if (fabs(lead - round(lead)) > resolution * rate)
        return cs_fail(CS_BAD_INPUT,
                       "%s starts at GPS %.6f, so that no sample falls on a whole second; resample "
                       "it onto whole seconds",
                       part->name, start);
    part->rate = (int32_t)rate;
    part->first_sample = llround(lead);
    part->span.start = (int64_t)whole;
    part->span.end = part->span.start + ((int64_t)samples - part->first_sample) / part->rate;
    if (cs_span_length(part->span) < 1)
        return cs_fail(CS_BAD_INPUT, "%s holds %.0f samples, which is not one whole second",
                       part->name, samples);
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
    if (cursor->part)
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
    const cs_status status = part->format->open(cursor);
    if (status != CS_OK)
        close_part(cursor);
    return status;
}
