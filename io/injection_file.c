#include "io/injection_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "io/csv_writer.h"
#include "io/hdf.h"
#include "io/text_table.h"
#include "lib/waveform/evaluate.h"

enum { MAX_INJECTIONS = 10000000 };

static const double default_f_lower = 20;
static const char glitch_model[] = "sine_gaussian_glitch";

/* In the order in which they are written, up to GLITCH_SIGMA_MS. */
enum {
    MODEL,
    DETECTOR,
    TIME,
    MASS1,
    MASS2,
    SPIN1Z,
    SPIN2Z,
    LAMBDA1,
    LAMBDA2,
    F_LOWER,
    F_REF,
    COA_PHASE,
    INCLINATION,
    RA,
    DEC,
    POLARIZATION,
    DISTANCE,
    SNR,
    GLITCH_FREQUENCY,
    GLITCH_SIGMA_MS,
    EFFECTIVE_DISTANCE,
    SNR_FROM_27,
    SPIN1X,
    SPIN1Y,
    SPIN2X,
    SPIN2Y,
    ECCENTRICITY,
    F_FINAL,
    COLUMN_COUNT
};

static const cs_text_column columns[COLUMN_COUNT] = {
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

static const cs_text_format format = {columns, COLUMN_COUNT, NULL, MAX_INJECTIONS};

/* ---- PyCBC's HDF5, as a table: a parameter is a dataset or, if static, an attribute ---- */

static cs_status load_parameter(cs_pool *pool, const cs_hdf *file, const char *name, int column,
                                cs_text_table *table) {
    const int64_t rows = table->row_count;
    cs_text_values *values = &table->columns[column];
    char **words = NULL;
    double *numbers = NULL;
    int64_t count = 0;
    if (columns[column].kind == CS_TEXT_WORD) {
        CS_TRY(cs_hdf_load_text(file, name, MAX_INJECTIONS, pool, &words, &count));
        CS_TRY(CS_HOST_ARRAY(pool, values->words, rows));
    } else {
        CS_TRY(cs_hdf_load(file, name, CS_HDF_DOUBLE, MAX_INJECTIONS, pool, &numbers, &count));
        CS_TRY(CS_HOST_ARRAY(pool, values->numbers, rows));
    }
    if (count != (*name == '@' ? 1 : rows))
        return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values, for %lld injections", table->path,
                       name, (long long)count, (long long)rows);
    for (int64_t row = 0; row < rows; row++) {
        if (words)
            values->words[row] = words[row % count];
        else if (!isfinite(values->numbers[row] = numbers[row % count]))
            return cs_fail(CS_BAD_INPUT, "%s: %s[%lld] is not a finite number", table->path, name,
                           (long long)row);
    }
    return CS_OK;
}

/* Leaves "@name" in `attribute`; returns it, the dataset's name, or NULL. */
static const char *find_parameter(const cs_hdf *file, int column, char attribute[64]) {
    for (const char *names = columns[column].names; *names; names += *names == '|') {
        const int length = (int)strcspn(names, "|");
        snprintf(attribute, 64, "@%.*s", length, names);
        if (cs_hdf_has(file, attribute + 1))
            return attribute + 1;
        if (cs_hdf_has(file, attribute))
            return attribute;
        names += length;
    }
    return NULL;
}

static cs_status load_hdf(cs_pool *pool, cs_hdf *file, cs_text_table *table) {
    CS_TRY(cs_hdf_open(table->path, file));
    const char *type = "cbc";
    if (cs_hdf_has(file, "@injtype"))
        CS_TRY(cs_hdf_read_text(file, "@injtype", pool, &type));
    if (strcmp(type, "cbc") != 0)
        return cs_fail(CS_BAD_INPUT, "%s holds injections of type %s; only cbc is supported",
                       table->path, type);
    char storage[COLUMN_COUNT][64];
    const char *names[COLUMN_COUNT];
    table->row_count = 1;
    for (int column = COLUMN_COUNT - 1; column >= 0; column--) {
        const char *name = names[column] = find_parameter(file, column, storage[column]);
        if (!name && columns[column].required)
            return cs_fail(CS_BAD_INPUT, "%s has no parameter named %s", table->path,
                           columns[column].names);
        cs_hdf_info info = {0};
        if (name)
            CS_TRY(cs_hdf_describe(file, name, &info));
        if (name && column == TIME && info.item_bytes < 8 && info.content == CS_HDF_HOLDS_REALS)
            return cs_fail(CS_BAD_INPUT, "%s: %s is too narrow for GPS times; save it as float64",
                           table->path, name);
        if (name && *name != '@')
            table->row_count = info.count;
    }
    if (table->row_count > MAX_INJECTIONS)
        return cs_fail(CS_BAD_INPUT, "%s has %lld injections, and the limit is %d", table->path,
                       (long long)table->row_count, MAX_INJECTIONS);
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (names[column])
            CS_TRY(load_parameter(pool, file, names[column], column, table));
    return CS_OK;
}

