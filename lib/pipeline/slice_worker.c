#include "lib/pipeline/slice_worker.h"

#include <string.h>

#include "lib/search/slice_store.h"

/* Of a long search, only this many chunks, evenly spread, have their PSDs in the output. */
enum { MOST_CHUNKS_SKETCHED = 64 };

cs_status cs_slice_worker_open(cs_slice_worker *worker, cs_device *device, const cs_search_job *job,
                               cs_unit_grid *grid) {
    worker->pool.device = device;
    worker->job = *job;
    worker->grid = grid;
    CS_TRY(cs_searcher_create(device, job, &worker->searcher));
    double seconds = 0;
    for (int32_t chunk = 0; chunk < grid->chunk_count; chunk++)
        seconds += grid->chunk_seconds[chunk];
    return cs_slice_store_divide(cs_searcher_slices(worker->searcher), seconds / grid->chunk_count,
                                 &grid->shelves);
}

void cs_slice_worker_close(cs_slice_worker *worker) {
    worker->grid->shelves = (cs_shelves){0};
    cs_searcher_destroy(worker->searcher);
    cs_pool_release(&worker->pool);
}

static void turn_to_shelf(cs_slice_worker *worker, int32_t shelf) {
    if (shelf != worker->shelf)
        cs_slice_store_clear_shelf(cs_searcher_slices(worker->searcher));
    worker->shelf = shelf;
}

cs_status cs_slice_worker_build_ahead(cs_slice_worker *worker, cs_feed *feed, int32_t chunk,
                                      const cs_assignment *first, cs_stage_times *times) {
    bool kept = !worker->chunk && worker->pool.device->kind == CS_DEVICE_GPU;
    turn_to_shelf(worker, first->shelf);
    for (int32_t slice = first->slice;
         kept && slice < worker->job.plan->slice_count && cs_feed_is_filling(feed, chunk); slice++)
        CS_TRY(cs_searcher_build(worker->searcher, slice, &kept, times));
    return CS_OK;
}

void cs_slice_worker_set_chunk(cs_slice_worker *worker, const cs_chunk *chunk, int32_t index,
                               int32_t count) {
    worker->chunk = chunk;
    worker->sketches_psds = index % cs_divide_up(count, MOST_CHUNKS_SKETCHED) == 0;
    cs_searcher_set_chunk(worker->searcher, chunk);
}

static void sketch_psds(const cs_chunk *chunk, cs_spectrum_shape spectrum, cs_psd_sketch *psds) {
    const int64_t stride = cs_divide_up(spectrum.nyquist_bin, CS_PSD_SKETCH_BINS);
    memset(psds, 0, chunk->psd_count * sizeof *psds);
    for (int32_t i = 0; i < chunk->psd_count; i++) {
        const float *inverse = chunk->inverse_psds + (int64_t)i * (spectrum.nyquist_bin + 1);
        psds[i].start_time = (double)chunk->analysed.start;
        psds[i].delta_f = spectrum.delta_f * (double)stride;
        psds[i].count = cs_divide_up(spectrum.nyquist_bin, stride);
        for (int64_t bin = 0; bin < psds[i].count; bin++)
            psds[i].inverse[bin] = inverse[bin * stride];
    }
    for (int32_t i = chunk->segment_count - 1; i >= 0; i--) {
        const cs_segment *segment = &chunk->segments[i];
        psds[segment->psd].start_time =
            (double)(segment->first_sample + segment->analyse_begin) / chunk->sample_rate;
    }
}

static cs_status describe_chunk(cs_slice_worker *worker, cs_unit_output *output) {
    const cs_chunk *chunk = worker->chunk;
    output->items[CS_PART_GATES] = chunk->auto_gates;
    output->counts[CS_PART_GATES] = chunk->auto_gate_count;
    if (!worker->sketches_psds)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&worker->pool, worker->psds, chunk->psd_count));
    sketch_psds(chunk, cs_search_spectrum(worker->job.settings), worker->psds);
    output->items[CS_PART_PSDS] = worker->psds;
    output->counts[CS_PART_PSDS] = chunk->psd_count;
    return CS_OK;
}

cs_status cs_slice_worker_run(cs_slice_worker *worker, const cs_assignment *unit,
                              cs_unit_output *output) {
    const int32_t slice = unit->slice;
    const cs_chunk *chunk = worker->chunk;
    if (slice == 0)
        CS_TRY(describe_chunk(worker, output));
    if (chunk->segment_count == 0)
        return CS_OK;
    cs_unit_result result;
    turn_to_shelf(worker, unit->shelf);
    CS_TRY(cs_searcher_run(worker->searcher, slice, &result));
    if (worker->campaign)
        result.trigger_count = cs_campaign_cut_by_chirp_time(
            worker->campaign, chunk, worker->job.bank, result.triggers, result.trigger_count);
    output->items[CS_PART_TRIGGERS] = worker->triggers = result.triggers;
    output->counts[CS_PART_TRIGGERS] = result.trigger_count;
    output->segments_filtered =
        (int64_t)chunk->segment_count * worker->job.plan->slices[slice].member_count;
    cs_stage_times_add(&output->times, &result.times);
    return CS_OK;
}
