/* The screen's inputs: its tables, and spectra in half precision in the tensor cores' order.
 *
 * Half precision has a narrow range, so each bin of the templates is divided by a power of two just
 * above its largest value, and the same bin of the data is multiplied by it. Since templates are
 * normalised, both then lie near 1 whatever the data's units and the noise's colour. Data too loud
 * for the range turn infinite, and pass. */
#include "kernels/cuda/filter/follow_up.cuh"
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"

namespace {

constexpr int TEMPLATES_A_BLOCK = 16, BINS_A_BLOCK = 256; /* of find_bin_scales */

__device__ cs_complex turn(float turns) {
    cs_complex z;
    sincospif(2 * turns, &z.im, &z.re);
    return z;
}

/* One of a spectrum's folds, or of its parts, which are numbered after them. */
struct piece {
    bool is_fold;
    int first_bin, bins;

    __device__ piece(int index, int folds)
        : is_fold(index < folds),
          first_bin(is_fold ? index * CS_FOLD_BINS : (index - folds) * CS_PART_BINS),
          bins(is_fold ? CS_FOLD_BINS : CS_PART_BINS) {
    }
};

/* A block of CS_FOLD_QUADS threads packs a piece from value_of(bin), a quad each. The bins are read
 * in order, and shuffled in shared memory. */
template <typename Value>
__device__ cs_quad make_quad(piece own, Value value_of, cs_complex factor = {1, 0}) {
    __shared__ cs_complex values[CS_PART_BINS];
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (const int bin = threadIdx.x + i * CS_FOLD_QUADS; bin < own.bins)
            values[bin] = value_of(own.first_bin + bin);
    __syncthreads();
    const auto element = [&](int index) {
        const int bin = own.is_fold ? cs_quad_bin(threadIdx.x / CS_WARP, cs_lane(), index)
                                    : cs_part_bin(threadIdx.x / CS_WARP, cs_lane(), index);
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
    tables->shifts[stage][phase][fold * CS_FOLD_QUADS + threadIdx.x] =
        make_quad(piece(fold, CS_MAX_FOLDS), [&](int k) {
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

/* What the packing kernels know of the screen. Bins count from the cascade's first. */
struct pack_job {
    cs_filter_shape shape;
    cs_filter_templates templates;
    cs_screen_state screen;

    explicit pack_job(const cs_filter_kernel *kernel)
        : shape(kernel->shape), templates(kernel->templates), screen(kernel->screen) {
    }

    __device__ const cs_complex *band_of(const cs_complex *spectra, int row) const {
        return spectra + (size_t)row * shape.bins + screen.cascade.first_bin;
    }
};

/* The scales start as 0, and stay so where every template is 0. */
__global__ void find_bin_scales(const __grid_constant__ pack_job job, int bins) {
    const cs_filter_templates &templates = job.templates;
    const int first = blockIdx.x * TEMPLATES_A_BLOCK, bin = blockIdx.y * BINS_A_BLOCK + threadIdx.x;
    if (bin >= bins)
        return;
    float largest = 0;
    for (int templ = first; templ < min(first + TEMPLATES_A_BLOCK, templates.count); templ++) {
        const cs_complex value =
            cs_scale(job.band_of(templates.spectra, templ)[bin], cs_gain(&templates, 0, templ));
        largest = fmaxf(largest, fmaxf(fabsf(value.re), fabsf(value.im)));
    }
    constexpr unsigned MANTISSA = 0x7fffff;
    atomicMax(reinterpret_cast<unsigned *>(job.screen.bin_scales) + bin,
              (__float_as_uint(largest) + MANTISSA) & ~MANTISSA);
}

/* A block a template and piece. Folds also undo the half in j2, and parts take their weights. */
__global__ void pack_templates(const __grid_constant__ pack_job job) {
    const cs_screen_state &screen = job.screen;
    const piece own(blockIdx.y, screen.packing.folds);
    const cs_complex *spectrum = job.band_of(job.templates.spectra, blockIdx.x);
    const float gain = cs_gain(&job.templates, 0, blockIdx.x);
    const auto balanced = [&](int bin) {
        const float scale = screen.bin_scales[bin];
        const int last = screen.cascade.stage_count - 1;
        const float weight =
            own.is_fold ? 1 : cs_stage_weight(job.shape, &screen.cascade, last, bin);
        return cs_scale(cs_scale(spectrum[bin], gain), scale > 0 ? weight / scale : 0);
    };
    const int k2 = own.is_fold ? cs_quad_k2(threadIdx.x / CS_WARP, cs_lane()) : 0;
    screen.templates[((size_t)blockIdx.x * gridDim.y + blockIdx.y) * CS_FOLD_QUADS + threadIdx.x] =
        make_quad(own, balanced, turn(0.5F * k2 / 16));
}

/* Into each of the slots that a piece of a row has. */
__device__ void store_quad(const cs_screen_state &screen, int index, cs_quad quad, cs_quad *row) {
    for (int i = 0; i < screen.cascade.stage_count; i++) {
        const cs_screen_stage stage = screen.cascade.stages[i];
        const int part = index - screen.packing.folds;
        cs_quad *slots = row + screen.packing.stages[i].slot * CS_FOLD_QUADS;
        if (stage.bins == CS_FOLLOW_UP_BINS && part >= 0)
            slots[part * CS_FOLD_QUADS] = quad;
        if (stage.bins == CS_MAX_FOLDS * CS_FOLD_BINS && part < 0)
            slots[index * CS_FOLD_QUADS] = quad;
        if (stage.bins == CS_FOLD_BINS && index == 0)
            for (int phase = screen.packing.stages[i].done_phases;
                 phase < stage.length / CS_FOLD_BINS; phase++)
                slots[phase * CS_FOLD_QUADS] =
                    cs_quad_product(quad, screen.tables->shifts[i][phase][threadIdx.x]);
    }
}

/* A block a row and piece. Also sets the lag window and clears the count of survivors, for the
 * screen that follows. */
__global__ void pack_data(const __grid_constant__ pack_job job, cs_peak_job pairs,
                          const __grid_constant__ cs_tiling tiling, int32_t *count) {
    cs_let_next_start();
    const cs_screen_state &screen = job.screen;
    const int row = tiling.job_row(blockIdx.x);
    const cs_complex *spectrum = job.band_of(pairs.data, row);
    const float factor =
        CS_SCREEN_SCALE * cs_packed_row_factor(&job.templates, cs_row_noise(&pairs, row));
    const cs_quad quad = make_quad(piece(blockIdx.y, screen.packing.folds), [&](int bin) {
        return cs_scale(spectrum[bin], factor * screen.bin_scales[bin]);
    });
    store_quad(screen, blockIdx.y, quad,
               screen.data + (size_t)blockIdx.x * screen.packing.row_slots * CS_FOLD_QUADS +
                   threadIdx.x);
    if (blockIdx.x > 0 || blockIdx.y > 0)
        return;
    fill_penalties(pairs, job.shape.length, screen.tables);
    if (count && threadIdx.x == 0)
        *count = 0;
}

cs_packing packing_of(const cs_cascade &cascade) {
    cs_packing packing = {};
    for (int i = 0; i < cascade.stage_count; i++) {
        const cs_screen_stage stage = cascade.stages[i], last = cascade.stages[CS_MAX(i - 1, 0)];
        const bool follows_up = stage.bins == CS_FOLLOW_UP_BINS,
                   narrow = stage.bins == CS_FOLD_BINS;
        const bool extends = stage.bins == last.bins && stage.length > last.length &&
                             cascade.tapers[i] == cascade.tapers[i - 1];
        const int slot = extends ? packing.stages[i - 1].slot : packing.row_slots;
        packing.stages[i] = {slot, extends ? last.length / CS_FOLD_BINS : 0};
        packing.row_slots = slot + (follows_up ? CS_FOLLOW_UP_PARTS
                                    : narrow   ? stage.length / CS_FOLD_BINS
                                               : CS_MAX_FOLDS);
        if (follows_up)
            packing.parts = CS_FOLLOW_UP_PARTS;
        else
            packing.folds = CS_MAX(packing.folds, stage.bins / CS_FOLD_BINS);
    }
    return packing;
}

cs_status make_tables(cs_filter_kernel *kernel) {
    cs_screen_state &screen = kernel->screen;

    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, screen.bin_scales, CS_FOLLOW_UP_BINS));
    CS_TRY(CS_DEVICE_ARRAY(&kernel->pool, screen.tables, 1));
    return cs_launch(kernel->device, fill_matrices, 1, CS_WARP, 0, screen.tables);
}

} // namespace

cs_status cs_screen_load(cs_filter_kernel *kernel) {
    cs_screen_state &screen = kernel->screen;
    cs_device *device = kernel->device;
    const int count = kernel->templates.count;
    if (!screen.tables)
        CS_TRY(make_tables(kernel));
    const cs_packing packing = screen.packing = packing_of(screen.cascade);
    const int pieces = packing.folds + packing.parts;
    const int bins = packing.parts ? CS_FOLLOW_UP_BINS : packing.folds * CS_FOLD_BINS;
    CS_TRY(cs_launch(device, fill_shifts,
                     dim3(CS_MAX_PHASES, packing.folds, screen.cascade.stage_count), CS_FOLD_QUADS,
                     0, kernel->shape, screen.cascade, screen.tables));
    CS_TRY(cs_reserve(kernel, screen.templates, (size_t)count * pieces * CS_FOLD_QUADS));
    CS_TRY(cs_clear(device, screen.bin_scales, sizeof(float) * bins));
    CS_TRY(cs_launch(device, find_bin_scales,
                     dim3(cs_divide_up(count, TEMPLATES_A_BLOCK), cs_divide_up(bins, BINS_A_BLOCK)),
                     BINS_A_BLOCK, 0, pack_job(kernel), bins));
    return cs_launch(device, pack_templates, dim3(count, pieces), CS_FOLD_QUADS, 0,
                     pack_job(kernel));
}

cs_status cs_screen_pack_data(cs_filter_kernel *kernel, const cs_peak_job &job,
                              const cs_tiling &tiling, int32_t *count_to_clear) {
    const cs_packing &packing = kernel->screen.packing;
    const int rows = tiling.end().row;
    CS_TRY(
        cs_reserve(kernel, kernel->screen.data, (size_t)rows * packing.row_slots * CS_FOLD_QUADS));
    return cs_launch(kernel->device, pack_data, dim3(rows, packing.folds + packing.parts),
                     CS_FOLD_QUADS, 0, pack_job(kernel), job, tiling, count_to_clear);
}
