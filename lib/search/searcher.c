#include "lib/search/searcher.h"

#include <stdlib.h>

#include "lib/bank/geometry.h"
#include "lib/search/workbench.h"

/* Room for the engine's queues, FFT work areas, and the lists of candidates at their largest. */
static const size_t WORKING_BYTES = (size_t)1 << 30;

/* On a CPU, building a slice again costs little beside filtering it, and ranks share the memory. */
static const size_t MOST_KEPT_ON_CPU = (size_t)1 << 30;

struct cs_searcher {
    cs_search_job job;
    cs_workbench bench;
    cs_slice_store slices;
    cs_page page;
    const cs_chunk *chunk;
    int32_t page_start; /* the page's first segment in the chunk; -1: none is loaded */
    cs_trigger *sorted;
    int64_t *offsets;
};

static int64_t series_samples(const cs_search_settings *settings, int32_t segments) {
    const int64_t page =
        (int64_t)CS_MIN(segments, cs_page_capacity(settings)) * settings->segment_samples;
    return CS_MAX(cs_series_capacity(settings), page);
}

size_t cs_searcher_memory(const cs_search_job *job, int32_t segments_per_chunk) {
    const cs_search_settings *settings = job->settings;
    const size_t segments = CS_MIN(segments_per_chunk, cs_page_capacity(settings));
    const size_t per_segment =
        (size_t)settings->segment_samples * (CS_MOMENTS + 1) +
        (size_t)cs_blocks_per_segment(settings) * cs_block_geometry_of(settings).length;
    int32_t largest = 0;
    for (int32_t i = 0; i < job->plan->slice_count; i++)
        largest = CS_MAX(largest, job->plan->slices[i].member_count);
    return (segments * per_segment + series_samples(settings, segments_per_chunk)) *
               sizeof(cs_complex) +
           cs_slice_bytes(settings, largest, CS_MAX_RESOLUTION) + WORKING_BYTES;
}

static size_t room_for_slices(const cs_device *device, const cs_search_job *job) {
    const size_t needed = device->memory_used + cs_searcher_memory(job, INT32_MAX);
    if (!job->keep_slices || needed >= device->memory_limit)
        return 0;
    /* Half, since other ranks may share the device. */
    const size_t room = (device->memory_limit - needed) / 2;
    return device->kind == CS_DEVICE_CPU ? CS_MIN(room, MOST_KEPT_ON_CPU) : room;
}

static int32_t lowest_bin(const cs_search_job *job) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(job->settings);
    double lowest = spectrum.nyquist_bin * spectrum.delta_f;
    for (int32_t row = 0; row < job->plan->member_count; row++)
        lowest = fmin(lowest, job->templates[row].f_lower);
    return (int32_t)cs_whole(lowest / spectrum.delta_f);
}

static cs_status set_up(cs_searcher *searcher, cs_device *device) {
    const cs_search_job *job = &searcher->job;
    const cs_pool empty = {.device = device};
    searcher->page = (cs_page){.pool = empty, .lowest_bin = lowest_bin(job)};
    searcher->bench =
        (cs_workbench){.pool = empty, .device = device, .job = job, .clock.pool = empty};
    CS_TRY(cs_slice_store_open(&searcher->slices, device, job, room_for_slices(device, job)));
    searcher->bench.tiles = searcher->slices.tiles;
    if (job->settings->mode == CS_MODE_DIRECT)
        return CS_OK;
    const int32_t length = cs_block_geometry_of(job->settings).length;
    const cs_engine_settings engine = {.shape = {length, length / 2},
                                       .snr_threshold = job->settings->snr_threshold,
                                       .false_dismissal = job->settings->false_dismissal};
    return cs_engine_create(device, &engine, &searcher->bench.engine);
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
    cs_engine_destroy(searcher->bench.engine);
    cs_slice_store_close(&searcher->slices);
    cs_page_release(&searcher->page);
    cs_pool_release(&searcher->bench.clock.pool);
    cs_pool_release(&searcher->bench.pool);
    free(searcher);
}

