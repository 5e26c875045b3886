#include "io/injection/file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "io/parameter_file.h"

enum { MAX_INJECTIONS = 10000000, MODEL_NAME_BYTES = 96 };
static const double default_f_lower = 20;
/* Angles past a turn are most likely degrees. */
static const double turn = 2 * CS_PI + 1e-3;

typedef struct {
    const cs_parameter_table *table;
    int64_t index;
} row;

static bool has(row in, cs_parameter column) {
    return cs_parameter_given(in.table, in.index, column);
}

#define refuse(in, column, ...) cs_parameter_refuse((in).table, (in).index, column, __VA_ARGS__)

/* An empty cell gives `fallback`, or is refused if that is NaN. */
static cs_status take(row in, cs_parameter column, double fallback, double least, double most,
                      double *value) {
    *value = cs_parameter_or(in.table, in.index, column, fallback);
    if (has(in, column) && !(*value >= least && *value <= most))
        return refuse(in, column, "it must be between %.3g and %.3g", least, most);
    return isnan(*value) ? refuse(in, column, "this injection needs a value here") : CS_OK;
}

static cs_status take_loudness(row in, cs_injection *out) {
    const cs_parameter snr = has(in, CS_SNR_FROM_27) ? CS_SNR_FROM_27 : CS_OPTIMAL_SNR;
    out->snr_f_lower = snr == CS_SNR_FROM_27 ? 27 : 0;
    if (cs_injection_is_glitch(out))
        return take(in, snr, NAN, 1e-3, 1e9, &out->snr);
    CS_TRY(take(in, snr, 0, has(in, CS_DISTANCE) ? 0 : 1e-3, 1e9, &out->snr));
    if (has(in, CS_DISTANCE))
        return take(in, CS_DISTANCE, 0, 1e-6, 1e9, &out->distance);
    if (has(in, CS_EFFECTIVE_DISTANCE) && (out->has_sky || out->binary.inclination != 0))
        return refuse(in, CS_EFFECTIVE_DISTANCE,
                      "with a sky position or an inclination, give distance instead");
    if (!has(in, CS_EFFECTIVE_DISTANCE) && !has(in, snr))
        return refuse(in, CS_WHOLE_ROW, "give the injection a distance or an snr");
    return take(in, CS_EFFECTIVE_DISTANCE, 0, 1e-6, 1e9, &out->distance);
}

static cs_status take_order(row in, cs_parameter column, int32_t *order) {
    double value = 0;
    CS_TRY(take(in, column, -1, -1, 16, &value));
    *order = (int32_t)value;
    return *order == value ? CS_OK
                           : refuse(in, column, "it must be a whole number: twice the PN order");
}

static cs_status take_extras(row in, cs_binary_extras *extras) {
    CS_TRY(take(in, CS_SPIN1X, 0, -1, 1, &extras->spin1x));
    CS_TRY(take(in, CS_SPIN1Y, 0, -1, 1, &extras->spin1y));
    CS_TRY(take(in, CS_SPIN2X, 0, -1, 1, &extras->spin2x));
    CS_TRY(take(in, CS_SPIN2Y, 0, -1, 1, &extras->spin2y));
    CS_TRY(take(in, CS_ECCENTRICITY, 0, 0, 1, &extras->eccentricity));
    CS_TRY(take(in, CS_MEAN_ANOMALY, 0, -turn, turn, &extras->mean_per_ano));
    CS_TRY(take(in, CS_ASCENDING_NODE, 0, -turn, turn, &extras->long_asc_nodes));
    CS_TRY(take_order(in, CS_PHASE_ORDER, &extras->phase_order));
    CS_TRY(take_order(in, CS_SPIN_ORDER, &extras->spin_order));
    CS_TRY(take_order(in, CS_AMPLITUDE_ORDER, &extras->amplitude_order));
    CS_TRY(take_order(in, CS_TIDAL_ORDER, &extras->tidal_order));
    const char *modes = in.table->mode_arrays ? in.table->mode_arrays[in.index] : "";
    if (strlen(modes) >= sizeof extras->mode_array)
        return refuse(in, CS_MODE_ARRAY, "it has more than %zu characters",
                      sizeof extras->mode_array - 1);
    memcpy(extras->mode_array, modes, strlen(modes) + 1);
    return CS_OK;
}

