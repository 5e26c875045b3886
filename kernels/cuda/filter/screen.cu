/* The screen. A block keeps a tile's templates in shared memory, and each of its warps takes two
 * rows at a time through the whole cascade, and lists the survivors. Lane 16 r + t keeps the result
 * of row r with template t. */
#include "kernels/cuda/filter/kernel.cuh"
#include "kernels/cuda/filter/peak_rule.cuh"
#include "kernels/cuda/filter/screen_transform.cuh"

namespace {

constexpr int WARPS = 4;  /* a block */
constexpr int BLOCKS = 4; /* a multiprocessor, which leaves a thread 128 registers */
constexpr int ROWS = CS_WARP / CS_TILE_TEMPLATES; /* a warp at a time */
constexpr unsigned ONE_ROW = (1U << CS_TILE_TEMPLATES) - 1;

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

/* One lane's view of a warp's pairs. */
struct warp_view {
    const cs_quad *rows[ROWS];
    const cs_quad *templates, *first_folds; /* in global and in shared memory */
    int width;
    cs_screen_constants constants;
};

template <int Folds>
__device__ __forceinline__ void load_row(const cs_quad *row, cs_quad (&quads)[Folds][4]) {
#pragma unroll
    for (int i = 0; i < 4 * Folds; i++)
        quads[i / 4][i % 4] = cs_quad_of(__ldg(reinterpret_cast<const uint4 *>(row + i * CS_WARP)));
}

__device__ __forceinline__ void load_first_fold(const warp_view &view, int templ,
                                                cs_quad (&quads)[1][4]) {
#pragma unroll
    for (int i = 0; i < 4; i++)
        quads[0][i] = cs_quad_of(*reinterpret_cast<const uint4 *>(
            view.first_folds + templ * CS_FOLD_QUADS + i * CS_WARP));
}

/* a x conj(b) */
template <int Folds>
__device__ __forceinline__ void load_product(const cs_quad *a, const cs_quad *b,
                                             cs_quad (&product)[Folds][4]) {
    cs_quad factor[Folds][4];
    load_row(a, product);
    load_row(b, factor);
#pragma unroll
    for (int i = 0; i < 4 * Folds; i++)
        product[i / 4][i % 4] = cs_quad_product(product[i / 4][i % 4], factor[i / 4][i % 4]);
}

__device__ __forceinline__ void keep(int lane, int power, int &loudest) {
    power = cs_loudest_in_warp(power);
    if (cs_lane() == lane)
        loudest = max(loudest, power);
}

/* The three ways to run a phase of a stage raise each pair's `loudest` to its loudest sample. */
__device__ __forceinline__ void sweep_all(const warp_view &view, const cs_quad *shift,
                                          int &loudest) {
    cs_quad data[ROWS][1][4];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        load_product(view.rows[row], shift, data[row]);
#pragma unroll 1
    for (int templ = 0; templ < view.width; templ++) {
        cs_quad spectrum[1][4];
        load_first_fold(view, templ, spectrum);
        int powers[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            powers[row] = cs_loudest_sample(view.constants, data[row], spectrum);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            keep(row * CS_TILE_TEMPLATES + templ, powers[row], loudest);
    }
}

__device__ __forceinline__ void sweep_survivors(const warp_view &view, const cs_quad *shift,
                                                unsigned mask, int &loudest) {
#pragma unroll 1
    for (int row = 0; row < ROWS; row++) {
        unsigned lanes = mask & ONE_ROW << row * CS_TILE_TEMPLATES;
        if (!lanes)
            continue;
        cs_quad data[1][4];
        load_product(row ? view.rows[1] : view.rows[0], shift, data);
        const auto measure = [&](unsigned lane) {
            cs_quad spectrum[1][4];
            load_first_fold(view, lane % CS_TILE_TEMPLATES, spectrum);
            return cs_loudest_sample(view.constants, data, spectrum);
        };
        /* Two at a time, so that one's work fills the other's waits. */
        while (lanes & (lanes - 1)) {
            const unsigned one = cs_take_bit(lanes), other = cs_take_bit(lanes);
            const int power = measure(one), other_power = measure(other);
            keep(one, power, loudest);
            keep(other, other_power, loudest);
        }
        if (lanes) {
            const unsigned lane = cs_take_bit(lanes);
            keep(lane, measure(lane), loudest);
        }
    }
}

/* Few pairs get this far, so each takes its product once, through all the phases. */
__device__ __forceinline__ void sweep_wide(const warp_view &view, const cs_quad *shifts, int phases,
                                           unsigned mask, int &loudest) {
    while (mask) {
        const unsigned lane = cs_take_bit(mask);
        cs_quad product[CS_MAX_FOLDS][4];
        load_product(lane < CS_TILE_TEMPLATES ? view.rows[0] : view.rows[1],
                     view.templates + lane % CS_TILE_TEMPLATES * CS_ROW_QUADS, product);
        int power = 0;
#pragma unroll 1
        for (int phase = 0; phase < phases; phase++) {
            cs_quad shift[CS_MAX_FOLDS][4];
            load_row(shifts + phase * CS_ROW_QUADS, shift);
            power = max(power, cs_loudest_sample(view.constants, product, shift));
        }
        keep(lane, power, loudest);
    }
}

__device__ __forceinline__ bool reaches(int loudest, float threshold) {
    constexpr float SUBNORMAL_ERROR = 1e-3F;
    const float limit = cs_floor_power(CS_SCREEN_SCALE * (1 - CS_SCREEN_ROUNDING) * threshold);
    return !(__low2float(cs_halves(loudest)) < limit - SUBNORMAL_ERROR);
}

/* Returns the mask of the pairs that pass every stage. Lane i counts those that pass stage i. */
__device__ __forceinline__ unsigned run_cascade(const screen_job &job, const warp_view &view,
                                                cs_pair pair, unsigned mask, int &passed) {
    const cs_cascade &cascade = job.cascade;
    const int noise = cs_row_noise(&job.pairs, pair.row);
    const float factor = cs_packed_threshold_factor(&job.loaded, noise, pair.templ);
    const float *thresholds =
        job.thresholds + cs_noise_entry(&job.loaded, noise, pair.templ) * cascade.stage_count;
    int loudest = 0;
#pragma unroll 1
    for (int index = 0; index < cascade.stage_count && mask; index++) {
        const cs_screen_stage stage = cascade.stages[index];
        const float threshold = factor * thresholds[index];
        /* A stage that only adds phases to the last one keeps that one's samples. */
        const bool extends = index > 0 && stage.bins == cascade.stages[index - 1].bins &&
                             stage.length > cascade.stages[index - 1].length &&
                             cascade.tapers[index] == cascade.tapers[index - 1];
        const int done = extends ? cascade.stages[index - 1].length / CS_FOLD_BINS : 0;
        const int phases = stage.length / CS_FOLD_BINS - done;
        const cs_quad *shifts = job.tables->shifts[index][done] + cs_lane();
        if (!extends)
            loudest = 0;
        if (stage.bins > CS_FOLD_BINS) {
            sweep_wide(view, shifts, phases, mask, loudest);
        } else {
#pragma unroll 1
            for (int phase = 0; phase < phases; phase++) {
                if (index == 0)
                    sweep_all(view, shifts + phase * CS_ROW_QUADS, loudest);
                else
                    sweep_survivors(view, shifts + phase * CS_ROW_QUADS, mask, loudest);
            }
        }
        mask &= __ballot_sync(CS_ALL_LANES, reaches(loudest, threshold));
        passed += cs_lane() == index ? __popc(mask) : 0;
    }
    return mask;
}

/* The whole block calls this. */
__device__ __forceinline__ const cs_quad *share_first_folds(const cs_quad *templates, int width) {
    static_assert(WARPS * CS_WARP == CS_FOLD_QUADS);
    __shared__ uint4 folds[CS_TILE_TEMPLATES][CS_FOLD_QUADS];
#pragma unroll
    for (int templ = 0; templ < CS_TILE_TEMPLATES; templ++)
        if (templ < width)
            folds[templ][threadIdx.x] = __ldg(
                reinterpret_cast<const uint4 *>(templates + templ * CS_ROW_QUADS + threadIdx.x));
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
    return __shfl_sync(CS_ALL_LANES, threadIdx.x / CS_WARP * ROWS, 0);
}

__global__ void __launch_bounds__(WARPS *CS_WARP, BLOCKS)
    screen_tiles(const __grid_constant__ screen_job job) {
    const cs_tile tile = job.tiling.tile(blockIdx.x);
    const cs_quad *templates = job.templates + (size_t)tile.corner.templ * CS_ROW_QUADS;
    warp_view view;
    cs_let_next_start();
    view.templates = templates + cs_lane();
    view.first_folds = share_first_folds(templates, tile.width) + cs_lane();
    view.width = tile.width;
    cs_wait_for_last();
    view.constants = job.tables->constants[cs_lane()];
    int passed = 0;
    for (int row = first_row_of_warp(); row < tile.height; row += WARPS * ROWS) {
        const lane_pair own(job, tile, row);
        const bool unscreened = cs_row_is_unscreened(&job.pairs, own.pair.row);
        const unsigned exempt = __ballot_sync(CS_ALL_LANES, own.wanted && unscreened);
        for (int i = 0; i < ROWS; i++)
            view.rows[i] = job.data + cs_lane() +
                           (size_t)(tile.packed_row + min(row + i, tile.height - 1)) * CS_ROW_QUADS;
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
    for (int row = first_row_of_warp(); row < tile.height; row += WARPS * ROWS) {
        const lane_pair own(job, tile, row);
        own.list(job.survivors, own.wanted);
    }
}

/* Tall tiles load their templates less often, and short ones even out the end of a small job. */
int tile_height(const cs_device *device, const cs_peak_job &job) {
    constexpr int MOST_TURNS = 8, WAVES = 2;
    const int64_t at_once =
        (int64_t)cs_cuda_properties(device).multiProcessorCount * BLOCKS * WARPS * CS_WARP;
    const int64_t turns = cs_divide_up(cs_pair_count(&job), WAVES * at_once);
    return WARPS * ROWS * (int)CS_MAX(CS_MIN(turns, MOST_TURNS), 1);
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
    if (!screened)
        return cs_launch(device, list_tiles, tiling.end().tile, WARPS * CS_WARP, 0, work);
    return cs_launch_early(device, screen_tiles, tiling.end().tile, WARPS * CS_WARP, 0, work);
}
