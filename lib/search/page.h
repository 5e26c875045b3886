/* Part of a chunk, as a device holds it. Nearly always a page is the whole chunk. */
#ifndef CS_LIB_SEARCH_PAGE_H
#define CS_LIB_SEARCH_PAGE_H

#include "kernels/search.h"
#include "lib/condition/chunk.h"
#include "lib/search/settings.h"

/* Neighbouring segments with one PSD. The arrays are the device's, but for `segments`. */
typedef struct {
    cs_pool pool;
    cs_segment_set data;
    const cs_segment *segments;
    int64_t analysed_samples;
    const cs_row_source *sources; /* the blocks, then the segments */
    int32_t block_count;
    const float *noise_power; /* in each bin of a block */
    const float *band_noise;
} cs_psd_span;

/* Starts with only its pool's device and lowest_bin set; its memory is reused from load to load. */
typedef struct {
    cs_pool pool;
    int32_t lowest_bin;    /* at which a template of the bank starts */
    float *inspiral_power; /* on the host: ((k + 1) delta_f)^(-7/3) */
    cs_complex *spectra, *moments;
    cs_psd_span *spans;
    int32_t span_count, spans_made;
} cs_page;

/* Segments that a page holds at most. */
int32_t cs_page_capacity(const cs_search_settings *settings);

/* The most blocks that one segment gives. */
int32_t cs_blocks_per_segment(const cs_search_settings *settings);

/* What a root's correlation is multiplied by, so that a member's gain is 1 / sigma. */
float cs_root_scale(const cs_search_settings *settings);

/* scratch holds segment_samples x CS_MOMENTS on the device. */
cs_status cs_page_load(cs_page *page, const cs_search_settings *settings, const cs_chunk *chunk,
                       int32_t first_segment, cs_complex *scratch);

void cs_page_release(cs_page *page);

#endif
