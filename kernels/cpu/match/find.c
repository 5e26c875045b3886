#include "kernels/cpu/match/find.h"

#include "kernels/shared/match.h"

typedef struct {
    const cs_match_job *job;
    const cs_match_row *query;
    cs_ruler ruler;
    cs_match_search search;
    int32_t *links;
} walker;

static cs_overlap overlap_at(const walker *self, const cs_match_row *row, float lag) {
    const cs_match_row *query = self->query;
    const float *hertz = self->job->axis.cells, mean = self->ruler.mean_hertz;
    float sums[6][CS_SKETCH_NODES] __attribute__((aligned(64))) = {{0}};
    for (int first = 0; first < CS_MATCH_CELLS; first += CS_SKETCH_NODES)
#pragma omp simd
        for (int lane = 0; lane < CS_SKETCH_NODES; lane++) {
            const int cell = first + lane;
            const cs_overlap term = cs_overlap_term(query, row, cell, hertz[cell] - mean, lag);
            sums[0][lane] += term.plain.re;
            sums[1][lane] += term.plain.im;
            sums[2][lane] += term.first.re;
            sums[3][lane] += term.first.im;
            sums[4][lane] += term.second.re;
            sums[5][lane] += term.second.im;
        }
    typedef float four __attribute__((vector_size(16), may_alias));
    float totals[6];
    for (int i = 0; i < 6; i++) {
        const four *quarters = (const four *)sums[i];
        const four sum = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
        totals[i] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
    return (cs_overlap){{totals[0], totals[1]}, {totals[2], totals[3]}, {totals[4], totals[5]}};
}

static void match_row(walker *self, int32_t number, float lag) {
    const cs_match_row *row = self->job->rows + number;
    cs_match_search *search = &self->search;
    float match = 0;
    for (int step = 0; step < CS_CLIMB_STEPS; step++)
        if (!cs_climb(overlap_at(self, row, lag), &self->ruler, search->least, search->enough, &lag,
                      &match))
            break;
    if (cs_match_search_take(search, self->job, number, match))
        self->links[search->found.link_count - 1] = number;
}

static void prefetch_row(const cs_match_row *row) {
    for (size_t byte = sizeof row->sketch; byte < sizeof *row; byte += 64)
        __builtin_prefetch((const char *)row + byte);
}

// NOLINTNEXTLINE(misc-no-recursion): at most CS_TREE_DEPTH deep
static void walk(walker *self, const cs_match_branch *branch) {
    float gaps[CS_TREE_FAN], lags[CS_TREE_FAN];
    for (int child = 0; child < CS_TREE_FAN; child++) {
        const cs_separation apart =
            cs_ruler_measure(&self->ruler, &branch->centres[0][child], CS_TREE_FAN);
        gaps[child] = apart.distance - branch->radii[child];
        lags[child] = apart.lag;
    }
    int near[CS_TREE_FAN + 1], count = 0;
    for (int child = 0; child < CS_TREE_FAN; child++) {
        near[count] = child;
        count += gaps[child] < self->search.reach;
    }
    for (int i = 0; i < count; i++)
        if (branch->children[near[i]] < 0)
            prefetch_row(self->job->rows + ~branch->children[near[i]]);
    while (count > 0) {
        int nearest = 0;
        for (int i = 1; i < count; i++)
            nearest = gaps[near[i]] < gaps[near[nearest]] ? i : nearest;
        const int child = near[nearest];
        if (!(gaps[child] < self->search.reach))
            return;
        near[nearest] = near[--count];
        if (branch->children[child] < 0)
            match_row(self, ~branch->children[child], lags[child]);
        else
            walk(self, self->job->tree + branch->children[child]);
    }
}

cs_status CS_VARIANT(cs_find_matches)(cs_device *device, const cs_match_job *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 32)
    for (int32_t i = 0; i < job->query_count; i++) {
        walker self = {.job = job,
                       .query = job->queries + (job->query_numbers ? job->query_numbers[i] : i),
                       .search = cs_match_search_start(job),
                       .links = job->links + (int64_t)i * job->link_capacity};
        cs_ruler_make(&self.query->sketch, job->axis.nodes, &self.ruler);
        walk(&self, job->tree);
        job->results[i] = self.search.found;
    }
    return CS_OK;
}
