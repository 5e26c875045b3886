/* The screen. A block keeps a tile's templates in shared memory, and each of its warps takes two
 * rows at a time through the whole cascade, and lists the survivors. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/cuda/filter/screen_sweeps.cuh"

namespace {

constexpr int WARPS = 4;  /* a block */
constexpr int BLOCKS = 4; /* a multiprocessor, which leaves a thread 128 registers */
constexpr int TURN_ROWS = WARPS * CS_WARP_ROWS;

struct screen_job {
    cs_screen_state screen;
    cs_tiling tiling;
    cs_tile_cuts cuts;
    cs_peak_job pairs;
    cs_filter_templates loaded;
    cs_peak_counts *counts;
    cs_pair_list survivors;
};

/* The power under which a sample is surely under the threshold. */
__device__ __forceinline__ float limit_of(float threshold) {
    constexpr float SUBNORMAL_ERROR = 1e-3F;
    return cs_floor_power(CS_SCREEN_SCALE * (1 - CS_SCREEN_ROUNDING) * threshold) - SUBNORMAL_ERROR;
}

__device__ __forceinline__ unsigned pairs_reaching(int loudest, float limit) {
    return __ballot_sync(CS_ALL_LANES, !(__low2float(cs_halves(loudest)) < limit));
}

/* Returns those of the pairs that pass. */
__device__ __forceinline__ unsigned sweep(const cs_screen_state &screen, int index,
                                          const cs_warp_view &view, unsigned pairs, float limit,
                                          int &loudest) {
    const cs_screen_stage stage = screen.cascade.stages[index];
    const int slot = screen.packing.stages[index].slot, phases = stage.length / CS_FOLD_BINS;
    const int done = screen.packing.stages[index].done_phases;
    if (stage.bins > CS_FOLD_BINS) {
        cs_sweep_wide(view, slot, screen.tables->shifts[index][done] + cs_lane(), phases - done,
                      pairs, loudest);
    } else {
#pragma unroll 1
        for (int phase = done; phase < phases; phase++) {
            if (index == 0)
                cs_sweep_all(view, slot + phase, loudest);
            else
                cs_sweep_survivors(view, slot + phase, pairs, loudest);
        }
    }
    return pairs_reaching(loudest, limit);
}

/* The same. Of the stage before, `early` are the pairs with a hit in the phases that it kept. */
__device__ __forceinline__ unsigned follow_up(const cs_packing &packing, int index,
                                              const cs_warp_view &view, unsigned pairs,
                                              unsigned early, float hit_limit, float limit) {
    unsigned passing = 0;
    while (pairs) {
        const unsigned pair = cs_take_bit(pairs);
        const cs_follow_up job = {packing.stages[index - 1].slot,
                                  early >> pair & 1 ? 0 : packing.stages[index - 1].done_phases,
                                  packing.stages[index].slot,
                                  packing.folds,
                                  __shfl_sync(CS_ALL_LANES, hit_limit, pair),
                                  __shfl_sync(CS_ALL_LANES, limit, pair)};
        passing |= (unsigned)cs_follow_up_passes(view, pair, job) << pair;
    }
    return passing;
}

/* Returns the mask of the pairs that pass every stage. Lane i counts those that pass stage i. */
__device__ __forceinline__ unsigned run_cascade(const screen_job &job, const cs_warp_view &view,
                                                cs_pair pair, unsigned mask, int &passed) {
    const cs_screen_state &screen = job.screen;
    const int stages = screen.cascade.stage_count, noise = cs_row_noise(&job.pairs, pair.row);
    const float factor = cs_packed_threshold_factor(&job.loaded, noise, pair.templ);
    const float *thresholds =
        screen.thresholds + cs_noise_entry(&job.loaded, noise, pair.templ) * stages;
    int loudest = 0;
    unsigned early = 0;
    float last_limit = 0;
#pragma unroll 1
    for (int index = 0; index < stages && mask; index++) {
        const float limit = limit_of(factor * thresholds[index]);
        if (screen.packing.stages[index].done_phases == 0)
            loudest = 0;
        const unsigned sure = index > 0 ? pairs_reaching(loudest, limit) : 0;
        mask &= sure | (screen.cascade.stages[index].bins == CS_FOLLOW_UP_BINS
                            ? follow_up(screen.packing, index, view, mask & ~sure, early,
                                        last_limit, limit)
                            : sweep(screen, index, view, mask & ~sure, limit, loudest));
        early = sure;
        last_limit = limit;
        passed += cs_lane() == index ? __popc(mask) : 0;
    }
    return mask;
}

