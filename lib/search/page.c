#include "lib/search/page.h"

#include <stdlib.h>

#include "kernels/shared/cell.h"
#include "kernels/shared/cluster.h"
#include "lib/bank/geometry.h"
#include "lib/bank/root.h"

int32_t cs_page_capacity(const cs_search_settings *settings) {
    return CS_MIN(CS_MAX((1 << 24) / settings->segment_samples, 1), 1 << CS_SEGMENT_BITS);
}

/* Blocks reach past the analysed span by the largest shift that a member can have. */
static int32_t blocks_for(cs_block_geometry blocks, int32_t span) {
    return (int32_t)cs_divide_up(span + 1 + 2 * blocks.largest_shift, blocks.stride);
}

int32_t cs_blocks_per_segment(const cs_search_settings *settings) {
    return blocks_for(cs_block_geometry_of(settings), settings->segment_samples);
}

float cs_root_scale(const cs_search_settings *settings) {
    return 4 * cs_search_spectrum(settings).delta_f * 2 / cs_block_geometry_of(settings).length;
}

static cs_status load_layout(cs_psd_span *span, const cs_search_settings *settings, cs_pool *host) {
    const cs_block_geometry blocks = cs_block_geometry_of(settings);
    const int32_t count = span->data.count;
    int32_t *begins = NULL, *lengths = NULL;
    cs_row_source *sources = NULL;
    CS_TRY(CS_HOST_ARRAY(host, begins, count));
    CS_TRY(CS_HOST_ARRAY(host, lengths, count));
    CS_TRY(CS_HOST_ARRAY(host, sources, count * (cs_blocks_per_segment(settings) + 1)));
    span->block_count = 0;
    span->analysed_samples = 0;
    for (int32_t s = 0; s < count; s++) {
        begins[s] = span->segments[s].analyse_begin;
        lengths[s] = span->segments[s].analyse_end - begins[s];
        span->analysed_samples += lengths[s];
        const int32_t first = (begins[s] & ~1) - blocks.largest_shift - blocks.half_width;
        for (int32_t b = 0; b < blocks_for(blocks, lengths[s]); b++)
            sources[span->block_count++] = (cs_row_source){s, first + b * blocks.stride};
    }
    for (int32_t s = 0; s < count; s++)
        sources[span->block_count + s] = (cs_row_source){s, 0};
    CS_TRY(CS_UPLOAD_ARRAY(&span->pool, span->data.analyse_begin, begins, count));
    CS_TRY(CS_UPLOAD_ARRAY(&span->pool, span->data.analyse_span, lengths, count));
    return CS_UPLOAD_ARRAY(&span->pool, span->sources, sources, span->block_count + count);
}

static cs_status load_cell_weights(cs_psd_span *span, const float *inverse_psd, cs_pool *host) {
    const cs_cell_range cells = cs_whole_cells(span->data.first_bin, span->data.samples / 2);
    float *weights = NULL;
    CS_TRY(CS_HOST_ARRAY(host, weights, 3 * cells.end));
    for (int32_t cell = cells.begin; cell < cells.end; cell++) {
        const int32_t width = 1 << cs_cell_width_bits(cell);
        const float *bins = inverse_psd + cs_cell_start(cell);
        double sums[3] = {0};
        for (int32_t m = 0; m < width; m++) {
            const double x = cs_cell_x(m, width);
            sums[0] += bins[m];
            sums[1] += bins[m] * x;
            sums[2] += bins[m] * x * x;
        }
        for (int q = 0; q < 3; q++)
            weights[3 * cell + q] = sums[q];
    }
    return CS_UPLOAD_ARRAY(&span->pool, span->data.cell_weights, weights, 3 * cells.end);
}

/* Cutting a block leaks power from every band into every bin, even below the cutoff and in the
 * notch of a line. The engine divides the data by its noise, so it has to know. */
static void raise_to_leakage(const float band_noise[CS_ERROR_BANDS], int32_t steps, float *noise) {
    const int32_t band_steps = steps / CS_ERROR_BANDS;
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++) {
        float leakage = 0;
        for (int32_t source = 0; source < CS_ERROR_BANDS; source++) {
            const int32_t apart = abs(source - band),
                          distance = CS_MIN(apart, CS_ERROR_BANDS - apart);
            leakage += band_noise[source] / (float)(distance * distance + 1);
        }
        leakage /= 2 * CS_PI * CS_PI * band_steps;
        for (int32_t step = band * band_steps; step < (band + 1) * band_steps; step++)
            noise[step] = CS_MAX(noise[step], leakage);
    }
}

/* With cs_root_scale, the noise power in a block's bin is that bin's share of the root's sigmasq.
 */