static cs_status take_binary(row in, cs_injection *out) {
    cs_template *source = &out->binary.source;
    CS_TRY(take(in, CS_MASS1, NAN, 0.01, 1e5, &source->mass1));
    CS_TRY(take(in, CS_MASS2, NAN, 0.01, 1e5, &source->mass2));
    CS_TRY(take(in, CS_SPIN1Z, 0, -1, 1, &source->spin1z));
    CS_TRY(take(in, CS_SPIN2Z, 0, -1, 1, &source->spin2z));
    CS_TRY(take(in, CS_LAMBDA1, 0, 0, 1e6, &source->lambda1));
    CS_TRY(take(in, CS_LAMBDA2, 0, 0, 1e6, &source->lambda2));
    CS_TRY(take(in, CS_F_LOWER, default_f_lower, 1, 4096, &source->f_lower));
    CS_TRY(take(in, CS_F_FINAL, 0, 0, 1e9, &source->f_final));
    if (cs_parameter_or(in.table, in.index, CS_F_REF, 0) != 0)
        CS_TRY(take(in, CS_F_REF, 0, 1, 4096, &out->binary.f_ref));
    CS_TRY(take(in, CS_INCLINATION, 0, -turn, turn, &out->binary.inclination));
    CS_TRY(take(in, CS_POLARIZATION, 0, -turn, turn, &out->sky.polarization));
    out->has_sky = has(in, CS_RA) || has(in, CS_DEC);
    if (out->has_sky) {
        CS_TRY(take(in, CS_RA, NAN, -turn, turn, &out->sky.right_ascension));
        CS_TRY(take(in, CS_DEC, NAN, -turn / 4, turn / 4, &out->sky.declination));
    }
    return take_extras(in, &out->binary.extras);
}

/* LIGO_LW's names end in their phase order, as TaylorF2twoPN does. */
static cs_status split_off_order(row in, char *model, int32_t *phase_order) {
    static const char *const endings[] = {
        "newtonian", "oneHalfPN",        "onePN",       "onePointFivePN", "twoPN", "twoPointFivePN",
        "threePN",   "threePointFivePN", "pseudoFourPN"};
    for (int order = 0; order < CS_COUNT_OF(endings); order++) {
        const size_t length = strlen(model), ending = strlen(endings[order]);
        if (length <= ending || strcasecmp(model + length - ending, endings[order]) != 0)
            continue;
        if (*phase_order != -1 && *phase_order != order)
            return refuse(in, CS_PHASE_ORDER, "the name %s says %d", model, order);
        model[length - ending] = '\0';
        *phase_order = order;
        break;
    }
    return CS_OK;
}

static cs_status take_injection(row in, cs_injection_overrides overrides, cs_injection *out) {
    char model[MODEL_NAME_BYTES];
    snprintf(model, sizeof model, "%s", in.table->approximants[in.index]);
    if (!*model)
        return refuse(in, CS_APPROXIMANT, "the cell is empty; fill it in or remove the row");
    const char *detector = in.table->detectors ? in.table->detectors[in.index] : "";
    if (*detector && cs_detector_find(detector, &out->detector) != CS_OK)
        return refuse(in, CS_DETECTOR_NAME, "use one of %s, or leave it empty", CS_DETECTOR_NAMES);
    CS_TRY(take(in, CS_GPS_TIME, NAN, -1e10, 1e10, &out->time));
    CS_TRY(take(in, CS_COA_PHASE, 0, -1e3, 1e3, &out->binary.coa_phase));
    if (cs_glitch_find(model, &out->glitch.shape)) {
        out->glitch.phase = out->binary.coa_phase;
        CS_TRY(take(in, CS_GLITCH_FREQUENCY, NAN, 1, 8192, &out->glitch.frequency));
        CS_TRY(take(in, CS_GLITCH_SIGMA_MS, NAN, 0.01, 2000, &out->glitch.sigma));
        out->glitch.sigma /= 1000;
    } else {
        CS_TRY(take_binary(in, out));
        CS_TRY(split_off_order(in, model, &out->binary.extras.phase_order));
        if (overrides.f_ref > 0)
            out->binary.f_ref = overrides.f_ref;
        if (overrides.f_final > 0)
            out->binary.source.f_final = overrides.f_final;
    }
    CS_TRY(take_loudness(in, out));
    const cs_status status = cs_injection_prepare(out, model);
    if (status != CS_OK)
        cs_parameter_blame(in.table, in.index, CS_WHOLE_ROW);
    return status;
}

static cs_status read_file(cs_pool *pool, cs_pool *scratch, const char *path,
                           cs_injection_overrides overrides, cs_injections *injections) {
    cs_parameter_table table;
    CS_TRY(cs_parameter_file_read(scratch, path, CS_FOR_INJECTIONS, MAX_INJECTIONS, &table));
    if (table.unsupported.name)
        return cs_parameter_refuse(&table, table.unsupported.row, CS_WHOLE_ROW,
                                   "the column %s would change the signal, and is not supported; "
                                   "remove it, or add the signal to the strain beforehand",
                                   table.unsupported.name);
    CS_TRY(CS_HOST_ARRAY(pool, injections->items, table.count));
    for (int64_t i = 0; i < table.count; i++)
        CS_TRY(take_injection((row){&table, i}, overrides, &injections->items[i]));
    injections->count = table.count;
    return CS_OK;
}

cs_status cs_injections_read_with(cs_pool *pool, const char *path, cs_injection_overrides overrides,
                                  cs_injections *injections) {
    *injections = (cs_injections){0};
    cs_pool scratch = {0};
    const cs_status status = read_file(pool, &scratch, path, overrides, injections);
    cs_pool_release(&scratch);
    return status;
}

cs_status cs_injections_read(cs_pool *pool, const char *path, cs_injections *injections) {
    return cs_injections_read_with(pool, path, (cs_injection_overrides){0}, injections);
}