/* The whole block calls this. */
__device__ __forceinline__ const cs_quad *share_first_folds(const cs_quad *templates, int pitch,
                                                            int width) {
    static_assert(WARPS * CS_WARP == CS_FOLD_QUADS);
    __shared__ uint4 folds[CS_TILE_TEMPLATES][CS_FOLD_QUADS];
#pragma unroll
    for (int templ = 0; templ < CS_TILE_TEMPLATES; templ++)
        if (templ < width)
            folds[templ][threadIdx.x] =
                __ldg(reinterpret_cast<const uint4 *>(templates + templ * pitch + threadIdx.x));
    __syncthreads();
    return reinterpret_cast<const cs_quad *>(folds);
}

/* A lane past the tile's edge stands in for the pair at the edge. */
struct lane_pair {
    cs_pair pair;
    int place;
    bool wanted;

    __device__ lane_pair(const screen_job &job, const cs_tile &tile, int first_row) {
        const int row = first_row + cs_lane() / CS_TILE_TEMPLATES;
        const int templ = cs_lane() % CS_TILE_TEMPLATES;
        pair = {tile.corner.row + min(row, tile.height - 1),
                tile.corner.templ + min(templ, tile.width - 1)};
        place = tile.first_place + row * tile.places_a_row + templ;
        const cs_pair_rule rule = cs_pair_rule_of(&job.pairs, &job.loaded, pair);
        wanted = row < tile.height && templ < tile.width && rule.begin < rule.end;
    }

    /* A warp's survivors go side by side. */
    __device__ void list(const cs_pair_list &survivors, bool survives) const {
        const int to = survivors.count ? cs_claim_places(survivors.count, survives) : place;
        if (survives)
            survivors.pairs[to] = pair;
    }
};

/* The shuffle tells the compiler that the warp's lanes agree. */
__device__ __forceinline__ int first_row_of_warp() {
    return __shfl_sync(CS_ALL_LANES, threadIdx.x / CS_WARP * CS_WARP_ROWS, 0);
}

__global__ void __launch_bounds__(WARPS *CS_WARP, BLOCKS)
    screen_tiles(const __grid_constant__ screen_job job) {
    __shared__ __align__(16) unsigned maxima[WARPS][CS_TILE_TEMPLATES][CS_WARP];
    const cs_screen_state &screen = job.screen;
    const cs_tile tile = job.cuts.tile(job.tiling, blockIdx.x);
    cs_let_next_start();
    if (tile.height <= 0 || tile.width <= 0)
        return;
    const int row_pitch = screen.packing.row_slots * CS_FOLD_QUADS;
    cs_warp_view view;
    view.template_pitch = (screen.packing.folds + screen.packing.parts) * CS_FOLD_QUADS;
    const cs_quad *templates = screen.templates + (size_t)tile.corner.templ * view.template_pitch;
    view.templates = templates + cs_lane();
    view.first_folds = share_first_folds(templates, view.template_pitch, tile.width) + cs_lane();
    view.maxima = maxima[threadIdx.x / CS_WARP];
    view.width = tile.width;
    cs_wait_for_last();
    view.constants = screen.tables->constants[cs_lane()];
    int passed = 0;
    for (int row = first_row_of_warp(); row < tile.height; row += TURN_ROWS) {
        const lane_pair own(job, tile, row);
        const bool unscreened = cs_row_is_unscreened(&job.pairs, own.pair.row);
        const unsigned exempt = __ballot_sync(CS_ALL_LANES, own.wanted && unscreened);
        view.first_row = screen.data + (size_t)(tile.packed_row + row) * row_pitch + cs_lane();
        view.second_row = row + 1 < tile.height ? row_pitch : 0;
        const unsigned survivors = run_cascade(
            job, view, own.pair, __ballot_sync(CS_ALL_LANES, own.wanted && !unscreened), passed);
        own.list(job.survivors, (survivors | exempt) >> cs_lane() & 1);
    }
    if (passed > 0)
        atomicAdd(&job.counts->passed[cs_lane()], (unsigned long long)passed);
}

