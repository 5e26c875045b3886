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
    const cs_ratio_band band = cs_ratio_band_of(&design, table.entries[blockIdx.x].band);
    for (int32_t step = threadIdx.x; step < design.block_length / 2; step += blockDim.x)
        own_filter(design)[step] = cs_scale(ratio_of(table, design, blockIdx.x, step),
                                            cs_ratio_taper(&design, band, step));
}

__global__ void cut_short(cs_filter_design design) {
    cs_complex *taps = own_filter(design);
    for (int32_t tap = threadIdx.x; tap < design.block_length / 2; tap += blockDim.x)
        taps[tap] = cs_scale(taps[tap], cs_ratio_window(&design, tap));
}

__global__ void measure_errors(cs_template_table table, cs_filter_design design) {
    const cs_band bins = table.entries[blockIdx.x].band;
    const cs_ratio_band band = cs_ratio_band_of(&design, bins);
    const int32_t band_steps = design.block_length / 2 / CS_ERROR_BANDS;
    float sum = 0;
    for (int32_t i = 0, step = threadIdx.x * band_steps; i < band_steps; i++, step++)
        sum += cs_ratio_error(&design, bins, band, step, own_filter(design)[step],
                              ratio_of(table, design, blockIdx.x, step));
    design.errors[cs_thread_index()] = sum;
}

} // namespace

cs_status cs_cuda_design_filters(cs_device *device, const cs_template_table *table,
                                 const cs_filter_design *design) {
    const int32_t members = table->member_count, steps = design->block_length / 2;
    CS_TRY(cs_launch(device, take_ratios, members, CS_SEARCH_THREADS, 0, *table, *design));
    CS_TRY(cs_fft(device, CS_FFT_INVERSE, steps, members, design->filters, design->filters));
    CS_TRY(cs_launch(device, cut_short, members, CS_SEARCH_THREADS, 0, *design));
    CS_TRY(cs_fft(device, CS_FFT_FORWARD, steps, members, design->filters, design->filters));
    return cs_launch(device, measure_errors, members, (int)CS_ERROR_BANDS, 0, *table, *design);
}
