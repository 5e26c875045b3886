#include "lib/coinc/close_up.h"

#include <math.h>

#include "lib/filter/snr_series.h"
#include "lib/waveform/evaluate.h"

enum { AMPLE_RATE = 2048, CUT_SECONDS = 8 };
enum { PSD_SECONDS = 2, END_PAD = 2, LEAST_SEGMENT = 16, LEAST_CHUNK = 256 };
static const double HIGHEST_FREQUENCY = 512;

typedef struct {
    cs_pool pool;
    const cs_template *templ;
    int32_t rate, cut_samples;
    int64_t samples;
    cs_spectrum_shape shape;
    const cs_complex *spectrum;
    const float *inverse_psd;
    int64_t event; /* the segment's sample nearest to it */
    cs_complex *series;
} view;

cs_condition_settings cs_close_up_conditioning(const cs_template *templ, int32_t input_rate) {
    int32_t rate = input_rate;
    while (rate / 2 >= AMPLE_RATE && rate % 8 == 0)
        rate /= 2;
    const int start_pad = (int)ceil(templ->duration) + PSD_SECONDS;
    int segment = LEAST_SEGMENT;
    while (segment < 3 * (start_pad + END_PAD) / 2)
        segment *= 2;
    return (cs_condition_settings){.sample_rate = rate,
                                   .low_frequency_cutoff = templ->f_lower,
                                   .strain_high_pass = fmin(15, 0.75 * templ->f_lower),
                                   .pad_data = 2,
                                   .taper_data = 1,
                                   .segment_length = segment,
                                   .segment_start_pad = start_pad,
                                   .segment_end_pad = END_PAD,
                                   .allow_zero_padding = true,
                                   .chunk_length = CS_MAX(LEAST_CHUNK, 2 * segment),
                                   .psd_segment_length = PSD_SECONDS,
                                   .psd_segment_stride = PSD_SECONDS / 2.0,
                                   .psd_inverse_length = PSD_SECONDS,
                                   .autogating_max_iterations = 1};
}

static cs_complex around_event(const view *v, int64_t offset) {
    return v->series[(v->event + offset + v->samples) % v->samples];
}

static cs_status trace_snr(view *v, cs_close_up *close_up) {
    double complex *h = NULL;
    CS_TRY(CS_HOST_ARRAY(&v->pool, h, v->shape.nyquist_bin + 1));
    CS_TRY(CS_HOST_ARRAY(&v->pool, v->series, v->samples));
    CS_TRY(cs_waveform_spectrum(v->templ, v->shape, h));
    const cs_snr_template filter = {h, cs_waveform_band(v->templ, v->shape), v->shape};
    CS_TRY(cs_snr_series(v->pool.device, &filter, v->spectrum, v->inverse_psd, v->series));
    for (int i = 0; i < CS_CLOSE_UP_SNR_SAMPLES; i++)
        close_up->snr[i] = sqrtf(cs_power(around_event(v, i - CS_CLOSE_UP_SNR_SAMPLES / 2)));
    return CS_OK;
}

/* The whitened spectrum of the seconds round the event, which lies in their middle. Noise has unit
 * power in each bin of the band. */
static cs_status cut_whitened(view *v, cs_complex *cut) {
    CS_TRY(CS_HOST_ARRAY(&v->pool, v->series, v->samples));
    const double unit = sqrt(2 * v->shape.delta_f / (double)v->samples / v->cut_samples);
    for (int32_t k = 0; k < v->shape.nyquist_bin; k++)
        if (v->inverse_psd[k] > 0)
            v->series[k] = cs_scale(v->spectrum[k], (float)(unit / sqrtf(v->inverse_psd[k])));
    CS_TRY(cs_fft(v->pool.device, CS_FFT_INVERSE, v->samples, 1, v->series, v->series));
    for (int i = 0; i < v->cut_samples; i++)
        cut[i] = around_event(v, i - v->cut_samples / 2);
    return cs_fft(v->pool.device, CS_FFT_FORWARD, v->cut_samples, 1, cut, cut);
}

