/* As many of a chunk's segments as a device takes at once: nearly always all of them. */
#ifndef CS_LIB_SEARCH_SEGMENT_BATCH_H
#define CS_LIB_SEARCH_SEGMENT_BATCH_H

#include "lib/condition/chunk.h"
#include "lib/search/psd_tables.h"

enum { CS_MOST_BATCH_PSDS = 32 };

/* Starts as {0} but for the devices of its two pools. Its memory is reused from load to load. */
typedef struct {
    cs_pool pool;
    const cs_chunk *chunk;
    const cs_segment *segments; /* the chunk's, on the host */
    cs_segment_set data;
    const cs_block_place *blocks;
    int32_t block_count;
    /* Only where there is a screen: */
    cs_loud_tile_list loud_tiles;
    cs_tile_map spectrogram;

    cs_psd_tables psds;
} cs_segment_batch;

/* Segments that a batch holds at most. */
int32_t cs_batch_capacity(const cs_search_settings *settings);

/* The most blocks that one segment gives. */
int32_t cs_blocks_per_segment(const cs_search_settings *settings);

size_t cs_batch_bytes(const cs_search_settings *settings, int32_t segments);

/* Loads as many segments as fit, from `first_segment` on. `lowest_bin` is where the bank's lowest
 * template starts, and scratch holds segment_samples x CS_MOMENTS on the device. */
cs_status cs_batch_load(cs_segment_batch *batch, const cs_search_settings *settings,
                        const cs_chunk *chunk, int32_t first_segment, int32_t lowest_bin,
                        cs_complex *scratch);

void cs_batch_release(cs_segment_batch *batch);

#endif
