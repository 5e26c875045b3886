#include "lib/placement/noise.h"

#include "lib/units.h"

static const double STEP = 1.0 / 16, WAVEFORM_STEP = 0.25; /* Hz */

static cs_status integrate(cs_pool *pool, cs_match_noise *noise) {
    const cs_noise_curve *curve = &noise->curve;
    CS_TRY(CS_HOST_ARRAY(pool, noise->power, curve->count));
    CS_TRY(CS_HOST_ARRAY(pool, noise->moment, curve->count));
    double least = INFINITY;
    for (int64_t k = 0; k < curve->count; k++)
        least = fmin(least, curve->values[k]);
    for (int64_t k = 1; k < curve->count; k++) {
        const double hertz = curve->frequencies[k] - STEP / 2;
        const double power =
            pow(hertz / 100, -7.0 / 3) * (least / curve->values[k - 1] + least / curve->values[k]);
        noise->power[k] = noise->power[k - 1] + power;
        noise->moment[k] = noise->moment[k - 1] + power * hertz;
    }
    return CS_OK;
}

cs_status cs_match_noise_make(cs_pool *pool, const cs_noise_curve *curve, cs_extent band,
                              cs_match_noise *noise) {
    if (band.most < band.least + 1)
        return cs_fail(CS_BAD_INPUT, "--low-frequency-cutoff %g leaves no band below %g Hz",
                       band.least, band.most);
    const int64_t first = cs_whole(band.least / STEP);
    int64_t end = cs_whole(band.most / STEP) + 1;
    double *psd, *frequencies;
    CS_TRY(CS_HOST_ARRAY(pool, psd, end));
    CS_TRY(CS_HOST_ARRAY(pool, frequencies, end));
    CS_TRY(cs_noise_curve_sample(curve, band.least, STEP, end, psd));
    while (end > first + 1 / STEP && psd[end - 1] == 0)
        end--;
    for (int64_t k = first; k < end; k++) {
        frequencies[k] = (double)k * STEP;
        if (!(psd[k] > 0 && isfinite(psd[k])))
            return cs_fail(CS_BAD_INPUT,
                           "%s is %g at %g Hz, inside the band; mend the curve, or move the "
                           "cutoffs",
                           curve->name, psd[k], frequencies[k]);
    }
    *noise = (cs_match_noise){
        .band = {band.least, frequencies[end - 1]},
        .spectrum = {WAVEFORM_STEP, (int32_t)ceil(frequencies[end - 1] / WAVEFORM_STEP)},
        .curve = {curve->name, NULL, frequencies + first, psd + first, end - first}};
    return integrate(pool, noise);
}

static double sum_below(const cs_match_noise *noise, const double *sums, double hertz) {
    const double last = (double)noise->curve.count - 1;
    const double place = CS_MIN(CS_MAX((hertz - noise->curve.frequencies[0]) / STEP, 0), last);
    const int64_t row = (int64_t)CS_MIN(place, last - 1);
    return sums[row] + (place - (double)row) * (sums[row + 1] - sums[row]);
}

double cs_inspiral_power(const cs_match_noise *noise, double from, double to) {
    const double power = sum_below(noise, noise->power, to) - sum_below(noise, noise->power, from);
    return CS_MAX(power, 0);
}

double cs_inspiral_centroid(const cs_match_noise *noise, double from, double to) {
    const double moment =
        sum_below(noise, noise->moment, to) - sum_below(noise, noise->moment, from);
    return fmin(fmax(moment / cs_inspiral_power(noise, from, to), from), to);
}
