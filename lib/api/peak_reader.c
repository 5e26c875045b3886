#include "lib/api/peak_reader.h"

/* So many peaks travel with the counts, which usually saves a second wait. */
enum { EXPECTED_PEAKS = 1024 };

cs_status cs_peak_reader_reserve(cs_peak_reader *reader, int64_t capacity) {
    cs_pool *pool = reader->pool;
    if (!reader->counts) {
        CS_TRY(CS_DEVICE_ARRAY(pool, reader->list.counts, 1));
        CS_TRY(CS_MAPPED_ARRAY(pool, reader->counts, 1));
    }
    capacity = CS_MAX(capacity, EXPECTED_PEAKS);
    if (capacity <= reader->list.capacity)
        return CS_OK;
    reader->list.capacity = 0;
    reader->shared |= pool->device->kind == CS_DEVICE_CPU;
    CS_TRY(CS_POOL_ASSIGN(reader->peaks, cs_pool_grow(pool, CS_POOL_MAPPED, reader->peaks, capacity,
                                                      sizeof(cs_peak))));
    if (reader->shared) {
        reader->list.peaks = reader->peaks;
    } else {
        CS_TRY(CS_GROW_DEVICE_ARRAY(pool, reader->list.peaks, capacity));
        CS_TRY(cs_clear(pool->device, reader->list.peaks, EXPECTED_PEAKS * sizeof(cs_peak)));
    }
    reader->list.capacity = capacity;
    return CS_OK;
}

cs_status cs_peak_reader_clear(cs_peak_reader *reader) {
    CS_TRY(cs_peak_reader_reserve(reader, 0));
    return cs_clear(reader->pool->device, reader->list.counts, sizeof(cs_peak_counts));
}

cs_status cs_peak_reader_fetch(cs_peak_reader *reader) {
    cs_device *device = reader->pool->device;
    const cs_peak_list *list = &reader->list;
    if (!reader->shared)
        CS_TRY(cs_copy(device, reader->peaks, list->peaks, EXPECTED_PEAKS * sizeof(cs_peak)));
    CS_TRY(cs_download(device, reader->counts, list->counts, sizeof(cs_peak_counts)));
    const int64_t rest = CS_MIN((int64_t)reader->counts->found, list->capacity) - EXPECTED_PEAKS;
    if (reader->shared || rest <= 0)
        return CS_OK;
    return cs_download(device, reader->peaks + EXPECTED_PEAKS, list->peaks + EXPECTED_PEAKS,
                       rest * sizeof(cs_peak));
}

cs_status cs_peak_reader_run(cs_peak_reader *reader, cs_engine *engine, const cs_peak_job *job) {
    for (;;) {
        CS_TRY(cs_peak_reader_clear(reader));
        CS_TRY(cs_engine_peaks(engine, job, &reader->list));
        CS_TRY(cs_peak_reader_fetch(reader));
        const int64_t found = (int64_t)reader->counts->found;
        if (found <= reader->list.capacity || (reader->most > 0 && found > reader->most))
            return CS_OK;
        CS_TRY(cs_peak_reader_reserve(reader, found + found / 8));
    }
}

int64_t cs_peak_reader_refined(const cs_peak_reader *reader, const cs_engine *engine,
                               const cs_peak_job *job) {
    const int stages = cs_engine_cascade(engine)->stage_count;
    return stages > 0 ? (int64_t)reader->counts->passed[stages - 1]
                      : (int64_t)job->data_count * job->template_count;
}
