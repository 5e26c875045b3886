/* The gate's inputs: its tables, and spectra in half precision in the tensor cores' order.
 *
 * Half precision has a narrow range, so each bin of the templates is divided by a power of two just
 * above its largest value, and the same bin of the data is multiplied by it. Since templates are
 * normalised, both then lie near 1 whatever the data's units and the noise's colour. Data too loud
 * for the range turn infinite, and pass. */
#include "kernels/cuda/filter/gate_transform.cuh"
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"

namespace {

constexpr int TEMPLATES_A_BLOCK = 16; /* of find_bin_scales */

__device__ cs_complex turn(float turns) {
    cs_complex z;
    sincospif(2 * turns, &z.im, &z.re);
    return z;
}

/* Thread `threadIdx.x` of CS_FOLD_QUADS makes its quad of a fold from value_of(bin). */
template <typename Value> __device__ cs_quad make_quad(Value value_of) {
    cs_quad quad;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int index = threadIdx.x / CS_WARP, lane = threadIdx.x % CS_WARP;
        const cs_complex low = value_of(cs_quad_bin(index, lane, 2 * i));
        const cs_complex high = value_of(cs_quad_bin(index, lane, 2 * i + 1));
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

__device__ cs_rotation make_rotation(float j1, float k2) {
    const cs_complex low = turn((j1 - 16) * k2 / 512), high = turn((j1 - 16) * (k2 + 1) / 512);
    return {__floats2half2_rn(-low.im / (1 + low.re), -high.im / (1 + high.re)),
            __floats2half2_rn(low.im, high.im)};
}

__global__ void fill_constants(cs_gate_tables *tables) {
    const int lane = threadIdx.x;
    cs_gate_constants &constants = tables->constants[lane];
    const auto first = [](int row, int column) {
        return turn((row + 0.5F) * (column + 0.5F) / 32);
    };
    constants.first_cosines = make_matrix(lane, [&](int i, int j) { return first(i, j).re; });
    constants.first_sines = make_matrix(lane, [&](int i, int j) { return first(i, j).im; });
#if V_REAL
    constants.second = make_matrix(lane, [](int row, int column) {
        const cs_complex z = turn((row % 8 + 0.5F) * (column - 7.5F) / 16);
        return row < 8 ? z.re : z.im;
    });
#else
    const auto second = [](int row, int column) {
        return turn((row < 8 ? 1 : -1) * (row % 8 + 0.5F) * (column - 7.5F) / 16);
    };
    constants.second = make_matrix(lane, [&](int i, int j) { return second(i, j).re; });
    constants.second_im = make_matrix(lane, [&](int i, int j) { return second(i, j).im; });
    constants.second_minus_im = make_matrix(lane, [&](int i, int j) { return -second(i, j).im; });
#endif
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < 2; i++)
            constants.twiddles[half][i] =
                make_rotation(lane / 4 + 8 * i + 0.5F, 2 * (lane % 4) + 8 * half - 7.5F);
}

/* A block a phase and fold. */
__global__ void fill_shifts(cs_gate_tables *tables) {
    const int phase = blockIdx.x, fold = blockIdx.y;
    const float samples = __brev(phase) * 0x1p-32F;
    tables->shifts[phase][fold * CS_FOLD_QUADS + threadIdx.x] = make_quad(
        [&](int bin) { return turn(-samples * (fold * CS_FOLD_BINS + bin) / CS_FOLD_BINS); });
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
                                          cs_gain(templates, templ));
        largest = fmaxf(largest, fmaxf(fabsf(value.re), fabsf(value.im)));
    }
    constexpr unsigned MANTISSA = 0x7fffff;
    atomicMax(reinterpret_cast<unsigned *>(scales) + blockIdx.y * CS_FOLD_BINS + threadIdx.x,
              (__float_as_uint(largest) + MANTISSA) & ~MANTISSA);
}

/* A block a row and fold, as in pack_data. */
__device__ size_t packed_index() {
    return ((size_t)blockIdx.x * gridDim.y + blockIdx.y) * CS_FOLD_QUADS + threadIdx.x;
}

