#include "io/injection/file.h"

#include <math.h>
#include <string.h>

#include "io/injection/columns.h"

static const double default_f_lower = 20;

const cs_text_column cs_injection_columns[COLUMN_COUNT] = {
    [MODEL] = {"model|approximant|waveform", CS_TEXT_WORD, true},
    [DETECTOR] = {"detector|ifo", CS_TEXT_WORD, false},
    [TIME] = {"gps_time|tc|time|end_time|geocent_time", CS_TEXT_TIME, true},
    [MASS1] = {.names = "mass1|m1"},
    [MASS2] = {.names = "mass2|m2"},
    [SPIN1Z] = {.names = "spin1z|chi1"},
    [SPIN2Z] = {.names = "spin2z|chi2"},
    [LAMBDA1] = {.names = "lambda1"},
    [LAMBDA2] = {.names = "lambda2"},
    [F_LOWER] = {.names = "f_lower"},
    [F_REF] = {.names = "f_ref"},
    [COA_PHASE] = {.names = "coa_phase|phase"},
    [INCLINATION] = {.names = "inclination"},
    [RA] = {.names = "ra|right_ascension"},
    [DEC] = {.names = "dec|declination"},
    [POLARIZATION] = {.names = "polarization|polarisation|psi"},
    [DISTANCE] = {.names = "distance|distance_mpc|luminosity_distance"},
    [SNR] = {.names = "snr|optimal_snr"},
    [GLITCH_FREQUENCY] = {.names = "glitch_frequency_hz"},
    [GLITCH_SIGMA_MS] = {.names = "glitch_gaussian_sigma_ms"},
    [EFFECTIVE_DISTANCE] = {.names = "effective_distance_mpc|effective_distance"},
    [SNR_FROM_27] = {.names = "optimal_snr_from_27hz"},
    [SPIN1X] = {.names = "spin1x"},
    [SPIN1Y] = {.names = "spin1y"},
    [SPIN2X] = {.names = "spin2x"},
    [SPIN2Y] = {.names = "spin2y"},
    [ECCENTRICITY] = {.names = "eccentricity"},
    [F_FINAL] = {.names = "f_final"}};

static const cs_text_schema format = {cs_injection_columns, COLUMN_COUNT, NULL, CS_MAX_INJECTIONS};

typedef struct {
    const cs_text_table *table;
    int64_t index;
} row;

static double number(row in, int column, double fallback) {
    return cs_text_table_number(in.table, in.index, column, fallback);
}

static bool has(row in, int column) {
    return !isnan(number(in, column, NAN));
}

#define refuse(in, column, ...) cs_text_table_refuse((in).table, (in).index, column, __VA_ARGS__)

/* An empty cell gives `fallback`, or is refused if that is NaN. */
static cs_status take(row in, int column, double fallback, double least, double most,
                      double *value) {
    *value = number(in, column, fallback);
    if (isnan(*value))
        return refuse(in, column, "this injection needs a value here");
    if (has(in, column) && (*value < least || *value > most))
        return refuse(in, column, "it must be between %.3g and %.3g", least, most);
    return CS_OK;
}

static cs_status take_loudness(row in, cs_injection *out) {
    const int snr = has(in, SNR_FROM_27) ? SNR_FROM_27 : SNR;
    out->snr_f_lower = snr == SNR_FROM_27 ? 27 : 0;
    if (cs_injection_is_glitch(out))
        return take(in, snr, NAN, 1e-3, 1e9, &out->snr);
    CS_TRY(take(in, snr, 0, 1e-3, 1e9, &out->snr));
    if (has(in, DISTANCE))
        return take(in, DISTANCE, 0, 1e-6, 1e9, &out->distance);
    if (has(in, EFFECTIVE_DISTANCE) && (out->has_sky || out->binary.inclination != 0))
        return refuse(in, EFFECTIVE_DISTANCE,
                      "with a sky position or an inclination, give distance instead");
    if (!has(in, EFFECTIVE_DISTANCE) && !has(in, snr))
        return refuse(in, -1, "give the injection a distance or an snr");
    return take(in, EFFECTIVE_DISTANCE, 0, 1e-6, 1e9, &out->distance);
}