static cs_status load_block_noise(cs_psd_span *span, const cs_search_settings *settings,
                                  const float *inverse_psd, cs_pool *host) {
    const int32_t steps = cs_block_geometry_of(settings).length / 2, bins = span->data.samples / 2;
    const double bins_per_step = (double)bins / steps, delta_f = span->data.delta_f;
    float *noise = NULL, band_noise[CS_ERROR_BANDS] = {0}, band_steps[CS_ERROR_BANDS] = {0};
    CS_TRY(CS_HOST_ARRAY(host, noise, steps));
    for (int32_t step = 1; step < steps; step++) {
        const int32_t begin = (step - 0.5) * bins_per_step, end = (step + 0.5) * bins_per_step;
        double sum = 0;
        for (int32_t k = begin; k < end; k++)
            sum += inverse_psd[k];
        const double amplitude = cs_root_amplitude(step * bins_per_step * delta_f);
        noise[step] =
            4 * delta_f * amplitude * amplitude * sum * bins_per_step / CS_MAX(end - begin, 1);
        band_noise[step / (steps / CS_ERROR_BANDS)] += noise[step];
        band_steps[step / (steps / CS_ERROR_BANDS)] += noise[step] > 0;
    }
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++)
        band_noise[band] /= CS_MAX(band_steps[band], 1);
    raise_to_leakage(band_noise, steps, noise);
    CS_TRY(CS_UPLOAD_ARRAY(&span->pool, span->noise_power, noise, steps));
    return CS_UPLOAD_ARRAY(&span->pool, span->band_noise, band_noise, CS_ERROR_BANDS);
}

/* In single precision and in order, as PyCBC sums it. */
static cs_status load_shared_power(cs_page *page, cs_psd_span *span, const float *inverse_psd,
                                   cs_pool *host) {
    const int32_t bins = span->data.samples / 2;
    const double delta_f = span->data.delta_f;
    if (!page->inspiral_power) {
        CS_TRY(CS_HOST_ARRAY(&page->pool, page->inspiral_power, bins));
        for (int32_t k = 0; k < bins; k++)
            page->inspiral_power[k] =
                1 / ((k + 1) * delta_f * (k + 1) * delta_f * cbrt((k + 1) * delta_f));
    }
    float *sums = NULL, running = 0;
    CS_TRY(CS_HOST_ARRAY(host, sums, bins));
    for (int64_t k = page->lowest_bin; k < bins; k++) {
        running += page->inspiral_power[k] * inverse_psd[k];
        sums[k] = running / (CS_SPA_GAIN * CS_SPA_GAIN);
    }
    return CS_UPLOAD_ARRAY(&span->pool, span->data.shared_power, sums, bins);
}

static cs_status load_span(cs_page *page, cs_psd_span *span, const cs_search_settings *settings,
                           const cs_chunk *chunk, cs_pool *host) {
    const int64_t bins = settings->segment_samples / 2 + 1;
    const float *inverse_psd = chunk->inverse_psds + span->segments[0].psd * bins;
    span->data.samples = settings->segment_samples;
    span->data.first_bin = cs_first_bin(settings);
    span->data.delta_f = cs_search_spectrum(settings).delta_f;
    CS_TRY(CS_UPLOAD_ARRAY(&span->pool, span->data.inverse_psd, inverse_psd, bins));
    CS_TRY(load_layout(span, settings, host));
    CS_TRY(load_shared_power(page, span, inverse_psd, host));
    CS_TRY(load_cell_weights(span, inverse_psd, host));
    return load_block_noise(span, settings, inverse_psd, host);
}

static cs_status open_span(cs_page *page, cs_psd_span **span) {
    if (page->span_count == page->spans_made) {
        CS_TRY(CS_GROW_HOST_ARRAY(&page->pool, page->spans, page->spans_made + 1));
        page->spans[page->spans_made++] = (cs_psd_span){.pool = {.device = page->pool.device}};
    }
    *span = &page->spans[page->span_count++];
    return CS_OK;
}

cs_status cs_page_load(cs_page *page, const cs_search_settings *settings, const cs_chunk *chunk,
                       int32_t first_segment, cs_complex *scratch) {
    cs_device *device = page->pool.device;
    const int32_t count = CS_MIN(cs_page_capacity(settings), chunk->segment_count - first_segment);
    const int64_t bins = settings->segment_samples / 2 + 1;
    const int64_t moments = (int64_t)settings->segment_samples * CS_MOMENTS;
    const cs_segment *segments = chunk->segments + first_segment;
    CS_TRY(CS_UPLOAD_ARRAY(&page->pool, page->spectra, chunk->spectra + first_segment * bins,
                           count * bins));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&page->pool, page->moments, count * moments));
    page->span_count = 0;
    for (int32_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && segments[end].psd == segments[begin].psd)
            end++;
        cs_psd_span *span = NULL;
        CS_TRY(open_span(page, &span));
        span->segments = segments + begin;
        span->data.count = end - begin;
        span->data.spectra = page->spectra + begin * bins;
        span->data.moments = page->moments + begin * moments;
        cs_pool host = {0};
        const cs_status status = load_span(page, span, settings, chunk, &host);
        cs_pool_release(&host);
        CS_TRY(status);
        for (int32_t s = begin; s < end; s++)
            CS_TRY(device->search->take_moments(device, &span->data, page->spectra + s * bins,
                                                page->moments + s * moments, scratch));
    }
    return CS_OK;
}

void cs_page_release(cs_page *page) {
    for (int32_t i = 0; i < page->spans_made; i++)
        cs_pool_release(&page->spans[i].pool);
    cs_pool_release(&page->pool);
}
