/* The screen: each warp takes one tile of pairs through the whole cascade, while its spectra are
 * still in the cache, and queues the survivors for refinement.
 *
 * The lag window is ignored. Whatever is loud enough to spoil a sample's rounding then passes the
 * pair by itself, so the allowance for rounding holds beside any glitch. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/cuda/filter/screen_transform.cuh"

namespace {

constexpr int WARPS = 4;        /* a block: neighbouring rows, which share their templates */
constexpr int BLOCKS = 4;       /* a multiprocessor, which leaves a thread 128 registers */
constexpr int TILES_A_WARP = 4; /* narrower tiles even out small jobs, but repeat their set-up */

struct screen_job {
    cs_cascade cascade;
    cs_tiling tiling;
    cs_peak_job pairs;
    cs_filter_templates loaded;
    const cs_screen_tables *tables;
    const cs_quad *data, *templates;
    const float *thresholds;
    cs_peak_counts *counts;
    cs_pair_list survivors;
};

/* One lane's view of a tile. Lane i also keeps the results of the tile's template i. */
struct tile_view {
    int lane;
    const cs_quad *data, *templates;
    cs_screen_matrices matrices;
};

template <int Folds>
__device__ __forceinline__ void load_row(const cs_quad *row, cs_quad (&quads)[Folds][4]) {
#pragma unroll
    for (int i = 0; i < 4 * Folds; i++) {
        const uint4 bits = __ldg(reinterpret_cast<const uint4 *>(row + i * CS_WARP));
        quads[i / 4][i % 4] = {{{cs_halves(bits.x), cs_halves(bits.y)}},
                               {{cs_halves(bits.z), cs_halves(bits.w)}}};
    }
}

/* Raises lane i's `loudest` to template i's loudest sample, for each template in the mask. */
template <int Folds>
__device__ __forceinline__ void sweep(const tile_view &tile, const cs_quad (&data)[Folds][4],
                                      unsigned mask, unsigned &loudest) {
    const auto measure = [&](unsigned index) {
        cs_quad templ[Folds][4];
        load_row(tile.templates + (size_t)index * CS_ROW_QUADS, templ);
        return cs_loudest_sample(tile.matrices, data, templ);
    };
    const auto keep = [&](int index, unsigned power) {
        power = cs_warp_max(power);
        if (tile.lane == index)
            loudest = max(loudest, power);
    };
    /* Two at a time where the registers allow, so that one's work fills the other's waits. */
    while (Folds == 1 && mask & (mask - 1)) {
        const unsigned one = cs_take_bit(mask), other = cs_take_bit(mask);
        const unsigned power = measure(one), other_power = measure(other);
        keep(one, power);
        keep(other, other_power);
    }
    while (mask) {
        const unsigned index = cs_take_bit(mask);
        keep(index, measure(index));
    }
}

template <int Folds>
__device__ __forceinline__ void run_phases(const screen_job &job, const tile_view &tile, int phase,
                                           int end_phase, unsigned mask, unsigned &loudest) {
#pragma unroll 1
    for (; phase < end_phase; phase++) {
        cs_quad data[Folds][4];
        load_row(tile.data, data);
        if (phase > 0) {
            cs_quad shift[Folds][4];
            load_row(job.tables->shifts[phase] + tile.lane, shift);
#pragma unroll
            for (int i = 0; i < 4 * Folds; i++)
                data[i / 4][i % 4] = cs_quad_product(data[i / 4][i % 4], shift[i / 4][i % 4]);
        }
        sweep(tile, data, mask, loudest);
    }
}

__device__ __forceinline__ bool reaches(unsigned loudest, float threshold) {
    constexpr float SUBNORMAL_ERROR = 1e-3F;
    const float limit = cs_floor_power(CS_SCREEN_SCALE * (1 - CS_SCREEN_ROUNDING) * threshold);
    return !(__low2float(cs_halves(loudest)) < limit - SUBNORMAL_ERROR);
}

