/* Which pairs of a job a kernel works on: all of them, or those of a list. */
#ifndef CS_KERNELS_CUDA_FILTER_PAIRS_CUH
#define CS_KERNELS_CUDA_FILTER_PAIRS_CUH

#include "kernels/cuda/warp.cuh"
#include "kernels/filter.h"

/* A tile is one data row with up to 32 neighbouring templates, so that a word has a bit for each of
 * its pairs. Tiles are numbered row by row within a column of templates: those that run at the same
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

struct cs_pair_set {
    cs_pair_list list; /* empty where the tiling holds the pairs */
    cs_tiling tiling;  /* empty where the list does */

    __device__ int listed() const {
        return list.count ? *list.count : list.capacity;
    }

    __device__ int64_t size() const {
        return listed() + (int64_t)tiling.rows * tiling.templates;
    }
};

/* Calls visit(pair, its place) for one block's share of a set: a run of the list, or every so many
 * tiles. A listed pair counts as a tile of one, so that visit is compiled only once. */
template <typename Visit>
__device__ __forceinline__ void cs_for_each_pair(const cs_peak_job &job, const cs_pair_set &set,
                                                 Visit visit) {
    const unsigned long long listed = set.listed();
    int entry = (int)(listed * blockIdx.x / gridDim.x);
    const int end = (int)(listed * (blockIdx.x + 1) / gridDim.x);
    int tile = blockIdx.x;
    while (entry < end || tile < set.tiling.count()) {
        cs_pair corner;
        int place, width;
        if (entry < end) {
            place = entry++;
            corner = set.list.pairs[place];
            width = corner.row >= 0;
        } else {
            const int column = tile / set.tiling.rows, first = column * set.tiling.width;
            corner = {tile - column * set.tiling.rows, job.first_template + first};
            place = corner.row * set.tiling.templates + first;
            width = min(set.tiling.width, set.tiling.templates - first);
            tile += gridDim.x;
        }
        while (width-- > 0)
            visit(cs_pair{corner.row, corner.templ + width}, place + width);
    }
}

#endif
