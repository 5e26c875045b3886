#include "kernels/shared/excess.h"
#include "kernels/cpu/search/steps.h"

cs_status CS_STEP(find_excess)(cs_device *device, const cs_segment_set *data,
                               const cs_excess_search *job) {
#pragma omp parallel for num_threads(device->threads)
    for (int32_t row = 0; row < job->rows; row++) {
        const cs_segment_set own_data = *data; /* copies, which no store can change */
        const cs_excess_search own_job = *job;
        cs_complex *restrict inputs = job->scratch + (int64_t)row * job->length;
        for (int32_t i = 0; i < own_job.length; i++)
            cs_store(&inputs[i], cs_excess_input(&own_data, &own_job, row, i));
    }
    CS_TRY(CS_STEP(long_inverse_fft)(device, job->length, job->rows, job->scratch));
#pragma omp parallel for num_threads(device->threads)
    for (int32_t row = 0; row < job->rows; row++)
        for (int32_t tick = 0; tick < job->ticks; tick++)
            cs_note_excess(data, job, row, tick);
    return CS_OK;
}
