#include "lib/filter/peak_reader.h"

enum { LEAST_CAPACITY = 1024 };

static bool copies(const cs_peak_reader *reader) {
    return reader->route == CS_PEAKS_COPIED && reader->pool->device->kind == CS_DEVICE_GPU;
}

cs_status cs_peak_reader_reserve(cs_peak_reader *reader, int64_t capacity) {
    cs_pool *pool = reader->pool;
    if (!reader->counts) {
        CS_TRY(CS_DEVICE_ARRAY(pool, reader->list.counts, 1));
        CS_TRY(CS_DEVICE_ARRAY(pool, reader->spare_counts, 1));
        CS_TRY(CS_MAPPED_ARRAY(pool, reader->counts, 1));
    }
    capacity = CS_MAX(capacity, LEAST_CAPACITY);
    if (capacity <= reader->list.capacity)
        return CS_OK;
    reader->list.capacity = 0;
    if (reader->route != CS_PEAKS_KEPT)
        CS_TRY(CS_GROW_MAPPED_ARRAY(pool, reader->peaks, capacity));
    if (reader->route == CS_PEAKS_KEPT || copies(reader)) {
        CS_TRY(CS_GROW_DEVICE_ARRAY(pool, reader->list.peaks, capacity));
    } else {
        reader->list.peaks = reader->peaks;
    }
    reader->list.capacity = capacity;
    return CS_OK;
}

cs_status cs_peak_reader_clear(cs_peak_reader *reader) {
    CS_TRY(cs_peak_reader_reserve(reader, 0));
    if (!reader->spare_is_clear)
        return cs_clear(reader->pool->device, reader->list.counts, sizeof(cs_peak_counts));
    cs_peak_counts *used = reader->list.counts;
    reader->list.counts = reader->spare_counts;
    reader->spare_counts = used;
    reader->spare_is_clear = false;
    return CS_OK;
}

/* Waits, and reads the counts, and the peaks if they fitted. */
static cs_status fetch(cs_peak_reader *reader) {
    cs_device *device = reader->pool->device;
    const cs_peak_list host = {reader->peaks, copies(reader) ? reader->list.capacity : 0,
                               reader->counts};
    CS_TRY(device->filter->send_peaks(device, &reader->list, &host, reader->spare_counts));
    reader->spare_is_clear = true;
    return cs_device_wait(device);
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the items
cs_status cs_peak_reader_collect(cs_peak_reader *reader, const cs_peak_source *source,
                                 int64_t begin, int64_t end) {
    for (;;) {
        CS_TRY(cs_peak_reader_clear(reader));
        CS_TRY(source->find(source->context, begin, end, &reader->list));
        CS_TRY(fetch(reader));
        const int64_t found = (int64_t)reader->counts->found;
        if (found <= reader->list.capacity)
            return source->take ? source->take(source->context, reader) : CS_OK;
        const bool halve = reader->most > 0 && found > reader->most && end - begin > 1;
        CS_TRY(cs_peak_reader_reserve(reader, halve ? reader->most : found + found / 8));
        if (halve) {
            const int64_t middle = begin + (end - begin) / 2;
            CS_TRY(cs_peak_reader_collect(reader, source, begin, middle));
            begin = middle;
        }
    }
}

typedef struct {
    cs_engine *engine;
    const cs_peak_job *job;
} engine_call;

static cs_status call_engine(void *context, int64_t begin, int64_t end, const cs_peak_list *list) {
    (void)begin;
    (void)end;
    const engine_call *call = context;
    return cs_engine_peaks(call->engine, call->job, list);
}

cs_status cs_peak_reader_run(cs_peak_reader *reader, cs_engine *engine, const cs_peak_job *job) {
    const cs_peak_source source = {.find = call_engine, .context = &(engine_call){engine, job}};
    return cs_peak_reader_collect(reader, &source, 0, 1);
}