static cs_status draw_spectrogram(view *v, cs_close_up *close_up) {
    cs_complex *cut = NULL, *band = NULL;
    CS_TRY(CS_HOST_ARRAY(&v->pool, cut, v->cut_samples));
    CS_TRY(CS_HOST_ARRAY(&v->pool, band, v->cut_samples));
    CS_TRY(cut_whitened(v, cut));
    /* A longer signal is shown for longer, and sweeps slowly enough for narrower bands. */
    const double shown = fmin(fmax(v->templ->duration, 0.4), 3),
                 quality = 5 * pow(shown / 0.4, 0.8);
    close_up->first_time = -shown;
    close_up->last_time = shown / 3;
    /* The top row's band stays clear of the Nyquist frequency. */
    close_up->highest_frequency = fmin(HIGHEST_FREQUENCY, 0.375 * v->rate);
    close_up->lowest_frequency = fmin(v->templ->f_lower, close_up->highest_frequency / 2);
    const double ratio = close_up->highest_frequency / close_up->lowest_frequency;
    const double step = (close_up->last_time - close_up->first_time) / (CS_CLOSE_UP_COLUMNS - 1);
    for (int row = 0; row < CS_CLOSE_UP_ROWS; row++) {
        const double centre =
            CUT_SECONDS * close_up->lowest_frequency * pow(ratio, row / (CS_CLOSE_UP_ROWS - 1.0));
        double noise = 0;
        for (int k = 0; k < v->cut_samples; k++) {
            const double distance = (k - centre) * quality / centre;
            const double weight = fabs(distance) < 5 ? exp(-distance * distance / 2) : 0;
            band[k] = cs_scale(cut[k], (float)weight);
            noise += weight * weight;
        }
        CS_TRY(cs_fft(v->pool.device, CS_FFT_INVERSE, v->cut_samples, 1, band, band));
        for (int column = 0; column < CS_CLOSE_UP_COLUMNS; column++) {
            const long offset = lround((close_up->first_time + column * step) * v->rate);
            close_up->energy[row][column] =
                (float)(cs_power(band[v->cut_samples / 2 + offset]) / noise);
        }
    }
    return CS_OK;
}

cs_status cs_close_up_make(cs_device *device, const cs_chunk *chunk, const cs_template *templ,
                           double time, cs_close_up *close_up) {
    const int32_t rate = chunk->sample_rate;
    const int64_t sample = llround(time * rate);
    const cs_segment *segment = chunk->segments, *end = segment + chunk->segment_count;
    while (segment < end && sample >= segment->first_sample + segment->analyse_end)
        segment++;
    if (segment == end || sample < segment->first_sample + segment->analyse_begin)
        return cs_fail(CS_BAD_INPUT, "the strain does not cover GPS %.3f", time);

    const int seconds = cs_close_up_conditioning(templ, rate).segment_length;
    const int64_t samples = (int64_t)seconds * rate, bins = samples / 2 + 1;
    view v = {.pool.device = device,
              .templ = templ,
              .rate = rate,
              .cut_samples = CUT_SECONDS * rate,
              .samples = samples,
              .shape = {1.0 / seconds, (int32_t)(samples / 2)},
              .spectrum = chunk->spectra + (segment - chunk->segments) * bins,
              .inverse_psd = chunk->inverse_psds + segment->psd * bins,
              .event = sample - segment->first_sample};
    close_up->snr_step = 1.0 / rate;
    close_up->first_snr_time = ((double)sample - CS_CLOSE_UP_SNR_SAMPLES / 2.0) / rate - time;
    cs_status status = trace_snr(&v, close_up);
    if (status == CS_OK)
        status = draw_spectrogram(&v, close_up);
    cs_pool_release(&v.pool);
    return status;
}
