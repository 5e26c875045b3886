#include <omp.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/search/steps.h"
#include "kernels/shared/ratio.h"

/* One thread's rows, each of a filter's length. */
typedef struct {
    cs_complex *ratio, *taps;
    float *errors;
} workspace;

static void take_ratio(const cs_template_table *table, const cs_filter_design *design,
                       int32_t member, cs_complex *restrict ratio) {
    const cs_table_entry entry = table->entries[member];
    const int32_t steps = design->block_length / 2;
    const cs_wave own = cs_wave_of(table, member), root = cs_wave_of(table, entry.root);
    const int32_t first = design->first_step, last = first + steps;
    for (int32_t begin = first, end = 0; begin < last; begin = end) {
        const int32_t anchor = cs_ratio_anchor(design, entry.band, begin);
        const cs_placed_piece above = cs_piece_at(&own, anchor), below = cs_piece_at(&root, anchor);
        const int32_t end_bin = CS_MIN(above.end_bin, below.end_bin);
        end = (int32_t)ceilf((float)end_bin / design->bins_per_step);
        end = end_bin >= entry.band.end_bin ? last : CS_MIN(CS_MAX(end, begin + 1), last);
        for (int32_t step = begin; step < end; step++) {
            const cs_log_ratio log_ratio = cs_ratio_at(design, &entry, &above, &below, step);
            ratio[step - first].re = log_ratio.log_amplitude;
            ratio[step - first].im = log_ratio.turns;
        }
    }
    for (int32_t step = 0; step < steps; step++)
        cs_store(&ratio[step], cs_ratio_value((cs_log_ratio){ratio[step].re, ratio[step].im}));
}

static cs_status design_one(const cs_template_table *table, cs_filter_design design, int32_t member,
                            workspace rows) {
    const int32_t steps = design.block_length / 2, band_steps = steps / CS_ERROR_BANDS;
    const cs_ratio_band band = cs_ratio_band_of(table, &design, member);
    cs_complex *filter = design.filters + (int64_t)member * steps;
    take_ratio(table, &design, member, rows.ratio);
    for (int32_t i = 0; i < steps; i++)
        cs_store(&filter[i],
                 cs_scale(rows.ratio[i], cs_ratio_taper(&design, band, design.first_step + i)));
    CS_TRY(cs_cpu_fft_row(CS_FFT_INVERSE, steps, filter, rows.taps));
    for (int32_t tap = 0; tap < steps; tap++)
        cs_store(&rows.taps[tap], cs_scale(rows.taps[tap], cs_ratio_window(&design, tap)));
    CS_TRY(cs_cpu_fft_row(CS_FFT_FORWARD, steps, rows.taps, filter));

    for (int32_t i = 0; i < steps; i++)
        rows.errors[i] =
            cs_ratio_error(&design, band, design.first_step + i, filter[i], rows.ratio[i]);
    for (int32_t b = 0; b < CS_ERROR_BANDS; b++) {
        float sum = 0;
        for (int32_t i = 0; i < band_steps; i++)
            sum += rows.errors[b * band_steps + i];
        design.errors[(int64_t)member * CS_ERROR_BANDS + b] = sum;
    }
    return CS_OK;
}

cs_status CS_STEP(design_filters)(cs_device *device, const cs_template_table *table,
                                  const cs_filter_design *design) {
    const int64_t steps = design->block_length / 2;
    cs_pool pool = {0};
    cs_complex *rows = NULL;
    CS_TRY(CS_HOST_ARRAY(&pool, rows, 3 * steps * device->threads));
    int failures = 0;
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16) reduction(+ : failures)
    for (int32_t member = 0; member < table->member_count; member++) {
        cs_complex *own = rows + 3 * steps * omp_get_thread_num();
        const workspace space = {own, own + steps, &own[2 * steps].re};
        failures += design_one(table, *design, member, space) != CS_OK;
    }
    cs_pool_release(&pool);
    return cs_cpu_fft_status(failures);
}
