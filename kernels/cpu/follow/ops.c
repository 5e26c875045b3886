#include <string.h>

#include "kernels/cpu/filter/vectors.h"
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

/* Whether the loudest values of its windows could lift a slide to its floor. Nearly none can, and
 * whole vectors, which take in a few earlier samples too, show that soonest. */
static bool may_reach_floor(const cs_follow_job *job, const cs_lead *lead, int32_t slide) {
    float power = 0;
    for (int32_t i = 0; i < job->sky.detector_count - 1; i++) {
        const cs_slid_window window =
            cs_slid_window_of(job, lead, slide, i + (i >= lead->detector));
        const int32_t reach = cs_peak_reach(lead, window) / 2;
        cs_floats most = {0};
        for (int32_t end = reach + 2; end > -reach; end -= CS_FLOAT_LANES) {
            const cs_floats low = cs_load_floats(window.series + end - CS_FLOAT_LANES),
                            high = cs_load_floats(window.series + end - CS_FLOAT_LANES / 2);
            most = cs_max_floats(most, cs_unzip(low * low, high * high, 0) +
                                           cs_unzip(low * low, high * high, 1));
        }
        for (int lanes = CS_FLOAT_LANES; lanes > 1; lanes /= 2)
            most = lanes > 4 ? cs_max_floats(cs_unzip_blocks(most, most, 0),
                                             cs_unzip_blocks(most, most, 1))
                             : cs_max_floats(cs_unzip(most, most, 0), cs_unzip(most, most, 1));
        power += most[0] * window.gain * window.gain;
    }
    const float rounding = 1e-5f;
    return cs_loose_slide_bound(lead, (1 + rounding) * power) >= job->floors[slide];
}

static cs_status scan(cs_device *device, const cs_follow_job *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic)
    for (int32_t index = 0; index < job->lead_count; index++)
        for (int32_t slide = 0; slide <= job->leads[index].ring.slides; slide++)
            if (may_reach_floor(job, &job->leads[index], slide))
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
