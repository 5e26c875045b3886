#include <string.h>

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/coherent.h"
#include "kernels/shared/wave.h"

static void correlate(const cs_template_table *table, const cs_series_job *job, int32_t index) {
    const cs_series_row row = job->rows[index];
    const cs_wave wave = cs_wave_of(table, row.entry);
    const int32_t step = job->decimation;
    const int32_t end = CS_MIN(cs_divide_up(wave.band.end_bin, step), job->bins);
    const cs_complex *restrict spectrum = row.spectrum;
    cs_complex *restrict series = job->series + (int64_t)index * job->length;
    memset(series, 0, job->length * sizeof *series);
    for (int32_t first = cs_divide_up(wave.band.first_bin, step); first < end;) {
        const cs_placed_piece placed = cs_piece_at(&wave, first * step);
        const int32_t stop = CS_MIN(cs_divide_up(placed.end_bin, step), end);
        for (int32_t j = first; j < stop; j++)
            cs_store(&series[j],
                     cs_multiply(spectrum[j],
                                 cs_scale(cs_piece_conjugate(&placed, j * step, 0), row.scale)));
        first = stop;
    }
}

static cs_status make_series(cs_device *device, const cs_template_table *table,
                             const cs_series_job *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic)
    for (int32_t index = 0; index < job->count; index++)
        correlate(table, job, index);
    return CS_STEP(long_inverse_fft)(device, job->length, job->count, job->series);
}

static cs_status scan(cs_device *device, const cs_follow_job *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic)
    for (int32_t index = 0; index < job->lead_count; index++)
        for (int32_t slide = 0; slide <= job->leads[index].ring.slides; slide++)
            cs_scan_slide(job, index, slide);
    return CS_OK;
}

static void score_hit(const cs_follow_job *job, cs_hit *hit) {
    const cs_lead *lead = &job->leads[hit->lead];
    cs_coherent_inputs inputs = {0};
    float tempers[CS_NETWORK_SIZE] = {0};
    cs_gather_values(job, hit, 0, 1, &inputs);
    cs_find_peaks_and_temper(job, hit, &inputs, tempers);
    hit->coherence =
        cs_coherence_of(lead, &inputs, cs_sum_cells(job, lead, &inputs, tempers, 0, 1));
}

static cs_status score(cs_device *device, const cs_follow_job *job, int32_t hit_count) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 4)
    for (int32_t index = 0; index < hit_count; index++)
        score_hit(job, &job->hits[index]);
    return CS_OK;
}

const struct cs_follow_ops CS_VARIANT(cs_cpu_follow_ops) = {make_series, scan, score};
