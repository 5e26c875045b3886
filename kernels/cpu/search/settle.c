#include <stdlib.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/cluster.h"

typedef struct {
    uint64_t key;
    int64_t index;
} keyed_index;

static int by_key(const void *a, const void *b) {
    const uint64_t left = ((const keyed_index *)a)->key, right = ((const keyed_index *)b)->key;
    return (left > right) - (left < right);
}

cs_status cs_settle(cs_device *device, const cs_template_table *table, const cs_segment_set *data,
                    const cs_settlement *job, const cs_point **triggers, int64_t *count) {
    const int64_t total = job->peak_count;
    CS_TRY(CS_GROW_DEVICE_ARRAY(job->scratch_pool, *job->scratch,
                                total * (sizeof(cs_point) + sizeof(keyed_index) + 1)));
    cs_point *points = (cs_point *)*job->scratch;
    keyed_index *order = (keyed_index *)(points + total);
    uint8_t *keep = (uint8_t *)(order + total);

    for (int64_t i = 0; i < total; i++)
        order[i] = (keyed_index){cs_peak_key(job, &job->peaks[i]), i};
    qsort(order, total, sizeof *order, by_key);
    for (int64_t i = 0; i < total; i++)
        points[i] = cs_point_of(job, &job->peaks[order[i].index]);
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16)
    for (int64_t i = 0; i < total; i++)
        if (i == 0 || points[i].member != points[i - 1].member)
            cs_find_edges(table, data, points[i].member, job->edges);
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16)
    for (int64_t i = 0; i < total; i++)
        cs_evaluate_point(table, data, job, &points[i]);
    for (int64_t i = 0; i < total; i++)
        cs_check_margin(table, job, &job->peaks[order[i].index], &points[i]);
    for (int64_t i = 0; i < total; i++)
        cs_cluster_point(table, job, points, i, keep);

    int64_t kept = 0;
    for (int64_t i = 0; i < total; i++)
        if (keep[i])
            points[kept++] = points[i];
    if (job->tiles) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 4)
        for (int64_t i = 0; i < kept; i++)
            cs_veto_sine_gaussian(table, data, job, &points[i]);
    }
    *triggers = points;
    *count = kept;
    return CS_OK;
}