void cs_searcher_set_chunk(cs_searcher *searcher, const cs_chunk *chunk) {
    searcher->chunk = chunk;
    searcher->page_start = -1;
}

static cs_status turn_to_page(cs_searcher *searcher, int32_t first_segment) {
    if (searcher->page_start == first_segment)
        return CS_OK;
    const cs_search_settings *settings = searcher->job.settings;
    cs_workbench *bench = &searcher->bench;
    searcher->page_start = -1;
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_EXPAND));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&bench->pool, bench->series,
                                series_samples(settings, searcher->chunk->segment_count)));
    CS_TRY(cs_page_load(&searcher->page, settings, searcher->chunk, first_segment, bench->series));
    searcher->page_start = first_segment;
    return CS_OK;
}

static cs_status search_span(cs_workbench *bench, const cs_psd_span *span) {
    bench->span = span;
    if (bench->slice->group_count > 0)
        return cs_search_groups(bench);
    CS_TRY(cs_weigh_slice(bench, NULL));
    return cs_search_directly(bench, NULL, 0, span->data.count);
}

/* Passes find triggers member by member; segments left to direct filtering come a little late. */
static cs_status sort_by_bank_row(cs_searcher *searcher) {
    cs_workbench *bench = &searcher->bench;
    const cs_loaded_slice *slice = bench->slice;
    const int32_t members = slice->table.member_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&bench->pool, searcher->offsets, members));
    CS_TRY(CS_GROW_HOST_ARRAY(&bench->pool, searcher->sorted, bench->trigger_count));
    int64_t *offsets = searcher->offsets, next = 0;
    cs_trigger *sorted = searcher->sorted;
    for (int32_t member = 0; member < members; member++)
        offsets[member] = 0;
    for (int64_t i = 0; i < bench->trigger_count; i++)
        offsets[bench->triggers[i].templ]++;
    for (int32_t rank = 0; rank < members; rank++) {
        const int64_t count = offsets[slice->by_row[rank]];
        offsets[slice->by_row[rank]] = next;
        next += count;
    }
    for (int64_t i = 0; i < bench->trigger_count; i++) {
        cs_trigger trigger = bench->triggers[i];
        const int64_t slot = offsets[trigger.templ]++;
        trigger.templ = slice->members[trigger.templ].templ;
        sorted[slot] = trigger;
    }
    for (int64_t begin = 0, end = 1; begin < bench->trigger_count; begin = end++) {
        bool in_order = true;
        for (; end < bench->trigger_count && sorted[end].templ == sorted[begin].templ; end++)
            in_order &= sorted[end - 1].sample < sorted[end].sample;
        if (!in_order)
            qsort(sorted + begin, end - begin, sizeof *sorted, cs_trigger_order);
    }
    return CS_OK;
}

static cs_status run_unit(cs_searcher *searcher, int32_t slice) {
    cs_workbench *bench = &searcher->bench;
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_BUILD));
    CS_TRY(cs_slice_store_get(&searcher->slices, slice, &bench->slice,
                              &bench->times.items[CS_STAGE_BUILD]));
    const int32_t capacity = cs_page_capacity(searcher->job.settings);
    for (int32_t first = 0; first < searcher->chunk->segment_count; first += capacity) {
        CS_TRY(turn_to_page(searcher, first));
        for (int32_t i = 0; i < searcher->page.span_count; i++)
            CS_TRY(search_span(bench, &searcher->page.spans[i]));
    }
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_EXACT));
    return sort_by_bank_row(searcher);
}

cs_status cs_searcher_run(cs_searcher *searcher, int32_t slice, cs_unit_result *result) {
    cs_workbench *bench = &searcher->bench;
    bench->trigger_count = 0;
    bench->times = (cs_stage_times){0};
    CS_TRY(run_unit(searcher, slice));
    CS_TRY(cs_stage_collect(&bench->clock, &bench->times));
    *result = (cs_unit_result){searcher->sorted, bench->trigger_count, bench->times};
    return CS_OK;
}
