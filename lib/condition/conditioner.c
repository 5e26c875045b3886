#include "lib/condition/conditioner.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "kernels/backend.h"
#include "lib/condition/gating.h"
#include "lib/condition/intake.h"
#include "lib/condition/segments.h"
#include "lib/condition/variation.h"
#include "lib/units.h"

/* Injections go to the device in batches of so many samples. */
enum { SIGNAL_BATCH = 1 << 20 };

struct cs_conditioner {
    cs_conditioning job;
    cs_workspace work;
    cs_device *host;
    cs_intake intake;
    cs_variation *variation;
    cs_peaks glitches;
    double *signals; /* on the host */
    double *signal_batch, *strain, *without_signals;
    float *psd;
};

size_t cs_conditioner_memory(const cs_condition_settings *settings, int32_t input_rate,
                             int64_t seconds) {
    /* Bytes a sample: the strain, and transforms of half-overlapping frames. */
    const size_t resampled = settings->psd_without_injections ? 48 : 40;
    const int64_t padded = CS_MAX(seconds, settings->segment_length) + 2 * settings->pad_data;
    return cs_intake_memory(settings, input_rate, padded) +
           (resampled * padded * settings->sample_rate +
            CS_MIN(SIGNAL_BATCH, padded * settings->sample_rate) * sizeof(double));
}

cs_status cs_conditioner_create(cs_device *device, const cs_conditioning *conditioning,
                                cs_conditioner **conditioner) {
    cs_conditioner *c = *conditioner = calloc(1, sizeof *c);
    if (!c)
        return cs_fail(CS_FAILED, "out of host memory");
    const cs_condition_settings *settings = conditioning->settings;
    cs_pool *pool = &c->work.pool;
    c->job = *conditioning;
    pool->device = device;
    CS_TRY(cs_intake_start(&c->job, &c->work, &c->intake));
    if (c->job.psd) {
        const int64_t bins = cs_segment_bins(settings);
        CS_TRY(CS_DEVICE_ARRAY(pool, c->psd, bins));
        CS_TRY(cs_upload(device, c->psd, c->job.psd, bins * sizeof *c->psd));
    }
    if (settings->psdvar_segment > 0) {
        CS_TRY(cs_device_open(&(cs_device_request){CS_DEVICE_CPU, .threads = 1}, &c->host));
        CS_TRY(cs_variation_create(&c->work, c->host, settings, &c->variation));
    }
    return CS_OK;
}

void cs_conditioner_destroy(cs_conditioner *conditioner) {
    if (!conditioner)
        return;
    cs_pool_release(&conditioner->work.pool);
    if (conditioner->host)
        cs_device_close(conditioner->host);
    free(conditioner);
}

static cs_status add_signals(cs_conditioner *c, cs_time_series strain, int64_t start) {
    cs_device *device = c->work.pool.device;
    CS_TRY(CS_GROW_HOST_ARRAY(&c->work.pool, c->signals, strain.count));
    memset(c->signals, 0, strain.count * sizeof *c->signals);
    CS_TRY(c->job.hooks.add_signals(c->job.hooks.context, start, strain.rate, strain.count,
                                    c->signals));
    for (int64_t i = 0; i < strain.count; i++)
        if (!(fabs(c->signals[i]) <= CS_LARGEST_STRAIN))
            return cs_fail(
                CS_BAD_INPUT,
                "the injections reach %g in GPS second %lld, and strain cannot be beyond "
                "%g; check their distances and --injection-scale-factor",
                c->signals[i], (long long)(start + i / strain.rate), CS_LARGEST_STRAIN);
    CS_TRY(
        CS_GROW_DEVICE_ARRAY(&c->work.pool, c->signal_batch, CS_MIN(SIGNAL_BATCH, strain.count)));
    for (int64_t first = 0; first < strain.count; first += SIGNAL_BATCH) {
        const cs_add_job job = {{1, CS_MIN(SIGNAL_BATCH, strain.count - first)},
                                c->signal_batch,
                                strain.samples + first,
                                CS_DYNAMIC_RANGE};
        CS_TRY(cs_upload(device, c->signal_batch, c->signals + first,
                         job.grid.columns * sizeof *c->signals));
        CS_TRY(device->condition->add(device, &job));
    }
    return CS_OK;
}

static cs_status record_gate(cs_chunk *chunk, cs_span claimed, cs_strain_gate gate) {
    if (gate.time < (double)claimed.start || gate.time >= (double)claimed.end)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&chunk->pool, chunk->auto_gates, chunk->auto_gate_count + 1));
    chunk->auto_gates[chunk->auto_gate_count++] = gate;
    return CS_OK;
}

