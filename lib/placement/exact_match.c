/* The product of two waveforms lasts only as long as their group delays differ, so bins much
 * coarser than a search's hold it. The noise is integrated over each bin, lines and all. */
#include "lib/placement/exact_match.h"

#include <complex.h>
#include <omp.h>
#include <string.h>

#include "kernels/shared/fast_math.h"
#include "lib/parallel.h"
#include "lib/waveform/model.h"

enum { BATCH = 64 };

typedef struct {
    const cs_match_noise *noise;
    const cs_template *bank, *signals;
    cs_fit *fits;
    int32_t bins, length;
    cs_frequency *at;
    cs_wave_value *values; /* two waveforms a thread */
    cs_complex *products, *series;
} matching;

static cs_status evaluate(const matching *job, const cs_template *templ, cs_wave_value *values,
                          cs_extent *band, cs_band *bins) {
    const cs_match_noise *noise = job->noise;
    const double step = noise->spectrum.delta_f;
    *bins = cs_waveform_band(templ, noise->spectrum);
    *band = (cs_extent){fmax(templ->f_lower, noise->band.least), bins->end_bin * step};
    bins->first_bin = CS_MIN(cs_bin_below(band->least, step), bins->end_bin);
    return templ->model->evaluate(templ, noise->spectrum, job->at + bins->first_bin,
                                  bins->end_bin - bins->first_bin, values + bins->first_bin);
}

/* Of an overlap in one bin, from `start` up. */
static float term_size(const matching *job, int32_t bin, double start, double log_amplitudes) {
    const double step = job->noise->spectrum.delta_f;
    return (float)cs_inspiral_power(job->noise, CS_MAX(bin * step, start), (bin + 1) * step) *
           cs_exp((float)(log_amplitudes + 7.0 / 3 * job->at[bin].logarithm));
}

static cs_status multiply(void *context, int64_t index) {
    const matching *job = context;
    cs_complex *product =
        memset(job->products + index * job->length, 0, job->length * sizeof *product);
    if (job->fits[index].templ < 0)
        return CS_OK;
    const cs_template *pair[] = {&job->signals[index], &job->bank[job->fits[index].templ]};
    cs_wave_value *values[2];
    cs_extent bands[2];
    cs_band bins[2];
    double log_norms = 0;
    for (int i = 0; i < 2; i++) {
        values[i] = job->values + (int64_t)(2 * omp_get_thread_num() + i) * job->bins;
        CS_TRY(evaluate(job, pair[i], values[i], &bands[i], &bins[i]));
        double power = 0;
        for (int32_t k = bins[i].first_bin; k < bins[i].end_bin; k++)
            power += term_size(job, k, bands[i].least, 2 * values[i][k].log_amplitude);
        log_norms += log(power) / 2;
    }
    const double start = fmax(bands[0].least, bands[1].least);
    for (int32_t k = CS_MAX(bins[0].first_bin, bins[1].first_bin);
         k < CS_MIN(bins[0].end_bin, bins[1].end_bin); k++) {
        const cs_wave_value a = values[0][k], b = values[1][k];
        const double turns = a.turns - b.turns;
        product[k] =
            cs_scale(cs_phasor((float)(turns - (double)(int64_t)turns)),
                     term_size(job, k, start, a.log_amplitude + b.log_amplitude - log_norms));
    }
    return CS_OK;
}

/* The loudest sample, and a direct sum where a parabola puts the peak. */
static cs_status take_peak(void *context, int64_t index) {
    const matching *job = context;
    const cs_complex *series = job->series + index * job->length;
    const cs_complex *product = job->products + index * job->length;
    int32_t peak = 0;
    float loudest = 0;
    for (int32_t lag = 0; lag < job->length; lag++)
        if (cs_power(series[lag]) > loudest)
            loudest = cs_power(series[peak = lag]);
    const double before = cs_power(series[(peak + job->length - 1) % job->length]);
    const double after = cs_power(series[(peak + 1) % job->length]);
    const double lag = peak + (after - before) / (2 * (2 * loudest - before - after) + 1e-30);
    const double complex step = cexp(2 * CS_PI * I * lag / job->length);
    double complex sum = 0;
    for (int32_t k = job->bins - 1; k >= 0; k--)
        sum = sum * step + (product[k].re + I * product[k].im);
    job->fits[index].match = fmin(fmax(cabs(sum), sqrt((double)loudest)), 1);
    return CS_OK;
}

cs_status cs_match_exactly(cs_pool *pool, const cs_match_noise *noise, cs_waveforms bank,
                           cs_waveforms signals, cs_fit *fits) {
    cs_device *device = pool->device;
    const int32_t bins = noise->spectrum.nyquist_bin;
    matching job = {.noise = noise, .bank = bank.items, .bins = bins, .length = 2};
    while (job.length < 4 * bins)
        job.length *= 2;
    const int64_t size = (int64_t)BATCH * job.length;
    cs_complex *held;
    CS_TRY(CS_HOST_ARRAY(pool, job.at, bins));
    CS_TRY(CS_HOST_ARRAY(pool, job.values, (int64_t)2 * device->threads * bins));
    CS_TRY(CS_HOST_ARRAY(pool, job.products, size));
    CS_TRY(CS_HOST_ARRAY(pool, job.series, size));
    CS_TRY(CS_DEVICE_ARRAY(pool, held, size));
    for (int32_t k = 0; k < bins; k++)
        job.at[k] = cs_make_frequency((k + 0.5) * noise->spectrum.delta_f, 0);
    for (int32_t first = 0; first < signals.count; first += BATCH) {
        const int32_t count = CS_MIN(signals.count - first, BATCH);
        const size_t bytes = (size_t)count * job.length * sizeof *held;
        job.signals = signals.items + first;
        job.fits = fits + first;
        CS_TRY(cs_for_each(count, device->threads, multiply, &job));
        CS_TRY(cs_upload(device, held, job.products, bytes));
        CS_TRY(cs_fft(device, CS_FFT_INVERSE, job.length, count, held, held));
        CS_TRY(cs_download(device, job.series, held, bytes));
        CS_TRY(cs_for_each(count, device->threads, take_peak, &job));
    }
    return CS_OK;
}
