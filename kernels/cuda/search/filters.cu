#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/ratio.h"

namespace {

__device__ cs_complex ratio_of(const cs_template_table &table, const cs_filter_design &design,
                               int32_t member, int32_t step) {
    const cs_table_entry entry = table.entries[member];
    const cs_wave own = cs_wave_of(&table, member), root = cs_wave_of(&table, entry.root);
    const int32_t anchor = cs_ratio_anchor(&design, entry.band, step);
    const cs_placed_piece above = cs_piece_at(&own, anchor), below = cs_piece_at(&root, anchor);
    return cs_ratio_value(cs_ratio_at(&design, &entry, &above, &below, step));
}

/* In each of these kernels, a block of threads takes one member. */
__device__ cs_complex *own_filter(const cs_filter_design &design) {
    return design.filters + (int64_t)blockIdx.x * (design.block_length / 2);
}

__global__ void take_ratios(cs_template_table table, cs_filter_design design) {
    const cs_ratio_band band = cs_ratio_band_of(&table, &design, blockIdx.x);
    for (int32_t i = threadIdx.x; i < design.block_length / 2; i += blockDim.x) {
        const int32_t step = design.first_step + i;
        own_filter(design)[i] = cs_scale(ratio_of(table, design, blockIdx.x, step),
                                         cs_ratio_taper(&design, band, step));
    }
}

__global__ void cut_short(cs_filter_design design) {
    cs_complex *taps = own_filter(design);
    for (int32_t tap = threadIdx.x; tap < design.block_length / 2; tap += blockDim.x)
        taps[tap] = cs_scale(taps[tap], cs_ratio_window(&design, tap));
}

__global__ void measure_errors(cs_template_table table, cs_filter_design design) {
    const cs_ratio_band band = cs_ratio_band_of(&table, &design, blockIdx.x);
    const int32_t band_steps = design.block_length / 2 / CS_ERROR_BANDS;
    float sum = 0;
    for (int32_t i = threadIdx.x * band_steps, done = 0; done < band_steps; i++, done++) {
        const int32_t step = design.first_step + i;
        sum += cs_ratio_error(&design, band, step, own_filter(design)[i],
                              ratio_of(table, design, blockIdx.x, step));
    }
    design.errors[cs_thread_index()] = sum;
}

/* In batches of powers of two: each size costs cuFFT a plan, and each slice has its own. */
cs_status transform(cs_device *device, cs_fft_kind kind, const cs_filter_design *design,
                    int32_t members) {
    const int64_t steps = design->block_length / 2;
    for (int32_t left = members; left > 0; left &= left - 1) {
        cs_complex *rows = design->filters + (left & (left - 1)) * steps;
        CS_TRY(cs_fft(device, kind, steps, left & -left, rows, rows));
    }
    return CS_OK;
}

} // namespace

cs_status cs_cuda_design_filters(cs_device *device, const cs_template_table *table,
                                 const cs_filter_design *design) {
    const int32_t members = table->member_count;
    CS_TRY(cs_launch(device, take_ratios, members, CS_SEARCH_THREADS, 0, *table, *design));
    CS_TRY(transform(device, CS_FFT_INVERSE, design, members));
    CS_TRY(cs_launch(device, cut_short, members, CS_SEARCH_THREADS, 0, *design));
    CS_TRY(transform(device, CS_FFT_FORWARD, design, members));
    return cs_launch(device, measure_errors, members, (int)CS_ERROR_BANDS, 0, *table, *design);
}