/* Records the gates in `chunk`, unless that is NULL. */
static cs_status autogate(cs_conditioner *c, cs_time_series strain, const cs_chunk_layout *layout,
                          cs_chunk *chunk) {
    const cs_condition_settings *settings = c->job.settings;
    for (int round = 0; round < settings->autogating_max_iterations; round++) {
        CS_TRY(cs_find_glitches(&c->work, strain, settings, &c->glitches));
        if (c->glitches.count == 0)
            break;
        for (int64_t i = 0; i < c->glitches.count; i++) {
            cs_strain_gate gate = {(double)c->glitches.samples[i] / strain.rate,
                                   settings->autogating_width, settings->autogating_taper};
            CS_TRY(cs_apply_gate(c->work.pool.device, strain, gate, settings->gating_method));
            gate.time += (double)(layout->data.start - settings->pad_data);
            if (chunk)
                CS_TRY(record_gate(chunk, layout->claimed, gate));
        }
    }
    return CS_OK;
}

/* The steps after injection. The series loses its padding. */
static cs_status clean(cs_conditioner *c, const cs_chunk_layout *layout, cs_time_series *strain,
                       cs_chunk *chunk) {
    const cs_condition_settings *settings = c->job.settings;
    cs_device *device = c->work.pool.device;
    for (int32_t i = 0; i < c->job.gate_count; i++) {
        cs_strain_gate gate = c->job.gates[i];
        gate.time -= (double)(layout->data.start - settings->pad_data);
        CS_TRY(cs_apply_gate(device, *strain, gate, settings->gating_method));
    }
    if (settings->autogating_threshold > 0)
        CS_TRY(autogate(c, *strain, layout, chunk));
    if (settings->strain_high_pass > 0)
        CS_TRY(cs_butterworth(&c->work, *strain, CS_HIGH_PASS, settings->strain_high_pass));
    if (settings->strain_low_pass > 0)
        CS_TRY(cs_butterworth(&c->work, *strain, CS_LOW_PASS, settings->strain_low_pass));
    const int64_t pad = (int64_t)settings->pad_data * strain->rate;
    *strain = cs_time_series_part(*strain, pad, strain->count - 2 * pad);
    cs_strain_gate edge = {.taper = settings->taper_data};
    CS_TRY(cs_apply_gate(device, *strain, edge, CS_GATING_TAPER));
    edge.time = (double)cs_span_length(layout->data);
    return cs_apply_gate(device, *strain, edge, CS_GATING_TAPER);
}

static cs_status condition(cs_conditioner *c, const cs_chunk_layout *layout, cs_time_series strain,
                           cs_chunk *chunk) {
    const cs_condition_settings *settings = c->job.settings;
    cs_device *device = c->work.pool.device;
    const int64_t count = strain.count;
    cs_time_series noise = strain;
    const bool apart = c->job.hooks.add_signals && settings->psd_without_injections && !c->psd;
    if (apart) {
        CS_TRY(CS_GROW_DEVICE_ARRAY(&c->work.pool, c->without_signals, count));
        noise.samples = c->without_signals;
        CS_TRY(cs_copy(device, noise.samples, strain.samples, count * sizeof *noise.samples));
        CS_TRY(clean(c, layout, &noise, NULL));
    }
    if (c->job.hooks.add_signals)
        CS_TRY(add_signals(c, strain, layout->data.start - settings->pad_data));
    CS_TRY(clean(c, layout, &strain, chunk));
    const cs_segment_sources sources = {settings, layout, strain, apart ? noise : strain, c->psd};
    CS_TRY(cs_overwhiten_segments(&c->work, &sources, chunk));
    return c->variation ? cs_variation_measure(c->variation, strain, layout->data.start, chunk)
                        : CS_OK;
}

cs_status cs_conditioner_run(cs_conditioner *conditioner, const cs_chunk_layout *layout,
                             cs_chunk *chunk, cs_stage_times *times) {
    const cs_condition_settings *settings = conditioner->job.settings;
    chunk->sample_rate = settings->sample_rate;
    chunk->analysed = layout->analysed;
    chunk->psd_count = chunk->auto_gate_count = 0;
    chunk->variation.count = 0;
    CS_TRY(cs_choose_segments(settings, layout, &conditioner->job.hooks, chunk));
    if (chunk->segment_count == 0)
        return CS_OK;
    const cs_span span = cs_span_widen(layout->data, settings->pad_data, settings->pad_data);
    const double started = cs_now();
    const int64_t count = cs_span_length(span) * settings->sample_rate;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&conditioner->work.pool, conditioner->strain, count));
    const cs_time_series strain = {conditioner->strain, count, settings->sample_rate};
    double reading = 0;
    CS_TRY(cs_intake_run(&conditioner->intake, span, strain, &reading));
    CS_TRY(condition(conditioner, layout, strain, chunk));
    times->seconds[CS_STAGE_READ] += reading;
    times->seconds[CS_STAGE_CONDITION] += cs_now() - started - reading;
    times->items[CS_STAGE_READ] += cs_span_length(span);
    times->items[CS_STAGE_CONDITION] += cs_span_length(span);
    return CS_OK;
}
