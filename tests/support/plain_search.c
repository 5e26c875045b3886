#include "tests/support/plain_search.h"

#include <complex.h>
#include <fftw3.h>

#include "lib/waveform/evaluate.h"
#include "tests/support/harness.h"

enum { MOST_BINS = 64 };

typedef struct {
    const cs_search_settings *settings;
    const cs_template *templ;
    const cs_complex *data;
    const float *inverse_psd;
    double complex *h, *terms, *series;
    double *running;
    cs_band band;
    double delta_f, sigmasq;
    int32_t edges[MOST_BINS + 1];
} filtering;

static double complex widen(cs_complex z) {
    return z.re + I * (double)z.im;
}

static double squared(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static double complex delay(const filtering *f, int64_t k, int64_t sample) {
    const int32_t samples = f->settings->segment_samples;
    return cexp(2 * CS_PI * I * (double)(k * sample % samples) / samples);
}

/* SPAtmplt's running sum leaves out the template's scale, and its norm the first frequency. */
static void measure_norm(filtering *f) {
    const cs_band band = f->band;
    const double unit = pow((band.first_bin + 1) * f->delta_f, -7 / 3.0);
    const double scale = band.shares_power ? squared(f->h[band.first_bin]) / unit : 1;
    const bool rounded = f->settings->pycbc_rounding;
    const double gain = rounded ? CS_SPA_GAIN : 1;
    double sum = 0, running = 0;
    for (int32_t k = band.first_bin; k < band.end_bin; k++) {
        const double power = squared(f->h[k]) * f->inverse_psd[k];
        sum += power;
        f->running[k] = running = rounded ? (float)running + (float)(power / scale) : sum / scale;
    }
    f->sigmasq =
        4 * f->delta_f *
        (band.shares_power ? scale / pow(gain, 2) * (running - f->running[band.first_bin]) : sum);
    const int32_t bins = f->templ->chisq_bins;
    for (int32_t k = band.first_bin, j = 0; k < band.end_bin; k++)
        while (j < bins && f->running[k] > (double)j * running / bins)
            f->edges[j++] = k;
    f->edges[bins] = band.end_bin;
}

static double chisq_at(const filtering *f, int32_t sample) {
    double squares = 0;
    for (int32_t j = 0; j < f->templ->chisq_bins; j++) {
        double complex sum = 0;
        for (int32_t k = f->edges[j]; k < f->edges[j + 1]; k++)
            sum += f->terms[k] * delay(f, k, sample);
        squares += squared(sum);
    }
    return f->templ->chisq_bins * squares - squared(f->series[sample]);
}

static double sine_gaussian_at(const filtering *f, int32_t sample, double chisq) {
    const int32_t bins = f->templ->chisq_bins;
    const double reduced = fmax(chisq / (2 * bins - 2), 1);
    const double reweighted = cabs(f->series[sample]) / pow((1 + pow(reduced, 3)) / 2, 1 / 6.0);
    if (f->templ->tile_set < 0 || reweighted < f->settings->sg_snr_threshold)
        return 1;
    const cs_tile_set set = f->settings->tile_sets[f->templ->tile_set];
    double total = 0;
    for (int32_t i = 0; i < set.count; i++) {
        const double q = set.tiles[i].q;
        const double centre =
            (2 * f->edges[bins - 1] - f->edges[bins - 2]) * f->delta_f + set.tiles[i].offset;
        if (centre + 50 > 0.45 * f->settings->sample_rate)
            return 1;
        double complex sum = 0;
        double power = 0;
        for (int32_t k = CS_MAX(f->band.first_bin, (int32_t)((centre - 50) / f->delta_f));
             k < (int32_t)((centre + 50) / f->delta_f); k++) {
            const double x = k * f->delta_f / centre;
            const double tile = exp(-pow(q * (x - 1) / 2, 2)) * (1 + exp(-q * q * x));
            sum += tile * widen(f->data[k]) * delay(f, k, sample);
            power += tile * tile * f->inverse_psd[k];
        }
        total += 4 * f->delta_f * squared(sum) / power;
    }
    return total / (2 * set.count);
}

static bool loudest_of_three_windows(const filtering *f, const cs_segment *segment,
                                     int32_t sample) {
    const int32_t window = f->settings->cluster_samples;
    const int32_t own = sample - (sample - segment->analyse_begin) % window;
    for (int32_t i = CS_MAX(own - window, segment->analyse_begin);
         i < CS_MIN(own + 2 * window, segment->analyse_end); i++)
        if (squared(f->series[i]) > squared(f->series[sample]))
            return false;
    return true;
}

/* Lists the samples that give triggers, and returns their number. */
static int32_t cluster(const filtering *f, const cs_segment *segment, int32_t *samples) {
    const cs_search_settings *settings = f->settings;
    int32_t count = 0;
    for (int32_t i = segment->analyse_begin; i < segment->analyse_end; i++) {
        if (squared(f->series[i]) <= settings->snr_threshold * settings->snr_threshold)
            continue;
        if (settings->cluster_samples > 0 && settings->cluster_function == CS_CLUSTER_SYMMETRIC) {
            if (loudest_of_three_windows(f, segment, i))
                samples[count++] = i;
        } else if (count == 0 || i - samples[count - 1] > settings->cluster_samples) {
            samples[count++] = i;
        } else if (squared(f->series[i]) > squared(f->series[samples[count - 1]])) {
            samples[count - 1] = i;
        }
    }
    return count;
}

trigger_list plain_search(cs_pool *pool, const cs_search_settings *settings, const cs_chunk *chunk,
                          const cs_template *templates, int32_t template_count) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(settings);
    const int64_t length = settings->segment_samples, row = length / 2 + 1;
    filtering f = {.settings = settings, .delta_f = spectrum.delta_f};
    trigger_list list = {0};
    int32_t *samples = NULL;
    assert_ok(CS_HOST_ARRAY(pool, f.h, row));
    assert_ok(CS_HOST_ARRAY(pool, f.running, row));
    assert_ok(CS_HOST_ARRAY(pool, f.terms, length));
    assert_ok(CS_HOST_ARRAY(pool, f.series, length));
    assert_ok(CS_HOST_ARRAY(pool, samples, length));
    fftw_plan plan = fftw_plan_dft_1d(length, f.terms, f.series, FFTW_BACKWARD, FFTW_ESTIMATE);
    for (int32_t t = 0; t < template_count; t++) {
        f.templ = &templates[t];
        f.band = cs_waveform_band(f.templ, spectrum);
        assert_ok(cs_waveform_spectrum(f.templ, spectrum, f.h));
        for (int32_t k = 0; settings->pycbc_rounding && f.band.shares_power && k < row; k++)
            f.h[k] *= CS_SPA_GAIN;
        for (int32_t s = 0; s < chunk->segment_count; s++) {
            const cs_segment *segment = &chunk->segments[s];
            f.data = chunk->spectra + s * row;
            f.inverse_psd = chunk->inverse_psds + segment->psd * row;
            measure_norm(&f);
            for (int32_t k = 0; k < row; k++)
                f.terms[k] = 4 * f.delta_f / sqrt(f.sigmasq) * conj(f.h[k]) * widen(f.data[k]);
            fftw_execute(plan);
            const int32_t count = cluster(&f, segment, samples);
            assert_ok(CS_GROW_HOST_ARRAY(pool, list.triggers, list.count + count));
            for (int32_t i = 0; i < count; i++) {
                const double chisq = chisq_at(&f, samples[i]);
                list.triggers[list.count++] =
                    (cs_trigger){.sample = segment->first_sample + samples[i],
                                 .templ = t,
                                 .snr = cabs(f.series[samples[i]]),
                                 .phase = carg(f.series[samples[i]]),
                                 .chisq = chisq,
                                 .chisq_bins = f.templ->chisq_bins,
                                 .sigmasq = f.sigmasq,
                                 .sg_chisq = sine_gaussian_at(&f, samples[i], chisq)};
            }
        }
    }
    fftw_destroy_plan(plan);
    return list;
}
