/* A warp a query: its lanes take a branch's children, and then the cells of each match. */
#include "kernels/cuda/match/find.cuh"

#include "kernels/cuda/device.cuh"
#include "kernels/shared/match.h"

namespace {

constexpr int WARPS = 4;
static_assert(CS_TREE_FAN == CS_WARP && CS_MATCH_CELLS == 2 * CS_WARP);

struct warp_memory {
    cs_match_row query;
    cs_ruler ruler;
    /* The branches on the way down, less the children that have been visited. */
    float gaps[CS_TREE_DEPTH][CS_WARP];
    int32_t children[CS_TREE_DEPTH][CS_WARP];
};

__device__ float match_row(const warp_memory &own, const float offsets[2], const cs_match_row *row,
                           float lag, const cs_match_search &search) {
    float match = 0;
    for (int step = 0; step < CS_CLIMB_STEPS; step++) {
        const cs_overlap low = cs_overlap_term(&own.query, row, cs_lane(), offsets[0], lag);
        const cs_overlap high =
            cs_overlap_term(&own.query, row, cs_lane() + CS_WARP, offsets[1], lag);
        const cs_overlap sum = {cs_warp_sum(cs_add(low.plain, high.plain)),
                                cs_warp_sum(cs_add(low.first, high.first)),
                                cs_warp_sum(cs_add(low.second, high.second))};
        if (!cs_climb(sum, &own.ruler, search.least, search.enough, &lag, &match))
            break;
    }
    return match;
}

/* Returns the lag of this lane's child. */
__device__ float open_branch(warp_memory &own, const cs_match_branch *branch, int depth) {
    const int lane = cs_lane();
    const cs_separation apart =
        cs_ruler_measure(&own.ruler, &branch->centres[0][lane], CS_TREE_FAN);
    own.gaps[depth][lane] = apart.distance - branch->radii[lane];
    own.children[depth][lane] = branch->children[lane];
    return apart.lag;
}

__global__ void __launch_bounds__(WARPS *CS_WARP)
    find_matches(const __grid_constant__ cs_match_job job) {
    __shared__ warp_memory memory[WARPS];
    const int64_t index = cs_warp_index();
    if (index >= job.query_count)
        return;
    const int lane = cs_lane();
    warp_memory &own = memory[threadIdx.x / CS_WARP];
    const cs_match_row *query =
        job.queries + (job.query_numbers ? job.query_numbers[index] : index);
    cs_warp_copy(&own.query, query);
    if (lane == 0)
        cs_ruler_make(&own.query.sketch, job.axis.nodes, &own.ruler);
    __syncwarp();
    const float offsets[2] = {job.axis.cells[lane] - own.ruler.mean_hertz,
                              job.axis.cells[lane + CS_WARP] - own.ruler.mean_hertz};

    cs_match_search search = cs_match_search_start(&job);
    /* Only a lowest branch has rows, so one set of lags is enough. */
    float lag = open_branch(own, job.tree, 0);
    for (int depth = 0; depth >= 0;) {
        const float gap = own.gaps[depth][lane], least = -cs_warp_max(-gap);
        if (!(least < search.reach)) {
            depth--;
            continue;
        }
        const int nearest = __ffs((int)__ballot_sync(CS_ALL_LANES, gap == least)) - 1;
        const int32_t child = __shfl_sync(CS_ALL_LANES, own.children[depth][lane], nearest);
        if (lane == nearest)
            own.gaps[depth][lane] = INFINITY;
        if (child >= 0) {
            lag = open_branch(own, job.tree + child, ++depth);
            continue;
        }
        const float match = match_row(own, offsets, job.rows + ~child,
                                      __shfl_sync(CS_ALL_LANES, lag, nearest), search);
        if (cs_match_search_take(&search, &job, ~child, match) && lane == 0)
            job.links[index * job.link_capacity + search.found.link_count - 1] = ~child;
    }
    if (lane == 0)
        job.results[index] = search.found;
}

} // namespace

cs_status cs_cuda_find_matches(cs_device *device, const cs_match_job *job) {
    return cs_launch(device, find_matches, (unsigned)cs_divide_up(job->query_count, WARPS),
                     WARPS * CS_WARP, 0, *job);
}
