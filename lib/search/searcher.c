#include "lib/search/searcher.h"

#include <math.h>
#include <stdlib.h>

#include "lib/search/direct.h"
#include "lib/search/grouped.h"
#include "lib/units.h"

/* Lists of candidates have a size between these, as memory allows. */
enum { LEAST_CANDIDATES = 1 << 17, MOST_CANDIDATES = 1 << 22 };

/* With findchirp, every sample of a glitch is a candidate, and a GPU has the room. */
enum { MOST_SAMPLES_ON_GPU = 1 << 26 };

/* On a CPU, building a slice again costs little beside filtering it, and ranks share the memory. */
static const size_t MOST_KEPT_ON_CPU = (size_t)1 << 30;

struct cs_searcher {
    cs_search_job job;
    cs_stage_clock clock;
    cs_stage_times times;

    cs_slice_store slices;
    const cs_chunk *chunk;
    int32_t lowest_bin;  /* at which a template of the bank starts */
    int32_t batch_start; /* the batch's first segment in the chunk; -1: none is loaded */
    cs_segment_batch batch;
    cs_unit unit;

    cs_group_filter grouped;
    cs_direct_filter direct;
    cs_clusterer clusterer;
    cs_trigger_list triggers;
};

static int64_t series_capacity(const cs_search_settings *settings, int32_t segments) {
    const int64_t rows = CS_MAX(CS_MIN(segments, cs_batch_capacity(settings)), 16);
    return CS_MAX(rows * settings->segment_samples, 1 << 21);
}

size_t cs_searcher_memory(const cs_search_job *job) {
    const cs_search_settings *settings = job->settings;
    const cs_bank_plan *plan = job->plan;
    const int32_t segments = CS_MIN(job->most_segments > 0 ? job->most_segments : INT32_MAX,
                                    cs_batch_capacity(settings));
    const int64_t series = series_capacity(settings, segments);
    size_t largest = 0;
    for (const cs_slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++) {
        int64_t bins = 0;
        for (int32_t i = slice->first_member; i < slice->first_member + slice->member_count; i++)
            bins += cs_bank_chisq_bins(job->bank, plan->members[i].templ);
        size_t bytes = cs_slice_bytes(job, slice) + cs_unit_bytes(slice->member_count, segments) +
                       cs_vetoes_bytes(bins, slice->member_count, segments);
        if (settings->mode == CS_MODE_HIERARCHICAL)
            bytes += cs_group_filter_bytes(settings, series, slice->member_count);
        largest = CS_MAX(largest, bytes);
    }
    /* A library's FFT may need as much again as its series. */
    return cs_batch_bytes(settings, segments) + 2 * series * sizeof(cs_complex) + largest +
           cs_clusterer_bytes(LEAST_CANDIDATES);
}

static int32_t lowest_bin(const cs_search_job *job) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(job->settings);
    return (int32_t)cs_whole(cs_bank_lowest_start(job->bank) / spectrum.delta_f);
}

/* Spare memory goes first to the lists of candidates, up to half of it, and then to kept slices. */
static cs_status set_up(cs_searcher *searcher, cs_device *device) {
    const cs_search_job *job = &searcher->job;
    const cs_pool empty = {.device = device};
    const size_t needed = device->memory_used + cs_searcher_memory(job);
    size_t spare = device->memory_limit - CS_MIN(needed, device->memory_limit);
    const bool plenty = device->kind == CS_DEVICE_GPU && job->settings->cluster_samples > 0 &&
                        job->settings->cluster_function == CS_CLUSTER_FINDCHIRP;
    const int64_t most = plenty ? MOST_SAMPLES_ON_GPU : MOST_CANDIDATES;
    int64_t candidates = LEAST_CANDIDATES;
    while (candidates < most && cs_clusterer_bytes(2 * candidates) <= spare / 2)
        candidates *= 2;
    spare -= CS_MIN(cs_clusterer_bytes(candidates), spare);
    if (device->kind == CS_DEVICE_CPU)
        spare = CS_MIN(spare, MOST_KEPT_ON_CPU);

    searcher->lowest_bin = lowest_bin(job);
    searcher->clock.pool = searcher->batch.pool = searcher->batch.psds.pool = empty;
    searcher->grouped.pool = searcher->direct.pool = empty;
    searcher->unit = (cs_unit){.pool = empty,
                               .device = device,
                               .job = job,
                               .clock = &searcher->clock,
                               .times = &searcher->times};
    cs_clusterer_open(&searcher->clusterer, &searcher->unit, candidates, &searcher->triggers);
    return cs_slice_store_open(&searcher->slices, device, job,
                               job->keep_slices ? spare / 10 * 9 : 0);
}