/* For a cascade of no stages. */
__global__ void list_tiles(const __grid_constant__ screen_job job) {
    const cs_tile tile = job.tiling.tile(blockIdx.x);
    for (int row = first_row_of_warp(); row < tile.height; row += TURN_ROWS) {
        const lane_pair own(job, tile, row);
        own.list(job.survivors, own.wanted);
    }
}

int resident_blocks(const cs_device *device) {
    return cs_cuda_properties(device).multiProcessorCount * BLOCKS;
}

/* Tall tiles load their templates less often, and short ones even out the end of a small job. */
int tile_height(const cs_device *device, const cs_peak_job &job) {
    constexpr int MOST_TURNS = 8, WAVES = 2;
    const int64_t at_once = (int64_t)resident_blocks(device) * WARPS * CS_WARP;
    const int64_t turns = cs_divide_up(cs_pair_count(&job), WAVES * at_once);
    return TURN_ROWS * (int)CS_MAX(CS_MIN(turns, MOST_TURNS), 1);
}

/* The last tiles are cut into single turns, and the last of those are halved, so that the
 * multiprocessors finish together. */
cs_tile_cuts cuts_of(const cs_device *device, const cs_tiling &tiling) {
    const int tiles = tiling.end().tile, turns = tiling.tallest / TURN_ROWS;
    const int low = CS_MIN(resident_blocks(device) * 3 / 8, tiles);
    const int narrow = CS_MIN(resident_blocks(device) / 2 / turns, low);
    cs_tile_cuts cuts = {};
    cuts.add(tiles - low, tiling.tallest, 1, 1);
    cuts.add(low - narrow, TURN_ROWS, turns, 1);
    cuts.add(narrow, TURN_ROWS, turns, 2);
    return cuts;
}

} // namespace

cs_status cs_screen_pairs(cs_filter_kernel *kernel, const cs_peak_job *job,
                          const cs_pair_list *survivors, cs_peak_counts *counts) {
    const cs_screen_state &screen = kernel->screen;
    cs_device *device = kernel->device;
    const cs_tiling tiling = cs_tiling::of(*job, tile_height(device, *job));
    const bool screened = screen.cascade.stage_count > 0;
    if (screened && tiling.end().row > 0) {
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_EXPAND));
        CS_TRY(cs_screen_pack_data(kernel, *job, tiling, survivors->count));
        CS_TRY(cs_stage_enter(job->clock, CS_STAGE_SCREEN));
    } else if (survivors->count) {
        CS_TRY(cs_clear(device, survivors->count, sizeof *survivors->count));
    }
    if (!survivors->count)
        CS_CUDA_TRY(cudaMemsetAsync(survivors->pairs, -1, survivors->capacity * sizeof(cs_pair),
                                    cs_cuda_stream(device)));
    const screen_job work = {screen, tiling,    cuts_of(device, tiling), *job, kernel->templates,
                             counts, *survivors};
    if (!screened)
        return cs_launch(device, list_tiles, tiling.end().tile, WARPS * CS_WARP, 0, work);
    return cs_launch_early(device, screen_tiles, work.cuts.blocks, WARPS * CS_WARP, 0, work);
}
