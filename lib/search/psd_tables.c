#include "lib/search/psd_tables.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/shared/cell.h"
#include "lib/bank/geometry.h"
#include "lib/bank/root.h"

size_t cs_psd_table_bytes(const cs_search_settings *settings) {
    return (size_t)settings->segment_samples / 2 * (sizeof(float) + sizeof(double)) +
           (3 * CS_MOST_CELLS + cs_block_geometry_of(settings).length) * sizeof(float);
}

float cs_root_scale(const cs_search_settings *settings) {
    return 4 * cs_search_spectrum(settings).delta_f * 2 / cs_block_geometry_of(settings).length;
}

static void sum_cell_weights(const cs_segment_set *data, const float *inverse_psd, float *weights) {
    const cs_cell_range cells = cs_whole_cells(data->first_bin, data->samples / 2);
    for (int32_t cell = cells.begin; cell < cells.end; cell++) {
        const int32_t width = 1 << cs_cell_width_bits(cell);
        const float *bins = inverse_psd + cs_cell_start(cell);
        const double per_width = 1.0 / width;
        double plain = 0, linear = 0, square = 0;
#pragma omp simd reduction(+ : plain, linear, square)
        for (int32_t m = 0; m < width; m++) {
            const double x = 2 * m * per_width - 1;
            plain += bins[m];
            linear += bins[m] * x;
            square += bins[m] * x * x;
        }
        weights[3 * cell] = plain;
        weights[3 * cell + 1] = linear;
        weights[3 * cell + 2] = square;
    }
}

/* Cutting a block leaks power from every band into every bin, even below the cutoff and in the
 * notch of a line. The engine divides the data by its noise, so it has to know. */
static void raise_to_leakage(const float band_noise[CS_ERROR_BANDS], int32_t steps, float *noise) {
    const int32_t band_steps = steps / CS_ERROR_BANDS;
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++) {
        float leakage = 0;
#pragma omp simd reduction(+ : leakage)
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
static void measure_block_noise(const cs_segment_set *data, const float *inverse_psd,
                                cs_block_geometry blocks, float *noise, float *band_noise) {
    const int32_t bins = data->samples / 2, steps = blocks.length / 2;
    const int32_t band_steps = steps / CS_ERROR_BANDS;
    const double bins_per_step = (double)bins / steps, delta_f = data->delta_f;
    memset(noise, 0, steps * sizeof *noise);
    for (int32_t step = CS_MAX(blocks.first_step, 1); step < steps; step++) {
        const int32_t begin = (step - 0.5) * bins_per_step, end = (step + 0.5) * bins_per_step;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t k = begin; k < end; k++)
            sum += inverse_psd[k];
        const double amplitude = cs_root_amplitude(step * bins_per_step * delta_f);
        noise[step - blocks.first_step] =
            4 * delta_f * amplitude * amplitude * sum * bins_per_step / CS_MAX(end - begin, 1);
    }
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++) {
        float sum = 0, noisy = 0;
        for (int32_t step = band * band_steps; step < (band + 1) * band_steps; step++) {
            sum += noise[step];
            noisy += noise[step] > 0;
        }
        band_noise[band] = sum / CS_MAX(noisy, 1);
    }
    raise_to_leakage(band_noise, steps, noise);
}

static void sum_inspiral(const double *power, const float *inverse_psd, int32_t lowest_bin,
                         int32_t bins, double *sums) {
    double running = 0;
    for (int32_t k = lowest_bin; k < bins; k++)
        sums[k] = running += power[k] * inverse_psd[k];
}

/* In single precision, as PyCBC sums it, and without the gain that the templates then have. */
static void sum_rounded_inspiral(const double *power, const float *inverse_psd, int32_t lowest_bin,
                                 int32_t bins, double *sums) {
    float running = 0;
    for (int32_t k = lowest_bin; k < bins; k++) {
        running += (float)power[k] * inverse_psd[k];
        sums[k] = running / (CS_SPA_GAIN * CS_SPA_GAIN);
    }
}

static cs_status tabulate_inspiral(cs_psd_tables *tables, int32_t bins, double delta_f) {
    CS_TRY(CS_HOST_ARRAY(&tables->pool, tables->inspiral_power, bins));
#pragma omp parallel for num_threads(tables->pool.device->threads)
    for (int32_t k = 0; k < bins; k++) {
        const double hertz = (k + 1) * delta_f;
        tables->inspiral_power[k] = 1 / (hertz * hertz * cbrt(hertz));
    }
    return CS_OK;
}

cs_status cs_psd_tables_load(cs_psd_tables *tables, const cs_search_settings *settings,
                             const float *inverse_psds, int32_t lowest_bin, cs_segment_set *data) {
    cs_pool *pool = &tables->pool;
    const int32_t steps = cs_block_geometry_of(settings).length / 2;
    const int64_t count = data->psd_count, bins = data->samples / 2 + 1;
    const int64_t weights = 3 * (data->cell_count = cs_cell_of(data->samples / 2) + 1);
    if (!tables->inspiral_power)
        CS_TRY(tabulate_inspiral(tables, bins, data->delta_f));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, tables->sums, count * bins));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, tables->cells, count * weights));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, tables->steps, count * steps));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, tables->bands, count * CS_ERROR_BANDS));
#pragma omp parallel for num_threads(pool->device->threads) schedule(dynamic)
    for (int64_t task = 0; task < 3 * count; task++) {
        const int64_t psd = task % count;
        const float *inverse = inverse_psds + psd * bins;
        if (task < count)
            (data->pycbc_rounding ? sum_rounded_inspiral : sum_inspiral)(
                tables->inspiral_power, inverse, lowest_bin, bins, tables->sums + psd * bins);
        else if (task < 2 * count)
            sum_cell_weights(data, inverse, tables->cells + psd * weights);
        else
            measure_block_noise(data, inverse, cs_block_geometry_of(settings),
                                tables->steps + psd * steps, tables->bands + psd * CS_ERROR_BANDS);
    }
    CS_TRY(CS_UPLOAD_ARRAY(pool, data->inverse_psds, inverse_psds, count * bins));
    CS_TRY(CS_UPLOAD_ARRAY(pool, data->inspiral_sums, tables->sums, count * bins));
    CS_TRY(CS_UPLOAD_ARRAY(pool, data->cell_weights, tables->cells, count * weights));
    CS_TRY(CS_UPLOAD_ARRAY(pool, tables->block_noise, tables->steps, count * steps));
    return CS_UPLOAD_ARRAY(pool, tables->band_noise, tables->bands, count * CS_ERROR_BANDS);
}
