/* Independent blocks, drawn in the frequency domain, overlap by half under a window whose squares
 * sum to one. That smears the PSD by about one bin of a block. */
#include "lib/simulate/noise.h"

#include <omp.h>
#include <string.h>

#include "kernels/cpu/fft.h"

enum { BLOCK_SECONDS = 32 };

cs_status cs_noise_make(cs_pool *pool, const cs_noise_curve *curve, double low_frequency,
                        int32_t sample_rate, uint64_t seed, cs_noise *noise) {
    const int64_t length = (int64_t)BLOCK_SECONDS * sample_rate, bins = length / 2;
    *noise = (cs_noise){.sample_rate = sample_rate, .seed = seed};
    CS_TRY(CS_HOST_ARRAY(pool, noise->deviations, bins + 1));
    CS_TRY(CS_HOST_ARRAY(pool, noise->window, length));
    CS_TRY(cs_noise_curve_sample(curve, low_frequency, 1.0 / BLOCK_SECONDS, bins + 1,
                                 noise->deviations));
    noise->deviations[0] = noise->deviations[bins] = 0;
    bool has_power = false;
    for (int64_t k = 1; k < bins; k++) {
        noise->deviations[k] = sqrt(noise->deviations[k] / (4 * BLOCK_SECONDS));
        has_power |= noise->deviations[k] > 0;
    }
    if (!has_power)
        return cs_fail(CS_BAD_INPUT, "%s has no power between %g and %g Hz", curve->name,
                       low_frequency, sample_rate / 2.0);
    /* Vorbis's window, whose side lobes fall fast enough for a steep seismic wall. */
    for (int64_t i = 0; i < length; i++)
        noise->window[i] = sin(CS_PI / 2 * pow(sin(CS_PI * (i + 0.5) / length), 2));
    return CS_OK;
}

typedef struct {
    const cs_noise *noise;
    const cs_detector *detector;
    int64_t first_sample, count;
    double *strain;
} span;

/* Block b is centred on sample b x hop. */
static cs_status add_block(const span *out, int64_t block, double *spectrum, double *samples) {
    const cs_noise *noise = out->noise;
    const int64_t length = (int64_t)BLOCK_SECONDS * noise->sample_rate, hop = length / 2;
    cs_random random = cs_simulation_stream(noise->seed, out->detector, 'n', block);
    for (int64_t k = 0; k <= hop; k++) {
        cs_random_normals(&random, &spectrum[2 * k]);
        spectrum[2 * k] *= noise->deviations[k];
        spectrum[2 * k + 1] *= noise->deviations[k];
    }
    CS_TRY(cs_cpu_fft_row(CS_FFT_DOUBLE_REAL_INVERSE, length, spectrum, samples));
    const int64_t offset = (block - 1) * hop - out->first_sample;
    for (int64_t i = CS_MAX(0, -offset); i < CS_MIN(length, out->count - offset); i++)
        out->strain[offset + i] += noise->window[i] * samples[i];
    return CS_OK;
}

static cs_status add_blocks(cs_pool *pool, const span *out, int threads) {
    const int64_t length = (int64_t)BLOCK_SECONDS * out->noise->sample_rate, hop = length / 2;
    const int64_t first = out->first_sample / hop;
    const int64_t last = (out->first_sample + out->count - 1) / hop + 1;
    const int64_t row = 2 * length + 8;
    double *work = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, work, threads * row));
    int failures = 0;
    /* Blocks of one parity do not overlap. Even ones go first, so that sums round the same way. */
    for (int parity = 0; parity < 2; parity++) {
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : failures)
        for (int64_t block = first + (first + parity) % 2; block <= last; block += 2) {
            double *samples = work + omp_get_thread_num() * row;
            failures += add_block(out, block, samples + length, samples) != CS_OK;
        }
    }
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan the noise's transform") : CS_OK;
}

cs_status cs_noise_fill(const cs_noise *noise, const cs_detector *detector, int64_t start,
                        int64_t count, int threads, double *strain) {
    memset(strain, 0, count * sizeof *strain);
    const span out = {noise, detector, start * noise->sample_rate, count, strain};
    cs_pool pool = {0};
    const cs_status status = add_blocks(&pool, &out, threads);
    cs_pool_release(&pool);
    return status;
}