/* ---- Rows ---- */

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
    if (has(in, EFFECTIVE_DISTANCE) && (out->has_sky || out->inclination != 0))
        return refuse(in, EFFECTIVE_DISTANCE,
                      "with a sky position or an inclination, give distance instead");
    if (!has(in, EFFECTIVE_DISTANCE) && !has(in, snr))
        return refuse(in, -1, "give the injection a distance or an snr");
    return take(in, EFFECTIVE_DISTANCE, 0, 1e-6, 1e9, &out->distance);
}

static cs_status take_binary(row in, cs_injection *out) {
    for (int column = SPIN1X; column <= F_FINAL; column++)
        if (number(in, column, 0) != 0)
            return refuse(in, column,
                          "only whole, circular, aligned-spin signals can be made; set "
                          "it to 0, or add the signal to the strain beforehand");
    cs_template *source = &out->source;
    CS_TRY(take(in, MASS1, NAN, 0.01, 1e5, &source->mass1));
    CS_TRY(take(in, MASS2, NAN, 0.01, 1e5, &source->mass2));
    CS_TRY(take(in, SPIN1Z, 0, -1, 1, &source->spin1z));
    CS_TRY(take(in, SPIN2Z, 0, -1, 1, &source->spin2z));
    CS_TRY(take(in, LAMBDA1, 0, 0, 1e6, &source->lambda1));
    CS_TRY(take(in, LAMBDA2, 0, 0, 1e6, &source->lambda2));
    CS_TRY(take(in, F_LOWER, default_f_lower, 1, 4096, &source->f_lower));
    if (number(in, F_REF, 0) != 0)
        CS_TRY(take(in, F_REF, 0, 1, 4096, &out->f_ref));
    /* Angles past a turn are most likely degrees. */
    const double turn = 2 * CS_PI + 1e-3;
    CS_TRY(take(in, INCLINATION, 0, -turn, turn, &out->inclination));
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
    CS_TRY(take(in, COA_PHASE, 0, -1e3, 1e3, &out->coa_phase));
    if (strcasecmp(model, glitch_model) == 0) {
        CS_TRY(take(in, GLITCH_FREQUENCY, NAN, 1, 8192, &out->glitch_frequency));
        CS_TRY(take(in, GLITCH_SIGMA_MS, NAN, 0.01, 1000, &out->glitch_sigma));
        out->glitch_sigma /= 1000;
    } else if (strcasestr(model, "HM")) {
        return refuse(in, MODEL, "higher modes cannot be injected; use a model without them");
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
        CS_TRY(load_hdf(scratch, file, &table));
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

/* ---- Writing ---- */

static void write_parameters(cs_csv *csv, const cs_injection *in) {
    const cs_template *source = &in->source;
    const bool is_glitch = cs_injection_is_glitch(in);
    const double values[] = {[TIME] = in->time,
                             source->mass1,
                             source->mass2,
                             source->spin1z,
                             source->spin2z,
                             source->lambda1,
                             source->lambda2,
                             source->f_lower,
                             in->f_ref,
                             in->coa_phase,
                             in->inclination,
                             in->sky.right_ascension,
                             in->sky.declination,
                             in->sky.polarization,
                             in->distance,
                             in->snr,
                             in->glitch_frequency,
                             1000 * in->glitch_sigma};
    cs_csv_text(csv, is_glitch ? glitch_model : cs_template_model_name(source));
    cs_csv_text(csv, in->detector ? in->detector->name : "");
    for (int column = TIME; column <= GLITCH_SIGMA_MS; column++) {
        const bool of_glitch = column >= SNR, of_sky = column >= RA && column <= POLARIZATION;
        const bool applies = column == TIME || column == COA_PHASE ||
                             (of_glitch == is_glitch && (in->has_sky || !of_sky));
        if (applies)
            cs_csv_real(csv, values[column], column == TIME ? 17 : 15);
        else
            cs_csv_text(csv, "");
    }
}

static cs_status write_rows(cs_csv *csv, cs_injections injections,
                            const cs_detector *const *network, int network_size,
                            const cs_snr_meter *meter) {
    for (int64_t i = 0; i < injections.count; i++) {
        write_parameters(csv, &injections.items[i]);
        for (int d = 0; d < network_size; d++) {
            double snr = 0;
            CS_TRY(cs_injection_snr(&injections.items[i], network[d], meter, &snr));
            cs_csv_real(csv, cs_injection_arrival(&injections.items[i], network[d]), 16);
            cs_csv_real(csv, snr, 6);
        }
        cs_csv_end_row(csv);
    }
    return cs_csv_commit(csv);
}

cs_status cs_injections_write(const char *path, cs_injections injections,
                              const cs_detector *const *network, int network_size,
                              const cs_snr_meter *meter) {
    char header[1024], *end = header;
    for (int column = 0; column <= GLITCH_SIGMA_MS; column++)
        end += sprintf(end, ",%.*s", CS_TEXT_NAME(&columns[column]));
    for (int d = 0; d < network_size; d++)
        end += sprintf(end, ",%s_time,%s_snr", network[d]->name, network[d]->name);
    cs_csv csv = {0};
    CS_TRY(cs_csv_open(path, header + 1, &csv));
    const cs_status status = write_rows(&csv, injections, network, network_size, meter);
    cs_csv_discard(&csv);
    return status;
}
