#include "lib/placement/strain_noise.h"

#include "lib/units.h"

enum { SEGMENT_SECONDS = 8, PIECE_SECONDS = 256, PIECES = 4, MOST_SURVEYED_SECONDS = 16384 };

typedef struct {
    cs_device *device;
    cs_strain_options options;
    cs_strain *strain;
    cs_strain_reader *reader;
    cs_chunk chunk;
} measuring;

/* Of a long run, only a part in its longest stretch is looked through. */
static void choose_span(const cs_noise_witness *detector, cs_strain_options *options) {
    const double first = (double)options->gps_start_time;
    const double last = options->gps_end_time ? (double)options->gps_end_time : INFINITY;
    cs_interval longest = {0, 0};
    double seconds = 0;
    for (int64_t i = 0; i < detector->held.count; i++) {
        const cs_interval held = detector->held.items[i];
        const cs_interval part = {fmax(held.start, first), fmin(held.end, last)};
        seconds += fmax(part.end - part.start, 0);
        longest = part.end - part.start > longest.end - longest.start ? part : longest;
    }
    options->condition.psd_segment_length = longest.end - longest.start < 100 ? 2 : 4;
    options->condition.psd_segment_stride = options->condition.psd_segment_length / 2;
    if (seconds <= 2 * MOST_SURVEYED_SECONDS || options->segment_file)
        return;
    options->gps_start_time = (int64_t)longest.start + options->condition.pad_data;
    options->gps_end_time = (int64_t)fmin(longest.end, longest.start + MOST_SURVEYED_SECONDS) -
                            options->condition.pad_data;
}

static void choose_options(const cs_noise_witness *detector, cs_extent band,
                           cs_strain_options *options) {
    int32_t rate = detector->rate;
    while (rate % 8 == 0 && rate >= 4 * band.most)
        rate /= 2;

    options->condition =
        (cs_condition_settings){.sample_rate = rate,
                                .low_frequency_cutoff = band.least,
                                .strain_high_pass = 0.75 * band.least,
                                .normalize_strain = options->condition.normalize_strain,
                                .pad_data = 1,
                                .segment_length = SEGMENT_SECONDS,
                                .chunk_length = PIECE_SECONDS};
    choose_span(detector, options);
}

static cs_status add_detector(measuring *job, cs_strain_source source, double share, int64_t bins,
                              double *inverse_psd) {
    const cs_strain_request request = {.options = &job->options, .threads = job->device->threads};
    CS_TRY(cs_strain_open(source, &request, &job->strain));
    CS_TRY(cs_strain_reader_create(job->strain, job->device, NULL, &job->reader));
    const cs_strain_plan *plan = cs_strain_plan_of(job->strain);
    const int32_t pieces = CS_MIN(plan->chunk_count, PIECES);
    const int64_t nyquist_bin = SEGMENT_SECONDS * job->options.condition.sample_rate / 2;
    for (int32_t piece = 0; piece < pieces; piece++) {
        const int32_t chunk = (2 * piece + 1) * plan->chunk_count / (2 * pieces);
        CS_TRY(cs_strain_read_chunk(job->reader, &plan->chunks[chunk], &job->chunk,
                                    &(cs_stage_times){0}));
        for (int64_t k = 0; k < CS_MIN(bins, nyquist_bin); k++)
            inverse_psd[k] += job->chunk.inverse_psds[k] * share / pieces;
    }
    return CS_OK;
}

cs_status cs_noise_of_strain(const cs_noise_witness *detectors, int count, cs_extent band,
                             int threads, cs_pool *pool, cs_noise_curve *curve) {
    const int64_t bins = (int64_t)(band.most * SEGMENT_SECONDS) + 1;
    double *frequencies, *inverse_psd;
    CS_TRY(CS_HOST_ARRAY(pool, frequencies, bins));
    CS_TRY(CS_HOST_ARRAY(pool, inverse_psd, bins));
    cs_device *cpu = NULL;
    cs_status status =
        cs_device_open(&(cs_device_request){.kind = CS_DEVICE_CPU, .threads = threads}, &cpu);
    int passed_over = 0;
    for (int d = 0; d < count && status == CS_OK; d++) {
        measuring job = {.device = cpu, .options = detectors[d].options};
        choose_options(&detectors[d], band, &job.options);
        status = add_detector(&job, detectors[d].source, 1.0 / count, bins, inverse_psd);
        if (status != CS_OK && detectors[d].is_optional && job.strain &&
            cs_strain_plan_of(job.strain)->is_empty && ++passed_over < count)
            status = CS_OK;
        cs_pool_release(&job.chunk.pool);
        cs_strain_reader_destroy(job.reader);
        cs_strain_close(job.strain);
    }
    cs_device_close(cpu);
    CS_TRY(status);
    const double measured_share = (double)(count - passed_over) / count;
    /* Bands without noise have no weight, and a curve may end early but not have gaps. */
    double *psd = inverse_psd;
    int64_t rows = 0;
    for (int64_t k = 0; k < bins; k++)
        if (inverse_psd[k] > 0) {
            frequencies[rows] =
                rows == 0 ? fmin(1.0 * k / SEGMENT_SECONDS, band.least) : 1.0 * k / SEGMENT_SECONDS;
            psd[rows++] = measured_share / (inverse_psd[k] * CS_DYNAMIC_RANGE * CS_DYNAMIC_RANGE);
        }
    *curve = (cs_noise_curve){"the strain's PSD", NULL, frequencies, psd, rows};
    return rows > 1 ? CS_OK
                    : cs_fail(CS_BAD_INPUT, "the strain has no noise above %g Hz", band.least);
}
