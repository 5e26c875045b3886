/* The screen's inputs: its tables, and spectra in half precision in the tensor cores' order.
 *
 * Half precision has a narrow range, so each bin of the templates is divided by a power of two just
 * above its largest value, and the same bin of the data is multiplied by it. Since templates are
 * normalised, both then lie near 1 whatever the data's units and the noise's colour. Data too loud
 * for the range turn infinite, and pass. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/cuda/filter/screen_transform.cuh"

namespace {

constexpr int TEMPLATES_A_BLOCK = 16; /* of find_bin_scales */

__device__ cs_complex turn(float turns) {
    cs_complex z;
    sincospif(2 * turns, &z.im, &z.re);
    return z;
}

/* A block of CS_FOLD_QUADS threads packs a fold from value_of(bin), a quad each. The bins are read
 * in order, and shuffled in shared memory. */
template <typename Value> __device__ cs_quad make_quad(Value value_of, cs_complex factor = {1, 0}) {
    __shared__ cs_complex values[CS_FOLD_BINS];
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (const int bin = threadIdx.x + i * CS_FOLD_QUADS; bin < CS_FOLD_BINS)
            values[bin] = value_of(bin);
    __syncthreads();
    const auto element = [&](int index) {
        const int bin = cs_quad_bin(threadIdx.x / CS_WARP, threadIdx.x % CS_WARP, index);
        return bin < 0 ? cs_complex{0, 0} : cs_multiply(values[bin], factor);
    };
    cs_quad quad;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const cs_complex low = element(2 * i), high = element(2 * i + 1);
        quad.re.part[i] = __floats2half2_rn(low.re, high.re);
        quad.im.part[i] = __floats2half2_rn(low.im, high.im);
    }
    return quad;
}

template <typename Entry> __device__ cs_mma_matrix make_matrix(int lane, Entry entry) {
    cs_mma_matrix matrix;
    for (int i = 0; i < 4; i++) {
        const int row = lane / 4 + 8 * (i % 2), column = 2 * (lane % 4) + 8 * (i / 2);
        matrix.part[i] = __floats2half2_rn(entry(row, column), entry(row, column + 1));
    }
    return matrix;
}

__global__ void fill_matrices(cs_screen_tables *tables) {
    const int lane = threadIdx.x;
    cs_screen_constants &matrices = tables->constants[lane];
    const auto first = [](int j1, int k1) { return turn(j1 * k1 % 31 / 31.0F); };
    matrices.first_cosines = make_matrix(lane, [&](int j1, int k1) { return first(j1, k1).re; });
    matrices.first_sines = make_matrix(lane, [&](int j1, int k1) { return first(j1, k1).im; });
    for (int i = 0; i < 2; i++) {
        const float j2 = lane / 4 + 0.5F, k2 = 2 * (lane % 4) + 8 * i;
        const cs_complex low = turn(j2 * k2 / 16), high = turn(j2 * (k2 + 1) / 16);
        matrices.second_cosines.part[i] = __floats2half2_rn(low.re, high.re);
        matrices.second_sines.part[i] = __floats2half2_rn(low.im, high.im);
        matrices.second_minus_sines.part[i] = __floats2half2_rn(-low.im, -high.im);
    }
}

/* A block a phase, fold and stage. */
__global__ void fill_shifts(cs_filter_shape shape, const __grid_constant__ cs_cascade cascade,
                            cs_screen_tables *tables) {
    const int phase = blockIdx.x, fold = blockIdx.y, stage = blockIdx.z;
    const float samples = __brev(phase) * 0x1p-32F;
    tables->shifts[stage][phase][fold * CS_FOLD_QUADS + threadIdx.x] = make_quad([&](int bin) {
        const int k = fold * CS_FOLD_BINS + bin;
        return cs_scale(turn(-samples * k / CS_FOLD_BINS),
                        cs_stage_weight(shape, &cascade, stage, k));
    });
}

/* A sample's phases lie up to a step after it, and the window reaches a step further. */
__device__ float penalty_of(const cs_peak_job &job, int length, int sample) {
    const int first = job.lag_begin * CS_FOLD_BINS / length - 1;
    const int last = (job.lag_end - 1) * CS_FOLD_BINS / length + 1;
    constexpr float LOUD = CS_SCREEN_SCALE * CS_SCREEN_OUTSIDE_SNR;
    return (sample - first + CS_FOLD_BINS) % CS_FOLD_BINS <= last - first ? 0 : -LOUD * LOUD;
}

/* A block of CS_FOLD_QUADS threads calls this. */
__device__ void fill_penalties(const cs_peak_job &job, int length, cs_screen_tables *tables) {
    const int minus_j1 = threadIdx.x / CS_WARP / 2, minus_j2 = threadIdx.x / CS_WARP % 2;
    const auto penalty = [&](int element) {
        return penalty_of(job, length, cs_result_sample(minus_j1, minus_j2, cs_lane(), element));
    };
    for (int i = 0; i < 2; i++)
        tables->constants[cs_lane()].penalties[minus_j1][minus_j2].part[i] =
            __floats2half2_rn(penalty(2 * i), penalty(2 * i + 1));
}

/* Where a packed row's bins lie in a spectrum. */
struct band {
    int first_bin, row_bins;

    __device__ const cs_complex *fold_of(const cs_complex *spectra, int row) const {
        return spectra + (size_t)row * row_bins + first_bin + blockIdx.y * CS_FOLD_BINS;
    }
};

