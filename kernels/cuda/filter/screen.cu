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
constexpr int64_t QUEUE_PAIRS = 1 << 22;

struct screen_job {
    cs_cascade cascade;
    cs_tiling tiling;
    cs_peak_job pairs;
    const cs_screen_tables *tables;
    const cs_quad *data, *templates;
    const float *thresholds;
    cs_screen_counts *counts;
    cs_pair *queue;
    unsigned capacity;
    unsigned *turned_away; /* NULL where the queue has room for every pair */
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

/* Raises lane i's `loudest` to template i's loudest sample, for each marked template. */
template <int Folds>
__device__ __forceinline__ void sweep(const tile_view &tile, const cs_quad (&data)[Folds][4],
                                      unsigned marked, unsigned &loudest) {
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
    while (Folds == 1 && marked & (marked - 1)) {
        const unsigned one = cs_take_mark(marked), other = cs_take_mark(marked);
        const unsigned power = measure(one), other_power = measure(other);
        keep(one, power);
        keep(other, other_power);
    }
    while (marked) {
        const unsigned index = cs_take_mark(marked);
        keep(index, measure(index));
    }
}

template <int Folds>
__device__ __forceinline__ void run_phases(const screen_job &job, const tile_view &tile, int phase,
                                           int end_phase, unsigned marked, unsigned &loudest) {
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
        sweep(tile, data, marked, loudest);
    }
}

__device__ __forceinline__ bool reaches(unsigned loudest, float threshold) {
    constexpr float SUBNORMAL_ERROR = 1e-3F;
    const float limit = cs_floor_power(CS_SCREEN_SCALE * (1 - CS_SCREEN_ROUNDING) * threshold);
    return !(__low2float(cs_halves(loudest)) < limit - SUBNORMAL_ERROR);
}

/* Returns the marks of the templates that pass every stage. */
__device__ __forceinline__ unsigned run_cascade(const screen_job &job, const tile_view &tile,
                                                const float *thresholds, unsigned marked) {
    unsigned loudest = 0;
    cs_screen_stage done = {};
#pragma unroll 1
    for (int index = 0; index < job.cascade.stage_count && marked; index++) {
        const cs_screen_stage stage = job.cascade.stages[index];
        const bool alive = marked >> tile.lane & 1;
        const float threshold = alive ? thresholds[index] : 0;
        /* A stage that only adds phases to the last one keeps that one's samples. */
        const bool extends = stage.bins == done.bins && stage.length > done.length;
        const int first_phase = extends ? done.length / CS_FOLD_BINS : 0;
        const int end_phase = stage.length / CS_FOLD_BINS;
        if (!extends)
            loudest = 0;
        if (stage.bins == CS_FOLD_BINS)
            run_phases<1>(job, tile, first_phase, end_phase, marked, loudest);
        else
            run_phases<2>(job, tile, first_phase, end_phase, marked, loudest);
        done = stage;
        marked = __ballot_sync(CS_ALL_LANES, alive && reaches(loudest, threshold));
        if (tile.lane == 0 && marked)
            atomicAdd(&job.counts->passed[index], __popc(marked));
    }
    return marked;
}

/* Queues a tile's survivors side by side, and returns the marks of those that did not fit. */
__device__ __forceinline__ unsigned enqueue(const screen_job &job, cs_pair pair, int lane,
                                            unsigned marked) {
    const bool survives = marked >> lane & 1;
    const unsigned slot = cs_claim_places(&job.counts->survivors, survives);
    if (survives && slot < job.capacity)
        job.queue[slot] = pair;
    return __ballot_sync(CS_ALL_LANES, survives && slot >= job.capacity);
}

__global__ void __launch_bounds__(WARPS *CS_WARP, BLOCKS)
    screen_tiles(const __grid_constant__ screen_job job) {
    /* The shuffle tells the compiler that the warp's lanes agree. */
    const int index = __shfl_sync(CS_ALL_LANES, blockIdx.x * WARPS + threadIdx.x / CS_WARP, 0);
    if (index >= job.tiling.count())
        return;
    const int lane = threadIdx.x % CS_WARP;
    const int column = index / job.tiling.rows, row = index - column * job.tiling.rows;
    const int first = column * job.tiling.width;
    const tile_view tile = {lane, job.data + (size_t)row * CS_ROW_QUADS + lane,
                            job.templates + (size_t)first * CS_ROW_QUADS + lane,
                            job.tables->matrices[lane]};
    const cs_pair pair = {row, first + lane};
    const bool wanted =
        job.tiling.whole_tile(column) >> lane & 1 && !cs_lag_range(job.pairs, pair).empty();
    const float *thresholds = job.thresholds + (size_t)(first + lane) * job.cascade.stage_count;
    const unsigned survivors =
        run_cascade(job, tile, thresholds, __ballot_sync(CS_ALL_LANES, wanted));
    const unsigned turned_away = enqueue(job, pair, lane, survivors);
    if (job.turned_away && lane == 0)
        job.turned_away[index] = turned_away;
}

cs_status reserve_queue(cs_filter_kernel *kernel, screen_job *job) {
    cs_screen_state &screen = kernel->screen;
    const int64_t pairs = (int64_t)job->tiling.rows * job->tiling.templates;
    const int64_t asked = kernel->tuning.queue_capacity;
    const int64_t usual = CS_MIN(QUEUE_PAIRS, cs_scratch_room(kernel, sizeof(cs_pair)));
    job->capacity = (unsigned)CS_MIN(pairs, asked < 0 ? usual : asked);
    CS_TRY(cs_reserve(kernel, screen.queue, job->capacity));
    job->queue = screen.queue;
    if (job->capacity < pairs) {
        CS_TRY(cs_reserve(kernel, screen.turned_away, job->tiling.count()));
        job->turned_away = screen.turned_away;
    }
    return CS_OK;
}

} // namespace

cs_status cs_screen_pairs(cs_filter_kernel *kernel, const cs_peak_job &job,
                          cs_pair_set *survivors) {
    const cs_screen_state &screen = kernel->screen;
    const int processors = cs_cuda_properties(kernel->device).multiProcessorCount;
    screen_job work = {};
    work.cascade = screen.cascade;
    work.tiling = cs_tiling::of(job, TILES_A_WARP * WARPS * BLOCKS * processors);
    work.pairs = job;
    work.tables = screen.tables;
    work.data = screen.data;
    work.templates = screen.templates + (size_t)job.first_template * CS_ROW_QUADS;
    work.thresholds = screen.thresholds + (size_t)job.first_template * screen.cascade.stage_count;
    work.counts = screen.counts;
    CS_TRY(reserve_queue(kernel, &work));
    *survivors = {work.tiling, work.counts, work.queue, work.capacity, work.turned_away};
    return cs_launch(kernel->device, screen_tiles, cs_divide_up(work.tiling.count(), WARPS),
                     WARPS * CS_WARP, 0, work);
}
