#include "lib/condition/intake.h"

#include "base/clock.h"
#include "lib/units.h"

/* A batch is read at once. A piece is filtered at once, which takes a GPU as long for any size. */
enum { BATCH_SAMPLES = 1 << 20, CPU_PIECE_SAMPLES = 1 << 21, GPU_PIECE_SAMPLES = 1 << 25 };

/* In seconds: a piece gives `step` of the result, and needs `margin` more on each side. */
typedef struct {
    int64_t step, margin;
} piece_size;

static piece_size size_pieces(const cs_condition_settings *settings, int32_t rate,
                              cs_device_kind kind) {
    const double frequency = settings->strain_high_pass;
    const int64_t reach = frequency > 0 ? cs_butterworth_reach(CS_HIGH_PASS, frequency / rate) : 0;
    const int64_t margin =
        cs_divide_up(reach + cs_resampler_tap_count(rate / settings->sample_rate), rate);
    const int64_t samples = kind == CS_DEVICE_GPU ? GPU_PIECE_SAMPLES : CPU_PIECE_SAMPLES;
    return (piece_size){CS_MAX(samples / rate, 32 * margin), margin};
}

size_t cs_intake_memory(const cs_condition_settings *settings, int32_t input_rate,
                        int64_t seconds) {
    const piece_size size = size_pieces(settings, input_rate, CS_DEVICE_GPU);
    const int64_t held = seconds > size.step ? size.step + 4 * size.margin : seconds;
    return held * input_rate * sizeof(double);
}

cs_status cs_intake_start(const cs_conditioning *job, cs_workspace *work, cs_intake *intake) {
    *intake = (cs_intake){.job = job, .work = work};
    for (int i = 0; i < 2 && work->pool.device->kind == CS_DEVICE_GPU; i++)
        CS_TRY(CS_MAPPED_ARRAY(&work->pool, intake->batches[i], BATCH_SAMPLES));
    return cs_resampler_design(&work->pool, job->input_rate / job->settings->sample_rate,
                               &intake->resampler);
}

static cs_status read_batch(cs_intake *intake, cs_span span, double *samples) {
    const cs_conditioning *job = intake->job;
    cs_device *device = intake->work->pool.device;
    if (device->kind != CS_DEVICE_GPU)
        return job->read(job->source, span, samples);
    double *batch = intake->batches[intake->next_batch ^= 1];
    CS_TRY(job->read(job->source, span, batch));
    CS_TRY(cs_device_wait(device)); /* the other batch is then free */
    return cs_upload(device, samples, batch,
                     cs_span_length(span) * job->input_rate * sizeof *batch);
}

static cs_status load(cs_intake *intake, cs_span span, double *samples, double *seconds) {
    const int64_t rate = intake->job->input_rate, step = BATCH_SAMPLES / rate;
    const double started = cs_now();
    for (int64_t start = span.start; start < span.end; start += step)
        CS_TRY(read_batch(intake, (cs_span){start, CS_MIN(start + step, span.end)},
                          samples + (start - span.start) * rate));
    *seconds += cs_now() - started;
    return CS_OK;
}

cs_status cs_intake_run(cs_intake *intake, cs_span span, cs_time_series strain,
                        double *reading_seconds) {
    const cs_condition_settings *settings = intake->job->settings;
    cs_pool *pool = &intake->work->pool;
    const int32_t rate = intake->job->input_rate;
    const piece_size size = size_pieces(settings, rate, pool->device->kind);
    const int64_t longest = CS_MIN(cs_span_length(span), size.step + 2 * size.margin);
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, intake->raw, longest * rate));
    if (cs_span_length(span) > size.step)
        CS_TRY(CS_GROW_DEVICE_ARRAY(pool, intake->overlap, 2 * size.margin * rate));
    for (int64_t start = span.start, read = start; start < span.end; start += size.step) {
        const cs_span given = {start, CS_MIN(start + size.step, span.end)};
        const cs_span piece = cs_span_overlap(cs_span_widen(given, size.margin, size.margin), span);
        const cs_time_series raw = {intake->raw, cs_span_length(piece) * rate, rate};
        /* What the last piece shares with this one is not read again. */
        const int64_t kept = (read - piece.start) * rate;
        CS_TRY(cs_copy(pool->device, raw.samples, intake->overlap, kept * sizeof *raw.samples));
        CS_TRY(load(intake, (cs_span){read, piece.end}, raw.samples + kept, reading_seconds));
        read = piece.end;
        const int64_t shared = given.end < span.end ? (read - given.end + size.margin) * rate : 0;
        CS_TRY(cs_copy(pool->device, intake->overlap, raw.samples + raw.count - shared,
                       shared * sizeof *raw.samples));
        if (settings->strain_high_pass > 0)
            CS_TRY(cs_butterworth(intake->work, raw, CS_HIGH_PASS, settings->strain_high_pass));
        CS_TRY(cs_resample(pool->device, &intake->resampler, raw,
                           CS_DYNAMIC_RANGE / cs_strain_unit(settings),
                           (start - piece.start) * rate,
                           cs_time_series_part(strain, (start - span.start) * strain.rate,
                                               cs_span_length(given) * strain.rate)));
    }
    return CS_OK;
}
