#include <string.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/excess.h"

static void whiten_row(const cs_segment_set *data, const cs_excess_search *job, int32_t row) {
    const int32_t length = job->length, start = cs_excess_row_start(job, row);
    const int32_t end = CS_MIN(length, data->samples / 2 - start);
    const cs_complex *restrict bins = cs_spectrum_of(data, job->segment);
    const float *restrict inverse = cs_psd_of(data, data->windows[job->segment].psd).inverse;
    cs_complex *restrict inputs = job->scratch + (int64_t)row * length;
    memset(inputs, 0, length * sizeof *inputs);
    for (int32_t i = CS_MAX(-start, 0); i < end; i++) {
        const cs_complex bin = {bins[start + i].re, bins[start + i].im};
        cs_store(&inputs[i], cs_excess_input(bin, inverse[start + i], i, length));
    }
}

cs_status CS_STEP(find_excess)(cs_device *device, const cs_segment_set *data,
                               const cs_excess_search *job) {
#pragma omp parallel for num_threads(device->threads)
    for (int32_t row = 0; row < job->rows; row++)
        whiten_row(data, job, row);
    CS_TRY(CS_STEP(long_inverse_fft)(device, job->length, job->rows, job->scratch));
#pragma omp parallel for num_threads(device->threads)
    for (int32_t row = 0; row < job->rows; row++)
        for (int32_t tick = 0; tick < job->ticks; tick++)
            cs_note_excess(data, job, row, tick);
    return CS_OK;
}
