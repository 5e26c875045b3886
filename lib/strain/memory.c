/* Strain that is an array of the caller's. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lib/strain/source.h"

static cs_status read_samples(cs_strain_cursor *cursor, int64_t first, int64_t count,
                              double *samples) {
    const cs_strain_array *array = cursor->part->object;
    if (array->doubles)
        memcpy(samples, array->doubles + first, count * sizeof *samples);
    else
        for (int64_t i = 0; i < count; i++)
            samples[i] = array->floats[first + i];
    return CS_OK;
}

static const cs_strain_format format = {.read = read_samples};

static bool is_within(double value, double most) {
    return value >= 0 && value <= most;
}

static cs_status check_gates(const cs_strain_array *array) {
    for (int32_t i = 0; i < array->gate_count; i++) {
        const cs_strain_gate gate = array->gates[i];
        if (!is_within(fabs(gate.time), CS_MAX_GPS_TIME) ||
            !is_within(gate.width, CS_MAX_GATE_SECONDS) ||
            !is_within(gate.taper, CS_MAX_GATE_SECONDS))
            return cs_fail(CS_BAD_INPUT,
                           "gate %d is at %.15g with width %g and taper %g; give a GPS time, and "
                           "two lengths from 0 to %d s",
                           i, gate.time, gate.width, gate.taper, CS_MAX_GATE_SECONDS);
    }
    return CS_OK;
}

static cs_status take_segments(const cs_strain_array *array, cs_pool *pool,
                               cs_strain_contents *contents) {
    cs_intervals *segments;
    CS_TRY(CS_HOST_ARRAY(pool, segments, 1));
    for (int32_t i = 0; i < array->segment_count; i++) {
        const cs_interval next = array->segments[i];
        if (!(-CS_MAX_GPS_TIME <= next.start && next.start <= next.end &&
              next.end <= CS_MAX_GPS_TIME))
            return cs_fail(CS_BAD_INPUT,
                           "segment %d is from %.15g to %.15g; give its GPS start, then its end", i,
                           next.start, next.end);
        CS_TRY(cs_intervals_add(pool, segments, next.start, next.end));
    }
    cs_intervals_tidy(segments);
    contents->segments = segments;
    return CS_OK;
}

static cs_status check_curve(const cs_noise_curve *curve) {
    if (!curve || curve->formula)
        return CS_OK;
    if (curve->count < 2)
        return cs_fail(CS_BAD_INPUT, "the PSD needs at least two rows");
    for (int64_t i = 0; i < curve->count; i++)
        if (!isfinite(curve->frequencies[i]) || !isfinite(curve->values[i]) ||
            curve->values[i] < 0 || curve->frequencies[i] < (i ? curve->frequencies[i - 1] : 0))
            return cs_fail(CS_BAD_INPUT,
                           "row %lld of the PSD is %g at %g Hz; frequencies must rise, and values "
                           "be finite and not negative",
                           (long long)i, curve->values[i], curve->frequencies[i]);
    return CS_OK;
}

static cs_status list(const void *context, const cs_strain_request *request, cs_pool *pool,
                      cs_strain_contents *contents) {
    (void)request;
    const cs_strain_array *array = context;
    if (!array->doubles && !array->floats)
        return cs_fail(CS_BAD_INPUT, "the strain has no samples");
    if (!array->detector || !array->detector[0])
        return cs_fail(CS_BAD_INPUT, "the strain names no detector; give one, such as H1");
    CS_TRY(check_gates(array));
    CS_TRY(check_curve(array->noise_curve));
    *contents = (cs_strain_contents){.part_count = 1,
                                     .gates = array->gates,
                                     .gate_count = array->gate_count,
                                     .noise_curve = array->noise_curve};
    if (array->segments)
        CS_TRY(take_segments(array, pool, contents));
    CS_TRY(CS_HOST_ARRAY(pool, contents->parts, 1));
    cs_strain_part *part = contents->parts;
    *part = (cs_strain_part){.name = "the strain's array", .format = &format, .object = array};
    CS_TRY(cs_text_format(pool, &part->channel, "%s:STRAIN", array->detector));
    return cs_strain_part_set_times(part, array->start, 1 / array->sample_rate,
                                    (double)array->count);
}

cs_strain_source cs_strain_in_memory(const cs_strain_array *array) {
    return (cs_strain_source){list, array};
}
