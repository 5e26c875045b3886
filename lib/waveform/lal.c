/* A waveform over the post-Newtonian inspiral varies so slowly that LALSimulation need make it only
 * on a coarse grid, a few thousand points; its phase can be unwrapped and interpolated there. */
#include "lib/waveform/lal.h"

#include <string.h>

#include "lib/waveform/binary.h"
#include "lib/waveform/inspiral.h"
#include "lib/waveform/lal_library.h"
#include "lib/waveform/phenom_d.h"

enum { NODES = 4, MAX_POINTS = 1 << 24, RESOLUTION = 6 };

/* Relative amplitudes. */
static const double NEGLIGIBLE = 1e-10; /* a fading end is cut here */
static const double SIGNIFICANT = 1e-3; /* above this, the phase must be smooth */
static const double ABRUPT = 0.05;      /* an end above this is found to the bin */
static const double SERIES_LIMIT = 0.015, NEAR_MERGER = 0.04; /* M f */

/* Indexed by LALSimulation's number for the approximant. */
static cs_model models[CS_LAL_MAX_APPROXIMANTS];

typedef struct {
    cs_inspiral_series inspiral;
    double step;
    int64_t first, count;  /* point i is at (first + i) step */
    cs_wave_value *excess; /* over the inspiral's phase and f^(-7/6) */
} coarse_wave;

static double start_of(const cs_template *templ) {
    return CS_MIN(templ->f_lower, templ->f_reference);
}

/* A power of two that resolves both the start and the ringdown, and keeps the excess phase of the
 * late inspiral far below half a turn a step. It shrinks with the pieces of a table that had to be
 * refined, down to the spectrum's own. */
static double choose_step(const cs_template *templ, double delta_f) {
    const double in_mass_units = CS_MIN(2e-4, 4e-3 * cs_symmetric_ratio(templ));
    const double step =
        exp2(floor(log2(CS_MIN(start_of(templ) / 48, in_mass_units / cs_total_seconds(templ)))));
    return templ->resolution > RESOLUTION
               ? CS_MAX(ldexp(step, RESOLUTION - templ->resolution), CS_MIN(step, delta_f))
               : step;
}

static double power_of(double complex h) {
    return creal(h) * creal(h) + cimag(h) * cimag(h);
}

static cs_status refuse_shape(const cs_template *templ, const char *fault, double hertz) {
    return cs_fail(CS_BAD_INPUT,
                   "LALSimulation's %s %s at %g Hz; use another model, or end it with f_final",
                   templ->model->name, fault, hertz);
}

/* Of the excess, in turns a step. Where the series no longer converges, the leading order is the
 * better guess at any model's timing. */
static double expected_slope(const cs_template *templ, const coarse_wave *wave, double hertz) {
    if (hertz * cs_total_seconds(templ) < SERIES_LIMIT)
        return 0;
    const cs_frequency from = cs_make_frequency(hertz, 0),
                       to = cs_make_frequency(hertz + wave->step, 0);
    return wave->inspiral.plain[0] * (to.newtonian - from.newtonian) -
           cs_inspiral_turns(&wave->inspiral, to) + cs_inspiral_turns(&wave->inspiral, from);
}

/* Takes whole turns off each point in turn, so that it continues the two before it. */
static cs_status unwrap(const cs_template *templ, coarse_wave *wave, int64_t anchor, int direction,
                        double least_log_amplitude) {
    double slope = direction * expected_slope(templ, wave, (wave->first + anchor) * wave->step);
    double jump = 0; /* Hz; the phase beyond it cannot be trusted */
    for (int64_t i = anchor + direction; i >= 0 && i < wave->count; i += direction) {
        cs_wave_value *point = &wave->excess[i];
        const double before = point[-direction].turns;
        point->turns -= nearbyint(point->turns - before - slope);
        if (jump == 0 && fabs(point->turns - before - slope) > 0.25)
            jump = (wave->first + i) * wave->step;
        if (jump > 0 && point->log_amplitude > least_log_amplitude)
            return refuse_shape(templ, "jumps in phase", jump);
        slope = point->turns - before;
    }
    return CS_OK;
}

