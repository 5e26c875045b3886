#include "lib/waveform/stored.h"

/* The sample that starts the interval holding a frequency, or the nearest interval. */
static int32_t find_interval(const cs_stored_waveform *stored, double hertz) {
    int32_t low = 0, high = stored->count - 1;
    while (high - low > 1) {
        const int32_t middle = low + (high - low) / 2;
        *(stored->samples[middle].hertz <= hertz ? &low : &high) = middle;
    }
    return low;
}

static cs_wave_value interpolate(const cs_stored_sample *pair, double hertz) {
    const double u = (hertz - pair[0].hertz) / ((double)pair[1].hertz - pair[0].hertz);
    const double phase = pair[0].phase + u * ((double)pair[1].phase - pair[0].phase);
    /* Beyond the ends a straight line could cross zero, so the amplitude levels off. */
    const double amplitude =
        pair[0].amplitude + u * ((double)pair[1].amplitude - pair[0].amplitude);
    const double least = 0.9 * CS_MIN(pair[0].amplitude, pair[1].amplitude);
    const double most = 1.1 * CS_MAX(pair[0].amplitude, pair[1].amplitude);
    return (cs_wave_value){phase / (2 * CS_PI), log(CS_MAX(least, CS_MIN(amplitude, most)))};
}

static cs_status evaluate(const cs_template *templ, cs_spectrum_shape spectrum,
                          const cs_frequency *at, int64_t count, cs_wave_value *values) {
    (void)spectrum;
    const cs_stored_sample *pair = templ->stored->samples;
    for (int64_t i = 0; i < count; i++) {
        if (at[i].hertz < pair[0].hertz || at[i].hertz >= pair[1].hertz)
            pair = templ->stored->samples + find_interval(templ->stored, at[i].hertz);
        values[i] = interpolate(pair, at[i].hertz);
    }
    return CS_OK;
}

static cs_status check_samples(const cs_stored_waveform *stored) {
    if (stored->count < 2)
        return cs_fail(CS_BAD_INPUT, "its compressed waveform has fewer than two samples with an "
                                     "amplitude; compress the bank again");
    for (int32_t i = 0; i < stored->count; i++) {
        const cs_stored_sample s = stored->samples[i];
        if (!isfinite(s.hertz) || !isfinite(s.amplitude) || !isfinite(s.phase) ||
            s.amplitude <= 0 || s.hertz <= (i > 0 ? stored->samples[i - 1].hertz : 0))
            return cs_fail(CS_BAD_INPUT,
                           "its compressed waveform has a sample at %g Hz with amplitude %g and "
                           "phase %g, but frequencies must rise and amplitudes be above 0; "
                           "compress the bank again",
                           s.hertz, s.amplitude, s.phase);
    }
    return CS_OK;
}

static cs_status estimate_duration(cs_template *templ, cs_spectrum_shape spectrum) {
    cs_template original = *templ;
    original.model = cs_model_built_in(templ->stored->model_name);
    if (original.model != &cs_taylor_f2_ecc)
        original.eccentricity = 0; /* the samples have it, and a circular model would refuse it */
    if (original.model) {
        CS_TRY(original.model->prepare(&original, spectrum));
        templ->duration = original.duration;
        return CS_OK;
    }
    const cs_stored_sample *pair =
        templ->stored->samples + find_interval(templ->stored, templ->f_reference);
    templ->duration =
        1.1 * (pair[1].phase - pair[0].phase) / (2 * CS_PI * (pair[1].hertz - pair[0].hertz));
    return CS_OK;
}

static cs_status prepare(cs_template *templ, cs_spectrum_shape spectrum) {
    CS_TRY(check_samples(templ->stored));
    if ((float)templ->f_lower < templ->stored->samples[0].hertz)
        return cs_fail(CS_BAD_INPUT,
                       "it is to start at %g Hz, but its compressed waveform starts at %g Hz; "
                       "add --enable-bank-start-frequency or raise --low-frequency-cutoff",
                       templ->f_lower, templ->stored->samples[0].hertz);
    templ->rounds_start_up = true;
    return templ->duration > 0 ? CS_OK : estimate_duration(templ, spectrum);
}

static cs_band band(const cs_template *templ, double delta_f) {
    const cs_stored_waveform *stored = templ->stored;
    cs_band own = cs_band_until(
        templ, delta_f, cs_bin_below(stored->samples[stored->count - 1].hertz, delta_f) + 1);
    /* PyCBC takes sigmasq from the model's formula even for a stored SPAtmplt. */
    own.shares_power = cs_model_built_in(stored->model_name) == &cs_spa_template;
    return own;
}

cs_status cs_stored_check_points(cs_pool *pool, const cs_template *templ,
                                 cs_spectrum_shape spectrum, cs_check_points *points) {
    /* Steps that are no simple share of a piece fall on all of its parts in turn. */
    const double per_piece = 2.7, per_stretch = 2.3;
    const cs_band own = cs_waveform_band(templ, spectrum);
    const cs_stored_sample *pair = templ->stored->samples, *last = pair + templ->stored->count - 2;
    const int32_t pieces = cs_grid_covering(templ->resolution, own.first_bin, own.end_bin).count;
    const int64_t room = CS_MIN(4 * ((int64_t)pieces + templ->stored->count), own.end_bin);
    CS_TRY(CS_HOST_ARRAY(pool, points->hertz, room));
    CS_TRY(CS_HOST_ARRAY(pool, points->h, room));
    for (double bin = own.first_bin; bin < own.end_bin && points->count < room;) {
        const double hertz = floor(bin) * spectrum.delta_f;
        while (pair < last && hertz >= pair[1].hertz)
            pair++;
        const cs_wave_value value = interpolate(pair, hertz);
        points->hertz[points->count] = hertz;
        points->h[points->count++] = cexp(value.log_amplitude + 2 * CS_PI * I * value.turns);
        const double piece = ldexp(1, cs_octave_of((int32_t)bin) - templ->resolution);
        const double stretch = (pair[1].hertz - pair[0].hertz) / spectrum.delta_f;
        const double next = bin + CS_MIN(piece / per_piece, stretch / per_stretch);
        const double corner = pair < last ? ceil(pair[1].hertz / spectrum.delta_f) : INFINITY;
        bin = CS_MAX(bin + 1, CS_MIN(next, corner));
    }
    return CS_OK;
}

/* Every sample is a corner, which only the finest pieces follow. */
const cs_model cs_stored_model = {"compressed", CS_MAX_RESOLUTION, prepare, band, evaluate, NULL};