/* The scales start as 0, and stay so where every template is 0. */
__global__ void find_bin_scales(cs_filter_templates templates, band bins, float *scales) {
    const int first = blockIdx.x * TEMPLATES_A_BLOCK;
    float largest = 0;
    for (int templ = first; templ < min(first + TEMPLATES_A_BLOCK, templates.count); templ++) {
        const cs_complex value = cs_scale(bins.fold_of(templates.spectra, templ)[threadIdx.x],
                                          cs_gain(&templates, 0, templ));
        largest = fmaxf(largest, fmaxf(fabsf(value.re), fabsf(value.im)));
    }
    constexpr unsigned MANTISSA = 0x7fffff;
    atomicMax(reinterpret_cast<unsigned *>(scales) + blockIdx.y * CS_FOLD_BINS + threadIdx.x,
              (__float_as_uint(largest) + MANTISSA) & ~MANTISSA);
}

/* The packing kernels have a block a row and fold. */
__device__ size_t packed_index() {
    return (size_t)blockIdx.x * CS_ROW_QUADS + blockIdx.y * CS_FOLD_QUADS + threadIdx.x;
}

/* Also undoes the half in j2. */
__global__ void pack_templates(cs_filter_templates templates, band bins, const float *scales,
                               cs_quad *packed) {
    const cs_complex *spectrum = bins.fold_of(templates.spectra, blockIdx.x);
    const float gain = cs_gain(&templates, 0, blockIdx.x);
    const auto balanced = [&](int bin) {
        const float scale = scales[blockIdx.y * CS_FOLD_BINS + bin];
        return cs_scale(cs_scale(spectrum[bin], gain), scale > 0 ? 1 / scale : 0);
    };
    const int k2 = cs_quad_k2(threadIdx.x / CS_WARP, threadIdx.x % CS_WARP);
    packed[packed_index()] = make_quad(balanced, turn(0.5F * k2 / 16));
}

/* Also sets the lag window and clears the count of survivors, for the screen that follows. */
__global__ void pack_data(cs_peak_job job, const __grid_constant__ cs_tiling tiling,
                          cs_filter_templates templates, band bins, const float *scales,
                          cs_quad *packed, int length, cs_screen_tables *tables, int32_t *count) {
    cs_let_next_start();
    const int row = tiling.job_row(blockIdx.x);
    const cs_complex *spectrum = bins.fold_of(job.data, row);
    const float factor =
        CS_SCREEN_SCALE * cs_packed_row_factor(&templates, cs_row_noise(&job, row));
    packed[packed_index()] = make_quad([&](int bin) {
        return cs_scale(spectrum[bin], factor * scales[blockIdx.y * CS_FOLD_BINS + bin]);
    });
    if (blockIdx.x == 0 && blockIdx.y == 0)
        fill_penalties(job, length, tables);
    if (count && packed_index() == 0)
        *count = 0;
}

cs_status make_tables(cs_filter_kernel *kernel) {
    cs_screen_state &screen = kernel->screen;

    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, screen.bin_scales, CS_MAX_FOLDS * CS_FOLD_BINS));
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, screen.tables, 1));
    return cs_launch(kernel->device, fill_matrices, 1, CS_WARP, 0, screen.tables);
}

band band_of(const cs_filter_kernel *kernel) {
    return {kernel->screen.cascade.first_bin, kernel->shape.bins};
}

} // namespace

cs_status cs_screen_load(cs_filter_kernel *kernel) {
    cs_screen_state &screen = kernel->screen;
    cs_device *device = kernel->device;
    const int count = kernel->templates.count;
    if (!screen.tables)
        CS_TRY(make_tables(kernel));
    screen.folds = 0;
    for (int stage = 0; stage < screen.cascade.stage_count; stage++)
        screen.folds = CS_MAX(screen.folds, screen.cascade.stages[stage].bins / CS_FOLD_BINS);
    CS_TRY(cs_launch(device, fill_shifts,
                     dim3(CS_MAX_PHASES, screen.folds, screen.cascade.stage_count), CS_FOLD_QUADS,
                     0, kernel->shape, screen.cascade, screen.tables));
    CS_TRY(cs_reserve(kernel, screen.templates, (size_t)count * CS_ROW_QUADS));
    CS_TRY(cs_clear(device, screen.bin_scales, sizeof(float) * screen.folds * CS_FOLD_BINS));
    CS_TRY(cs_launch(device, find_bin_scales,
                     dim3(cs_divide_up(count, TEMPLATES_A_BLOCK), screen.folds), CS_FOLD_BINS, 0,
                     kernel->templates, band_of(kernel), screen.bin_scales));
    return cs_launch(device, pack_templates, dim3(count, screen.folds), CS_FOLD_QUADS, 0,
                     kernel->templates, band_of(kernel), screen.bin_scales, screen.templates);
}

cs_status cs_screen_pack_data(cs_filter_kernel *kernel, const cs_peak_job &job,
                              const cs_tiling &tiling, int32_t *count_to_clear) {
    cs_screen_state &screen = kernel->screen;
    const int rows = tiling.end().row;
    CS_TRY(cs_reserve(kernel, screen.data, (size_t)rows * CS_ROW_QUADS));
    return cs_launch(kernel->device, pack_data, dim3(rows, screen.folds), CS_FOLD_QUADS, 0, job,
                     tiling, kernel->templates, band_of(kernel), screen.bin_scales, screen.data,
                     kernel->shape.length, screen.tables, count_to_clear);
}