static cs_status take_excess(const cs_template *templ, const double complex *h, coarse_wave *wave) {
    double largest = -INFINITY;
    for (int64_t i = 0; i < wave->count; i++) {
        const cs_frequency f = cs_make_frequency((wave->first + i) * wave->step, 0);
        cs_wave_value *point = &wave->excess[i];
        point->turns = carg(h[i]) / (2 * CS_PI) - cs_inspiral_turns(&wave->inspiral, f);
        point->log_amplitude = log(power_of(h[i] * CS_DYNAMIC_RANGE)) / 2 + 7.0 / 6 * f.logarithm;
        if (!isfinite(point->log_amplitude))
            return refuse_shape(templ, "is zero or not a number", f.hertz);
        largest = CS_MAX(largest, point->log_amplitude);
    }
    /* The less time is left, the less a model can differ from the guess that unwrapping starts
     * with. */
    const double late = NEAR_MERGER / (cs_total_seconds(templ) * wave->step) - wave->first;
    const int64_t anchor = (int64_t)CS_MAX(0, CS_MIN(late, wave->count - 1));
    CS_TRY(unwrap(templ, wave, anchor, 1, largest + log(SIGNIFICANT)));
    return unwrap(templ, wave, anchor, -1, largest + log(SIGNIFICANT));
}

static void find_support(const double complex *h, int64_t count, coarse_wave *wave) {
    double largest = 0;
    for (int64_t k = 0; k < count; k++)
        largest = fmax(largest, power_of(h[k]));
    const double least = largest * NEGLIGIBLE * NEGLIGIBLE;
    wave->first = 1;
    while (wave->first < count && power_of(h[wave->first]) <= least)
        wave->first++;
    while (count > wave->first && power_of(h[count - 1]) <= least)
        count--;
    wave->count = count - wave->first;
}

/* Sets the wave's first and count; h[0] is at 0 Hz. */
static cs_status generate(cs_pool *pool, const cs_template *templ, double f_max, coarse_wave *wave,
                          double complex **h) {
    /* With no f_ref each model refers its phase where PyCBC's templates have it. */
    const double f_min = start_of(templ);
    const cs_lal_request request = {(int)(templ->model - models),
                                    wave->step,
                                    f_min,
                                    f_max,
                                    templ->f_reference > f_min ? templ->f_reference : 0,
                                    false};
    if (f_max / wave->step > MAX_POINTS)
        return cs_fail(CS_BAD_INPUT, "%s from %g to %g Hz needs too many points; set f_final lower",
                       templ->model->name, f_min, f_max);
    int64_t count;
    CS_TRY(cs_lal_generate(pool, templ, request, h, &count));
    /* IMRPhenomXHM and its family give a far too small value at f_max itself. */
    if (count > 1 && (count - 1) * wave->step == f_max &&
        power_of((*h)[count - 1]) < power_of((*h)[count - 2]) / 4)
        count--;
    find_support(*h, count, wave);
    if (wave->count < NODES || (wave->first - 2) * wave->step > f_min)
        return refuse_shape(templ, "is empty, or ends at once,", f_min);
    return CS_OK;
}

static cs_status make_wave(cs_pool *pool, const cs_template *templ, double f_max, double delta_f,
                           coarse_wave *wave) {
    const cs_inspiral_terms terms = {.order = CS_HIGHEST_ORDER, .spin_spin_3pn = true};
    wave->inspiral = cs_inspiral_in_hertz(templ, cs_inspiral_phase(templ, terms));
    /* A model that strays far from the series may need a finer grid. */
    cs_status status = CS_BAD_INPUT;
    for (int fineness = 1; fineness <= 16 && status != CS_OK; fineness *= 4) {
        wave->step = choose_step(templ, delta_f) / fineness;
        double complex *h;
        CS_TRY(generate(pool, templ, f_max, wave, &h));
        CS_TRY(CS_HOST_ARRAY(pool, wave->excess, wave->count));
        status = take_excess(templ, h + wave->first, wave);
    }
    return status;
}

/* A cubic through the nearest points; far beyond the last, where that would stray, a line. */
static cs_wave_value excess_at(const coarse_wave *wave, double hertz) {
    const double place = hertz / wave->step - wave->first;
    const int64_t first = (int64_t)CS_MAX(0, CS_MIN(place - 1, wave->count - NODES));
    const double x = place - first;
    double weights[NODES] = {0, 0, 3 - x, x - 2};
    if (x < NODES) {
        weights[0] = (1 - x) * (2 - x) * (3 - x) / 6;
        weights[1] = x * (2 - x) * (3 - x) / 2;
        weights[2] = x * (x - 1) * (3 - x) / 2;
        weights[3] = x * (x - 1) * (x - 2) / 6;
    }
    cs_wave_value value = {0, 0};
    for (int i = 0; i < NODES; i++) {
        value.turns += weights[i] * wave->excess[first + i].turns;
        value.log_amplitude += weights[i] * wave->excess[first + i].log_amplitude;
    }
    return value;
}

static double top_of(const cs_template *templ, double nyquist) {
    return templ->f_final > 0 ? CS_MIN(templ->f_final, nyquist) : nyquist;
}

