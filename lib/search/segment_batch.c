#include "lib/search/segment_batch.h"

#include "lib/bank/geometry.h"

/* With more loud tiles than one for so many samples, no block is screened. */
enum { SAMPLES_FOR_A_LOUD_TILE = 32 };

int32_t cs_batch_capacity(const cs_search_settings *settings) {
    return CS_MIN(CS_MAX((1 << 24) / settings->segment_samples, 1), 1024);
}

/* Blocks reach past the analysed span by the largest shift that a member can have. */
static int32_t blocks_for(cs_block_geometry blocks, int32_t span) {
    return (int32_t)cs_divide_up(span + 1 + 2 * blocks.largest_shift, blocks.stride);
}

int32_t cs_blocks_per_segment(const cs_search_settings *settings) {
    return blocks_for(cs_block_geometry_of(settings), settings->segment_samples);
}

size_t cs_batch_bytes(const cs_search_settings *settings, int32_t segments) {
    const size_t samples = (size_t)segments * settings->segment_samples;
    return samples * ((CS_MOMENTS + 1) * sizeof(cs_complex) + sizeof(float)) +
           samples / SAMPLES_FOR_A_LOUD_TILE * sizeof(cs_loud_tile) +
           CS_MIN(segments, CS_MOST_BATCH_PSDS) * cs_psd_table_bytes(settings);
}

static cs_status lay_out(cs_segment_batch *batch, const cs_search_settings *settings,
                         int32_t available, cs_pool *host) {
    const cs_block_geometry geometry = cs_block_geometry_of(settings);
    const int32_t most = CS_MIN(available, cs_batch_capacity(settings));
    cs_segment_window *windows = NULL;
    cs_block_place *places = NULL;
    CS_TRY(CS_HOST_ARRAY(host, windows, most));
    CS_TRY(CS_HOST_ARRAY(host, places, (size_t)most * cs_blocks_per_segment(settings)));
    int32_t count = 0, blocks = 0;
    for (; count < most; count++) {
        const cs_segment *segment = &batch->segments[count];
        const int32_t psd = segment->psd - batch->segments[0].psd;
        if (psd == CS_MOST_BATCH_PSDS)
            break;
        batch->data.psd_count = psd + 1;
        const int32_t span = segment->analyse_end - segment->analyse_begin;
        windows[count] = (cs_segment_window){segment->analyse_begin, span, psd, blocks,
                                             blocks_for(geometry, span)};
        const int32_t first =
            (segment->analyse_begin & ~1) - geometry.largest_shift - geometry.half_width;
        for (int32_t b = 0; b < windows[count].block_count; b++)
            places[blocks++] = (cs_block_place){count, first + b * geometry.stride};
    }
    batch->data.count = count;
    batch->block_count = blocks;
    CS_TRY(CS_UPLOAD_ARRAY(&batch->pool, batch->data.windows, windows, count));
    return CS_UPLOAD_ARRAY(&batch->pool, batch->blocks, places, blocks);
}

/* Tiles are about 4, 16, 64 and 256 Hz wide, and are listed four times a second. Those of 16 Hz
 * also make the spectrogram. */
static cs_status find_loud_tiles(cs_segment_batch *batch, cs_complex *scratch) {
    cs_device *device = batch->pool.device;
    const cs_segment_set *data = &batch->data;
    cs_loud_tile_list *list = &batch->loud_tiles;
    list->capacity = data->count * (data->samples / SAMPLES_FOR_A_LOUD_TILE);
    CS_TRY(CS_GROW_DEVICE_ARRAY(&batch->pool, list->tiles, list->capacity));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&batch->pool, list->count, 1));
    CS_TRY(cs_clear(device, list->count, sizeof *list->count));
    const int64_t shortest = CS_MAX(cs_round_up_to_power((int64_t)(8 / data->delta_f)), 4);
    cs_tile_map *spectrogram = &batch->spectrogram;
    spectrogram->length = 4 * shortest <= data->samples ? 4 * shortest : 0;
    spectrogram->rows = cs_divide_up(data->samples, 4 * shortest);
    CS_TRY(CS_GROW_DEVICE_ARRAY(&batch->pool, spectrogram->tiles,
                                (size_t)data->count * spectrogram->rows * spectrogram->length));
    for (int64_t length = shortest; length <= CS_MIN(64 * shortest, data->samples); length *= 4)
        for (int32_t segment = 0; segment < data->count; segment++) {
            const cs_excess_search job = {segment,     cs_divide_up(data->samples, length),
                                          length,      shortest / 2,
                                          scratch,     *list,
                                          *spectrogram};
            CS_TRY(device->search->find_excess(device, data, &job));
        }
    return CS_OK;
}

cs_status cs_batch_load(cs_segment_batch *batch, const cs_search_settings *settings,
                        const cs_chunk *chunk, int32_t first_segment, int32_t lowest_bin,
                        cs_complex *scratch) {
    cs_device *device = batch->pool.device;
    cs_segment_set *data = &batch->data;
    const int64_t bins = settings->segment_samples / 2 + 1;
    const int64_t moment_count = (int64_t)settings->segment_samples * CS_MOMENTS;
    batch->chunk = chunk;
    batch->segments = chunk->segments + first_segment;
    data->samples = settings->segment_samples;
    data->pycbc_rounding = settings->pycbc_rounding;
    data->first_bin = cs_first_bin(settings);
    data->delta_f = cs_search_spectrum(settings).delta_f;
    cs_pool host = {0};
    const cs_status status = lay_out(batch, settings, chunk->segment_count - first_segment, &host);
    cs_pool_release(&host);
    CS_TRY(status);

    CS_TRY(CS_UPLOAD_ARRAY(&batch->pool, data->spectra, chunk->spectra + first_segment * bins,
                           data->count * bins));
    cs_complex *moments = (cs_complex *)data->moments;
    data->moments = NULL;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&batch->pool, moments, data->count * moment_count));
    data->moments = moments;
    for (int32_t s = 0; s < data->count; s++)
        CS_TRY(device->search->take_moments(device, data, cs_spectrum_of(data, s),
                                            moments + s * moment_count, scratch));
    CS_TRY(cs_psd_tables_load(&batch->psds, settings,
                              chunk->inverse_psds + batch->segments[0].psd * bins, lowest_bin,
                              data));
    const bool screened = settings->mode == CS_MODE_HIERARCHICAL && settings->false_dismissal > 0;
    return screened ? find_loud_tiles(batch, scratch) : CS_OK;
}

void cs_batch_release(cs_segment_batch *batch) {
    cs_pool_release(&batch->psds.pool);
    cs_pool_release(&batch->pool);
}