/* Returns the mask of the templates that pass every stage. */
__device__ __forceinline__ unsigned run_cascade(const screen_job &job, const tile_view &tile,
                                                const float *thresholds, float factor,
                                                unsigned mask) {
    unsigned loudest = 0;
    cs_screen_stage done = {};
#pragma unroll 1
    for (int index = 0; index < job.cascade.stage_count && mask; index++) {
        const cs_screen_stage stage = job.cascade.stages[index];
        const bool alive = mask >> tile.lane & 1;
        const float threshold = alive ? factor * thresholds[index] : 0;
        /* A stage that only adds phases to the last one keeps that one's samples. */
        const bool extends = stage.bins == done.bins && stage.length > done.length;
        const int first_phase = extends ? done.length / CS_FOLD_BINS : 0;
        const int end_phase = stage.length / CS_FOLD_BINS;
        if (!extends)
            loudest = 0;
        if (stage.bins == CS_FOLD_BINS)
            run_phases<1>(job, tile, first_phase, end_phase, mask, loudest);
        else
            run_phases<2>(job, tile, first_phase, end_phase, mask, loudest);
        done = stage;
        mask = __ballot_sync(CS_ALL_LANES, alive && reaches(loudest, threshold));
        if (tile.lane == 0 && mask)
            atomicAdd(&job.counts->passed[index], (unsigned long long)__popc(mask));
    }
    return mask;
}

/* A tile's survivors go side by side. */
__device__ __forceinline__ void list_survivors(const cs_pair_list &list, const cs_tile &tile,
                                               unsigned mask) {
    const int lane = threadIdx.x % CS_WARP;
    const bool survives = mask >> lane & 1;
    const int place = list.count ? cs_claim_places(list.count, survives) : tile.first_place + lane;
    if (survives)
        list.pairs[place] = {tile.corner.row, tile.corner.templ + lane};
}

__global__ void __launch_bounds__(WARPS *CS_WARP, BLOCKS)
    screen_tiles(const __grid_constant__ screen_job job) {
    /* The shuffle tells the compiler that the warp's lanes agree. */
    const int index = __shfl_sync(CS_ALL_LANES, blockIdx.x * WARPS + threadIdx.x / CS_WARP, 0);
    if (index >= job.tiling.end().tile)
        return;
    const int lane = threadIdx.x % CS_WARP;
    const cs_tile tile = job.tiling.tile(index);
    const cs_pair pair = {tile.corner.row, tile.corner.templ + min(lane, tile.width - 1)};
    const cs_pair_rule rule = cs_pair_rule_of(&job.pairs, &job.loaded, pair);
    unsigned mask = __ballot_sync(CS_ALL_LANES, lane < tile.width && rule.begin < rule.end);
    if (job.cascade.stage_count > 0 && !cs_row_is_unscreened(&job.pairs, pair.row)) {
        const tile_view view = {lane, job.data + (size_t)tile.packed_row * CS_ROW_QUADS + lane,
                                job.templates + (size_t)tile.corner.templ * CS_ROW_QUADS + lane,
                                job.tables->matrices[lane]};
        const int noise = cs_row_noise(&job.pairs, pair.row);
        mask = run_cascade(job, view,
                           job.thresholds + cs_noise_entry(&job.loaded, noise, pair.templ) *
                                                job.cascade.stage_count,
                           cs_packed_threshold_factor(&job.loaded, noise, pair.templ), mask);
    }
    list_survivors(job.survivors, tile, mask);
}

} // namespace

cs_status cs_screen_pairs(cs_filter_kernel *kernel, const cs_peak_job *job,
                          const cs_pair_list *survivors, cs_peak_counts *counts) {
    const cs_screen_state &screen = kernel->screen;
    cs_device *device = kernel->device;
    const int processors = cs_cuda_properties(device).multiProcessorCount;
    const cs_tiling tiling = cs_tiling::of(*job, TILES_A_WARP * WARPS * BLOCKS * processors);
    if (screen.cascade.stage_count > 0 && tiling.end().row > 0) {
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_EXPAND));
        CS_TRY(cs_screen_pack_data(kernel, *job, tiling, survivors->count));
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_SCREEN));
    } else if (survivors->count) {
        CS_TRY(cs_clear(device, survivors->count, sizeof *survivors->count));
    }
    if (!survivors->count)
        CS_CUDA_TRY(cudaMemsetAsync(survivors->pairs, -1, survivors->capacity * sizeof(cs_pair),
                                    cs_cuda_stream(device)));
    const screen_job work = {screen.cascade,
                             tiling,
                             *job,
                             kernel->templates,
                             screen.tables,
                             screen.data,
                             screen.templates,
                             screen.thresholds,
                             counts,
                             *survivors};
    return cs_launch(device, screen_tiles, cs_divide_up(tiling.end().tile, WARPS), WARPS * CS_WARP,
                     0, work);
}
