#include "lib/waveform/evaluate.h"

#include "base/pool.h"
#include "kernels/shared/recipe.h"
#include "lib/waveform/model.h"

cs_band cs_waveform_band(const cs_template *templ, cs_spectrum_shape spectrum) {
    cs_band band = templ->model->band(templ, spectrum.delta_f);
    band.end_bin = CS_MIN(band.end_bin, spectrum.nyquist_bin);
    return band;
}

cs_status cs_evaluate_recipe(const cs_template *templ, cs_spectrum_shape spectrum,
                             const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const cs_recipe recipe = templ->model->recipe(templ);
    for (int64_t i = 0; i < count; i++)
        values[i] = cs_recipe_value(&recipe, at[i]);
    return CS_OK;
}

/* Batches bound the scratch memory, yet are long enough to hide a model's set-up. */
enum { BATCH = 1 << 15, DELAYS_AT_ONCE = 32 };

typedef struct {
    cs_frequency *at;
    cs_wave_value *values;
} batch_scratch;

static cs_status take_scratch(cs_pool *pool, int64_t count, batch_scratch *scratch) {
    CS_TRY(CS_HOST_ARRAY(pool, scratch->at, CS_MIN(count, BATCH)));
    return CS_HOST_ARRAY(pool, scratch->values, CS_MIN(count, BATCH));
}

static cs_status evaluate_inside(cs_pool *pool, const cs_template *templ,
                                 cs_spectrum_shape spectrum, const double *frequencies,
                                 int64_t count, double *amplitudes, double *phases) {
    batch_scratch scratch;
    CS_TRY(take_scratch(pool, count, &scratch));
    for (int64_t done = 0; done < count; done += BATCH) {
        const int64_t length = CS_MIN(BATCH, count - done);
        for (int64_t i = 0; i < length; i++)
            scratch.at[i] = cs_make_frequency(frequencies[done + i], spectrum.delta_f);
        CS_TRY(templ->model->evaluate(templ, spectrum, scratch.at, length, scratch.values));
        for (int64_t i = 0; i < length; i++) {
            amplitudes[done + i] = exp(scratch.values[i].log_amplitude);
            phases[done + i] = 2 * CS_PI * scratch.values[i].turns;
        }
    }
    return CS_OK;
}

cs_status cs_waveform_evaluate(const cs_template *templ, cs_spectrum_shape spectrum,
                               const double *frequencies, int64_t count, double *amplitudes,
                               double *phases) {
    const cs_band band = cs_waveform_band(templ, spectrum);
    int64_t first = 0, end = count;
    for (; first < end && cs_bin_below(frequencies[first], spectrum.delta_f) < band.first_bin;
         first++)
        amplitudes[first] = phases[first] = 0;
    for (; end > first && cs_bin_below(frequencies[end - 1], spectrum.delta_f) >= band.end_bin;
         end--)
        amplitudes[end - 1] = phases[end - 1] = 0;
    cs_pool pool = {0};
    const cs_status status = evaluate_inside(&pool, templ, spectrum, frequencies + first,
                                             end - first, amplitudes + first, phases + first);
    cs_pool_release(&pool);
    return status;
}

static cs_status fill_band(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum,
                           double complex *h) {
    const cs_band band = cs_waveform_band(templ, spectrum);
    batch_scratch scratch;
    CS_TRY(take_scratch(pool, spectrum.nyquist_bin, &scratch));
    for (int64_t first = CS_MAX(band.first_bin, 1); first < band.end_bin; first += BATCH) {
        const int64_t length = CS_MIN(BATCH, band.end_bin - first);
        for (int64_t i = 0; i < length; i++)
            scratch.at[i] = cs_make_frequency((first + i) * spectrum.delta_f, spectrum.delta_f);
        CS_TRY(templ->model->evaluate(templ, spectrum, scratch.at, length, scratch.values));
        for (int64_t i = 0; i < length; i++)
            h[first + i] =
                cexp(scratch.values[i].log_amplitude + I * (2 * CS_PI * scratch.values[i].turns));
    }
    return CS_OK;
}

cs_status cs_waveform_spectrum(const cs_template *templ, cs_spectrum_shape spectrum,
                               double complex *h) {
    for (int64_t k = 0; k <= spectrum.nyquist_bin; k++)
        h[k] = 0;
    cs_pool pool = {0};
    const cs_status status = fill_band(&pool, templ, spectrum, h);
    cs_pool_release(&pool);
    return status;
}

/* A neighbour close enough for a derivative, whose powers follow without calls to libm. */
static cs_frequency just_above(cs_frequency f) {
    const double root = 1 + 0x1p-24, ratio = root * root * root;
    return (cs_frequency){f.hertz * ratio, f.logarithm + 3 * log(root), f.cube_root * root,
                          f.newtonian * (root / (ratio * ratio)), f.log_next_bin};
}

cs_status cs_waveform_delays(const cs_template *templ, cs_spectrum_shape spectrum,
                             const double *frequencies, int count, float *delays) {
    const cs_band band = cs_waveform_band(templ, spectrum);
    const double lowest = band.first_bin * spectrum.delta_f;
    const double highest = (band.end_bin - 1) * spectrum.delta_f;
    for (int done = 0; done < count; done += DELAYS_AT_ONCE) {
        const int length = CS_MIN(DELAYS_AT_ONCE, count - done);
        cs_frequency at[2 * DELAYS_AT_ONCE];
        cs_wave_value values[2 * DELAYS_AT_ONCE];
        for (int i = 0; i < length; i++) {
            at[2 * i] =
                cs_make_frequency(CS_MAX(lowest, CS_MIN(frequencies[done + i], highest)), 0);
            at[2 * i + 1] = just_above(at[2 * i]);
        }
        CS_TRY(templ->model->evaluate(templ, spectrum, at, 2 * length, values));
        for (int i = 0; i < length; i++)
            delays[done + i] = (float)((values[2 * i + 1].turns - values[2 * i].turns) /
                                       (at[2 * i + 1].hertz - at[2 * i].hertz));
    }
    return CS_OK;
}

/* Past an eccentricity of 0.39, TaylorF2Ecc's delay rises for a while before it falls. */
cs_status cs_waveform_length(const cs_template *templ, cs_spectrum_shape spectrum, float *seconds) {
    enum { PROBES = 12 };
    const int count = templ->eccentricity > 0 ? PROBES : 1;
    double frequencies[PROBES] = {0}; /* 0 counts as the band's lower edge */
    float delays[PROBES];
    for (int i = 1; i < count; i++)
        frequencies[i] = templ->f_lower * (1 + 0.05 * i);
    CS_TRY(cs_waveform_delays(templ, spectrum, frequencies, count, delays));
    *seconds = delays[0];
    for (int i = 1; i < count; i++)
        *seconds = fmaxf(*seconds, delays[i]);
    return CS_OK;
}