static cs_status take_binary(row in, cs_injection *out) {
    cs_template *source = &out->binary.source;
    cs_binary_extras *extras = &out->binary.extras;
    *extras = CS_NO_BINARY_EXTRAS;
    CS_TRY(take(in, SPIN1X, 0, -1, 1, &extras->spin1x));
    CS_TRY(take(in, SPIN1Y, 0, -1, 1, &extras->spin1y));
    CS_TRY(take(in, SPIN2X, 0, -1, 1, &extras->spin2x));
    CS_TRY(take(in, SPIN2Y, 0, -1, 1, &extras->spin2y));
    CS_TRY(take(in, ECCENTRICITY, 0, 0, 1, &extras->eccentricity));
    CS_TRY(take(in, F_FINAL, 0, 0, 1e9, &source->f_final));
    CS_TRY(take(in, MASS1, NAN, 0.01, 1e5, &source->mass1));
    CS_TRY(take(in, MASS2, NAN, 0.01, 1e5, &source->mass2));
    CS_TRY(take(in, SPIN1Z, 0, -1, 1, &source->spin1z));
    CS_TRY(take(in, SPIN2Z, 0, -1, 1, &source->spin2z));
    CS_TRY(take(in, LAMBDA1, 0, 0, 1e6, &source->lambda1));
    CS_TRY(take(in, LAMBDA2, 0, 0, 1e6, &source->lambda2));
    CS_TRY(take(in, F_LOWER, default_f_lower, 1, 4096, &source->f_lower));
    if (number(in, F_REF, 0) != 0)
        CS_TRY(take(in, F_REF, 0, 1, 4096, &out->binary.f_ref));
    /* Angles past a turn are most likely degrees. */
    const double turn = 2 * CS_PI + 1e-3;
    CS_TRY(take(in, INCLINATION, 0, -turn, turn, &out->binary.inclination));
    CS_TRY(take(in, POLARIZATION, 0, -turn, turn, &out->sky.polarization));
    out->has_sky = has(in, RA) || has(in, DEC);
    if (out->has_sky) {
        CS_TRY(take(in, RA, NAN, -turn, turn, &out->sky.right_ascension));
        CS_TRY(take(in, DEC, NAN, -turn / 4, turn / 4, &out->sky.declination));
    }
    return CS_OK;
}

static cs_status take_injection(row in, cs_injection *out) {
    const char *model = in.table->columns[MODEL].words[in.index];
    const char *const *detectors = in.table->columns[DETECTOR].words;
    if (detectors && *detectors[in.index] &&
        cs_detector_find(detectors[in.index], &out->detector) != CS_OK)
        return refuse(in, DETECTOR, "use one of %s, or leave it empty", CS_DETECTOR_NAMES);
    CS_TRY(take(in, TIME, NAN, 0, 1e10, &out->time));
    CS_TRY(take(in, COA_PHASE, 0, -1e3, 1e3, &out->binary.coa_phase));
    if (cs_glitch_find(model, &out->glitch.shape)) {
        out->glitch.phase = out->binary.coa_phase;
        CS_TRY(take(in, GLITCH_FREQUENCY, NAN, 1, 8192, &out->glitch.frequency));
        CS_TRY(take(in, GLITCH_SIGMA_MS, NAN, 0.01, 1000, &out->glitch.sigma));
        out->glitch.sigma /= 1000;
    } else {
        CS_TRY(take_binary(in, out));
    }
    CS_TRY(take_loudness(in, out));
    const cs_status status = cs_injection_prepare(out, model);
    if (status != CS_OK)
        cs_text_table_blame(in.table, in.index, -1);
    return status;
}

static cs_status read_file(cs_pool *pool, cs_pool *scratch, cs_hdf *file, const char *path,
                           cs_injections *injections) {
    cs_text_table table = {.path = path, .format = &format};
    if (cs_hdf_recognises(path))
        CS_TRY(cs_injection_hdf_load(scratch, file, &table));
    else if (strcasestr(path, ".xml"))
        return cs_fail(CS_BAD_INPUT,
                       "%s: XML is not read; convert it with pycbc_convertinjfiletohdf", path);
    else
        CS_TRY(cs_text_table_read(scratch, path, &format, &table));
    CS_TRY(CS_HOST_ARRAY(pool, injections->items, table.row_count));
    for (int64_t i = 0; i < table.row_count; i++)
        CS_TRY(take_injection((row){&table, i}, &injections->items[i]));
    injections->count = table.row_count;
    return CS_OK;
}

cs_status cs_injections_read(cs_pool *pool, const char *path, cs_injections *injections) {
    *injections = (cs_injections){0};
    cs_pool scratch = {0};
    cs_hdf file = {0};
    const cs_status status = read_file(pool, &scratch, &file, path, injections);
    cs_hdf_close(&file);
    cs_pool_release(&scratch);
    return status;
}