static cs_status evaluate(const cs_template *templ, cs_spectrum_shape spectrum,
                          const cs_frequency *at, int64_t count, cs_wave_value *values) {
    cs_pool pool = {0};
    coarse_wave wave;
    const cs_status status =
        make_wave(&pool, templ, top_of(templ, cs_nyquist(spectrum)), spectrum.delta_f, &wave);
    for (int64_t i = 0; i < count && status == CS_OK; i++) {
        values[i] = excess_at(&wave, at[i].hertz);
        values[i].turns += cs_inspiral_turns(&wave.inspiral, at[i]);
        values[i].log_amplitude -= 7.0 / 6 * at[i].logarithm;
    }
    cs_pool_release(&pool);
    return status;
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

#define IS_AMONG(name, ...) is_among(name, (const char *const[]){__VA_ARGS__, NULL})

/* PyCBC borrows the duration of a simpler model, and for many has none. */
static cs_status set_duration(cs_template *templ, cs_spectrum_shape spectrum) {
    const char *name = templ->model->name;
    templ->duration = NAN;
    if (IS_AMONG(name, "IMRPhenomC", "IMRPhenomPv2", "IMRPhenomD_NRTidal", "IMRPhenomPv2_NRTidal"))
        templ->duration = cs_phenom_d_duration(templ, templ->f_reference);
    if (IS_AMONG(name, "IMRPhenomHM", "IMRPhenomPv3HM", "IMRPhenomXHM", "IMRPhenomXPHM"))
        templ->duration = cs_phenom_d_duration(templ, templ->f_reference / 2);
    if (IS_AMONG(name, "SpinTaylorF2"))
        templ->duration = cs_inspiral_duration(templ);
    if (!strstr(name, "EOBNR") || strstr(name, "idal") || strstr(name, "urrogate"))
        return CS_OK;
    float delay;
    CS_TRY(cs_waveform_delays(templ, spectrum, &templ->f_reference, 1, &delay));
    templ->duration = 1.1 * delay;
    return CS_OK;
}

/* Only the waveform itself shows where a model starts and ends. */
static cs_status find_edges(cs_pool *pool, cs_template *templ, cs_spectrum_shape spectrum) {
    const double top = top_of(templ, cs_nyquist(spectrum));
    coarse_wave wave;
    CS_TRY(make_wave(pool, templ, top, spectrum.delta_f, &wave));
    templ->rounds_start_up = wave.first * wave.step > templ->f_reference;
    if ((wave.first + wave.count + 1) * wave.step > top)
        return CS_OK;
    if (wave.excess[wave.count - 1].log_amplitude > wave.excess[0].log_amplitude + log(ABRUPT)) {
        double complex *h;
        wave.step = spectrum.delta_f;
        CS_TRY(generate(pool, templ, top, &wave, &h));
    }
    templ->f_final = (wave.first + wave.count) * wave.step;
    return CS_OK;
}

static cs_status prepare(cs_template *templ, cs_spectrum_shape spectrum) {
    CS_TRY(cs_template_check_circular(templ));
    cs_pool pool = {0};
    const cs_status status = find_edges(&pool, templ, spectrum);
    cs_pool_release(&pool);
    CS_TRY(status);
    return set_duration(templ, spectrum);
}

static cs_band band(const cs_template *templ, double delta_f) {
    return cs_band_until(templ, delta_f, cs_bin_below(top_of(templ, INFINITY), delta_f));
}

cs_status cs_lal_check_points(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum,
                              cs_check_points *points) {
    /* A model that failed the cheap check may depend on its grid, so it gets the search's own. */
    const double halfway =
        templ->resolution > RESOLUTION ? 0 : choose_step(templ, spectrum.delta_f) / 2;
    coarse_wave wave = {.step = CS_MAX(halfway, spectrum.delta_f)};
    CS_TRY(generate(pool, templ, top_of(templ, cs_nyquist(spectrum)), &wave, &points->h));
    CS_TRY(CS_HOST_ARRAY(pool, points->hertz, wave.count));
    points->h += wave.first;
    points->count = wave.count;
    for (int64_t i = 0; i < wave.count; i++) {
        points->hertz[i] = (wave.first + i) * wave.step;
        points->h[i] *= CS_DYNAMIC_RANGE;
    }
    return CS_OK;
}

bool cs_is_lal_model(const cs_model *model) {
    return model->evaluate == evaluate;
}

cs_status cs_lal_model(const char *name, const cs_model **model) {
    int approximant;
    const char *spelling;
    CS_TRY(cs_lal_find(name, &approximant, &spelling));
#pragma omp critical(cs_lal_models)
    if (!models[approximant].name)
        models[approximant] = (cs_model){spelling, RESOLUTION, prepare, band, evaluate, NULL};
    *model = &models[approximant];
    return CS_OK;
}
