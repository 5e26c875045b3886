#include "kernels/shared/cluster.h"
#include "kernels/cpu/search/steps.h"

cs_status CS_STEP(cluster)(cs_device *device, const cs_clustering *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 4096)
    for (int64_t i = 0; i < job->count; i++)
        if (cs_starts_open_run(job, i))
            cs_cluster_run(job, (cs_team){0, 1}, i);
    return CS_OK;
}

cs_status CS_STEP(keep_points)(cs_device *device, const cs_point_selection *job,
                               cs_scratch *scratch, int64_t *kept) {
    (void)device;
    (void)scratch;
    *kept = 0;
    for (int64_t i = 0; i < job->count; i++)
        if (cs_point_is_trigger(job, &job->points[i]))
            job->points[(*kept)++] = job->points[i];
    return CS_OK;
}
