/* Which pairs a kernel works on: the tiles of a job's rectangles, or those of a list. */
#ifndef CS_KERNELS_CUDA_FILTER_PAIRS_CUH
#define CS_KERNELS_CUDA_FILTER_PAIRS_CUH

#include "kernels/cuda/warp.cuh"
#include "kernels/shared/pair_rule.h"

constexpr int CS_TILE_TEMPLATES = 16;

/* Neighbouring rows with up to so many neighbouring templates. */
struct cs_tile {
    cs_pair corner;
    int height, width;
    int packed_row;                /* counts through all the rectangles' rows */
    int first_place, places_a_row; /* count through all their pairs, row by row */
};

/* Travels as a kernel's argument, which saves an upload. Tiles are numbered down each
 * column of templates: those that run at the same time then share their templates in the cache. */
struct cs_tiling {
    struct start {
        int tile, row, place;
    };
    int count, tallest;
    cs_rectangle rectangles[CS_BATCH_RECTANGLES];
    start starts[CS_BATCH_RECTANGLES + 1];

    static cs_tiling of(const cs_peak_job &job, int tallest) {
        cs_tiling tiling = {};
        tiling.count = cs_rectangle_count(&job);
        tiling.tallest = tallest;
        for (int i = 0; i < tiling.count; i++) {
            const cs_rectangle area = tiling.rectangles[i] = cs_rectangle_of(&job, i);
            const start before = tiling.starts[i];
            tiling.starts[i + 1] = {before.tile + tiling.levels(area) * columns(area),
                                    before.row + area.row_count,
                                    before.place + area.row_count * area.template_count};
        }
        return tiling;
    }

    __host__ __device__ start end() const {
        return starts[count];
    }

    static __host__ __device__ int columns(cs_rectangle area) {
        return (area.template_count + CS_TILE_TEMPLATES - 1) / CS_TILE_TEMPLATES;
    }

    __host__ __device__ int levels(cs_rectangle area) const {
        return (area.row_count + tallest - 1) / tallest;
    }

    /* The rectangle that holds a tile or a packed row. */
    __device__ int find(int start::*field, int index) const {
        int low = 0;
        for (int high = count - 1; low < high;) {
            const int middle = (low + high + 1) / 2;
            if (starts[middle].*field <= index)
                low = middle;
            else
                high = middle - 1;
        }
        return low;
    }

    __device__ int job_row(int packed_row) const {
        const int found = find(&start::row, packed_row);
        return rectangles[found].first_row + packed_row - starts[found].row;
    }

    /* A rectangle's columns differ in width by one at most. */
    __device__ cs_tile tile(int index) const {
        const int found = find(&start::tile, index);
        const cs_rectangle area = rectangles[found];
        const int within = index - starts[found].tile, all = columns(area);
        const int column = within / levels(area), row = (within - column * levels(area)) * tallest;
        const int narrow = area.template_count / all, wide = area.template_count - narrow * all;
        const int first = column * narrow + min(column, wide);
        return {{area.first_row + row, area.first_template + first},
                min(tallest, area.row_count - row),
                narrow + (column < wide),
                starts[found].row + row,
                starts[found].place + row * area.template_count + first,
                area.template_count};
    }
};

/* Stretches of a tiling's tiles, each of which is cut into pieces for as many blocks. A piece may
 * be empty. */
struct cs_tile_cuts {
    struct stretch {
        int first_tile, first_block;
        int height, levels, columns;
    };
    int count, tiles, blocks;
    stretch stretches[3];

    void add(int tile_count, int height, int levels, int columns) {
        stretches[count++] = {tiles, blocks, height, levels, columns};
        tiles += tile_count;
        blocks += tile_count * levels * columns;
    }

    __device__ cs_tile tile(const cs_tiling &tiling, int block) const {
        int found = count - 1;
        while (stretches[found].first_block > block)
            found--;
        const stretch own = stretches[found];
        const int index = block - own.first_block, pieces = own.levels * own.columns;
        const cs_tile whole = tiling.tile(own.first_tile + index / pieces);
        const int width = (whole.width + own.columns - 1) / own.columns;
        const int row = index % own.levels * own.height,
                  templ = index % pieces / own.levels * width;
        return {{whole.corner.row + row, whole.corner.templ + templ},
                min(own.height, whole.height - row),
                min(width, whole.width - templ),
                whole.packed_row + row,
                whole.first_place + row * whole.places_a_row + templ,
                whole.places_a_row};
    }
};

/* Of a list; where that has no array, of the job's own rectangle, row by row. */
__device__ __forceinline__ cs_pair cs_pair_at(const cs_peak_job &job, const cs_pair *listed,
                                              int place) {
    return listed ? listed[place]
                  : cs_pair{place / job.template_count,
                            job.first_template + place % job.template_count};
}

__device__ __forceinline__ int cs_listed(const cs_pair_list &list) {
    return list.count ? *list.count : list.capacity;
}

/* Calls visit(pair, its place) for one block's share of a list. Blocks take short runs in turn, so
 * that a run keeps its row. Without an array, the runs go down a column of templates, which those
 * that work at the same time then share in the cache. */
template <typename Visit>
__device__ __forceinline__ void cs_for_each_pair(const cs_peak_job &job, const cs_pair_list &list,
                                                 Visit visit) {
    constexpr int RUNS_A_BLOCK = 16;
    const int listed = cs_listed(list);
    const int length = max(min(listed / (RUNS_A_BLOCK * (int)gridDim.x), CS_WARP), 1);
    const int rows = list.pairs ? 1 : job.data_count, width = listed / rows;
    for (int run = blockIdx.x; run / rows * length < width; run += gridDim.x) {
        const int row = run % rows, first = run / rows * length;
        for (int i = first; i < min(first + length, width); i++) {
            const cs_pair pair = list.pairs ? list.pairs[i] : cs_pair{row, job.first_template + i};
            if (pair.row >= 0)
                visit(pair, row * width + i);
        }
    }
}

#endif