__global__ void pack_templates(cs_filter_templates templates, band bins, const float *scales,
                               cs_quad *packed) {
    const cs_complex *spectrum = bins.fold_of(templates.spectra, blockIdx.x);
    const float gain = cs_gain(templates, blockIdx.x);
    packed[packed_index()] = make_quad([&](int bin) {
        const float scale = scales[blockIdx.y * CS_FOLD_BINS + bin];
        return cs_scale(cs_scale(spectrum[bin], gain), scale > 0 ? 1 / scale : 0);
    });
}

/* Also moves the window's middle to sample 0, and clears the counts for the gate that follows. */
__global__ void pack_data(const cs_complex *data, band bins, const float *scales, int middle,
                          cs_quad *packed, cs_gate_counts *counts) {
    const cs_complex *spectrum = bins.fold_of(data, blockIdx.x);
    packed[packed_index()] = make_quad([&](int bin) {
        const int half_steps = bin * (2 * middle + 1) % (2 * CS_FOLD_BINS);
        const float scale = CS_GATE_SCALE * scales[blockIdx.y * CS_FOLD_BINS + bin];
        return cs_multiply(cs_scale(spectrum[bin], scale), turn(0.5F * half_steps / CS_FOLD_BINS));
    });
    if (packed_index() == 0)
        *counts = {};
}

cs_status make_tables(cs_filter_kernel *kernel) {
    cs_gate_state &gate = kernel->gate;
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, gate.counts, 1));
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, gate.bin_scales, CS_MAX_FOLDS * CS_FOLD_BINS));
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, gate.tables, 1));
    CS_TRY(cs_launch(kernel->device, fill_constants, 1, CS_WARP, 0, gate.tables));
    return cs_launch(kernel->device, fill_shifts, dim3(CS_MAX_PHASES, CS_MAX_FOLDS), CS_FOLD_QUADS,
                     0, gate.tables);
}

band band_of(const cs_filter_kernel *kernel) {
    return {kernel->gate.cascade.first_bin, kernel->shape.bins};
}

} // namespace

cs_status cs_gate_load(cs_filter_kernel *kernel, const float *thresholds) {
    cs_gate_state &gate = kernel->gate;
    cs_device *device = kernel->device;
    const int count = kernel->templates.count;
    if (!gate.tables)
        CS_TRY(make_tables(kernel));
    gate.folds = 0;
    for (int stage = 0; stage < gate.cascade.stage_count; stage++)
        gate.folds = CS_MAX(gate.folds, gate.cascade.stages[stage].bins / CS_FOLD_BINS);
    CS_TRY(cs_reserve(kernel, gate.templates, (size_t)count * gate.folds * CS_FOLD_QUADS));
    CS_TRY(cs_reserve(kernel, gate.thresholds, (size_t)count * CS_MAX_GATE_STAGES));
    CS_TRY(cs_upload(device, gate.thresholds, thresholds,
                     sizeof(float) * count * gate.cascade.stage_count));
    CS_TRY(cs_clear(device, gate.bin_scales, sizeof(float) * gate.folds * CS_FOLD_BINS));
    CS_TRY(cs_launch(device, find_bin_scales,
                     dim3(cs_divide_up(count, TEMPLATES_A_BLOCK), gate.folds), CS_FOLD_BINS, 0,
                     kernel->templates, band_of(kernel), gate.bin_scales));
    return cs_launch(device, pack_templates, dim3(count, gate.folds), CS_FOLD_QUADS, 0,
                     kernel->templates, band_of(kernel), gate.bin_scales, gate.templates);
}

cs_status cs_gate_pack_data(cs_filter_kernel *kernel, const cs_peak_job &job) {
    cs_gate_state &gate = kernel->gate;
    CS_TRY(cs_reserve(kernel, gate.data, (size_t)job.data_count * gate.folds * CS_FOLD_QUADS));
    return cs_launch(kernel->device, pack_data, dim3(job.data_count, gate.folds), CS_FOLD_QUADS, 0,
                     job.data, band_of(kernel), gate.bin_scales,
                     cs_gate_window::of(job, kernel->shape).middle, gate.data, gate.counts);
}