cs_status cs_searcher_create(cs_device *device, const cs_search_job *job, cs_searcher **searcher) {
    cs_searcher *made = calloc(1, sizeof *made);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    made->job = *job;
    const cs_status status = set_up(made, device);
    if (status != CS_OK) {
        cs_searcher_destroy(made);
        return status;
    }
    *searcher = made;
    return CS_OK;
}

void cs_searcher_destroy(cs_searcher *searcher) {
    if (!searcher)
        return;
    cs_pool_release(&searcher->triggers.pool);
    cs_clusterer_close(&searcher->clusterer);
    cs_pool_release(&searcher->direct.pool);
    cs_group_filter_release(&searcher->grouped);
    cs_pool_release(&searcher->unit.pool);
    cs_batch_release(&searcher->batch);
    cs_slice_store_close(&searcher->slices);
    cs_pool_release(&searcher->clock.pool);
    free(searcher);
}

cs_slice_store *cs_searcher_slices(cs_searcher *searcher) {
    return &searcher->slices;
}

void cs_searcher_set_chunk(cs_searcher *searcher, const cs_chunk *chunk) {
    searcher->chunk = chunk;
    cs_contest_restart(&searcher->clusterer.cuts.contest);
    searcher->batch_start = -1;
}

static cs_status load_batch(cs_searcher *searcher, int32_t first_segment) {
    if (searcher->batch_start == first_segment)
        return CS_OK;
    const cs_search_settings *settings = searcher->job.settings;
    cs_unit *unit = &searcher->unit;
    searcher->batch_start = -1;
    unit->series_capacity = series_capacity(settings, searcher->chunk->segment_count);
    CS_TRY(cs_stage_enter(&searcher->clock, CS_STAGE_EXPAND));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&unit->pool, unit->series, unit->series_capacity));
    CS_TRY(cs_batch_load(&searcher->batch, settings, searcher->chunk, first_segment,
                         searcher->lowest_bin, unit->series));
    searcher->batch_start = first_segment;
    return CS_OK;
}

static cs_status search_batch(cs_searcher *searcher, const cs_loaded_slice *slice) {
    cs_unit *unit = &searcher->unit;
    CS_TRY(cs_unit_prepare(unit, slice, &searcher->batch));
    CS_TRY(cs_clusterer_start(&searcher->clusterer));
    if (slice->table.group_count == 0)
        return cs_search_directly(unit, &searcher->clusterer);
    CS_TRY(cs_search_groups(&searcher->grouped, unit, &searcher->clusterer));
    return cs_redo_directly(&searcher->direct, unit, &searcher->clusterer);
}

cs_status cs_searcher_build(cs_searcher *searcher, int32_t slice, bool *kept,
                            cs_stage_times *times) {
    const cs_loaded_slice *loaded = NULL;
    CS_TRY(cs_stage_enter(&searcher->clock, CS_STAGE_BUILD));
    CS_TRY(cs_slice_store_get(&searcher->slices, slice, &loaded, &times->items[CS_STAGE_BUILD]));
    *kept = loaded != &searcher->slices.passing;
    return cs_stage_collect(&searcher->clock, times);
}

cs_status cs_searcher_run(cs_searcher *searcher, int32_t slice_index, cs_unit_result *result) {
    const cs_loaded_slice *slice = NULL;
    searcher->triggers.count = 0;
    searcher->times = (cs_stage_times){0};
    CS_TRY(cs_stage_enter(&searcher->clock, CS_STAGE_BUILD));
    CS_TRY(cs_slice_store_get(&searcher->slices, slice_index, &slice,
                              &searcher->times.items[CS_STAGE_BUILD]));
    for (int32_t first = 0; first < searcher->chunk->segment_count;
         first += searcher->batch.data.count) {
        CS_TRY(load_batch(searcher, first));
        CS_TRY(search_batch(searcher, slice));
    }
    CS_TRY(cs_stage_enter(&searcher->clock, CS_STAGE_EXACT));
    CS_TRY(cs_trigger_list_sort(&searcher->triggers, slice));
    CS_TRY(cs_stage_collect(&searcher->clock, &searcher->times));
    *result =
        (cs_unit_result){searcher->triggers.sorted, searcher->triggers.count, searcher->times};
    return CS_OK;
}
