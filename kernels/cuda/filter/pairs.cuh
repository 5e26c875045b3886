/* Which pairs of a job a kernel works on: all of them, or the screen's survivors. */
#ifndef CS_KERNELS_CUDA_FILTER_PAIRS_CUH
#define CS_KERNELS_CUDA_FILTER_PAIRS_CUH

#include "kernels/cuda/warp.cuh"
#include "kernels/filter.h"

/* Both count from the job's first. */
struct __align__(8) cs_pair {
    int row, templ;
};

/* A tile is one data row with up to 32 neighbouring templates, so that a word can mark any of its
 * pairs. Tiles are numbered row by row within a column of templates: those that run at the same
 * time then share their templates in the cache. */
struct cs_tiling {
    int rows, templates;
    int width, columns;

    /* The widest tiles that still number about `wanted`, evened out over the columns. */
    static cs_tiling of(const cs_peak_job &job, int wanted) {
        const int64_t pairs = (int64_t)job.data_count * job.template_count;
        const int64_t widest = CS_MAX(1, CS_MIN(CS_WARP, pairs / wanted));
        const int columns = (int)cs_divide_up(job.template_count, widest);
        return {job.data_count, job.template_count, (int)cs_divide_up(job.template_count, columns),
                columns};
    }

    __host__ __device__ int count() const {
        return rows * columns;
    }

    __device__ unsigned whole_tile(int column) const {
        return CS_ALL_LANES >> (CS_WARP - min(width, templates - column * width));
    }
};

struct cs_screen_counts {
    unsigned survivors; /* those that the queue turned away included */
    unsigned passed[CS_MAX_SCREEN_STAGES];
};

struct cs_pair_set {
    cs_tiling tiling;
    const cs_screen_counts *screen; /* NULL: every pair */
    const cs_pair *queue;
    unsigned capacity;
    const unsigned *turned_away; /* a word a tile; read only if the queue overflowed */
};

/* Calls visit(pair) for one block's share of a set: a stretch of the queue, then every so many
 * tiles. A queued pair counts as a tile of one, so that visit is compiled only once. */
template <typename Visit>
__device__ __forceinline__ void cs_for_each_pair(const cs_pair_set &set, Visit visit) {
    const unsigned survivors = set.screen ? set.screen->survivors : 0;
    const unsigned long long queued = min(survivors, set.capacity);
    unsigned entry = (unsigned)(queued * blockIdx.x / gridDim.x);
    const unsigned end = (unsigned)(queued * (blockIdx.x + 1) / gridDim.x);
    int tile = set.screen && survivors <= set.capacity ? set.tiling.count() : blockIdx.x;
    while (entry < end || tile < set.tiling.count()) {
        cs_pair corner;
        unsigned marked = 1;
        if (entry < end) {
            corner = set.queue[entry++];
        } else {
            const int column = tile / set.tiling.rows;
            corner = {tile - column * set.tiling.rows, column * set.tiling.width};
            marked = set.screen ? set.turned_away[tile] : set.tiling.whole_tile(column);
            tile += gridDim.x;
        }
        while (marked)
            visit(cs_pair{corner.row, corner.templ + (int)cs_take_mark(marked)});
    }
}

#endif
