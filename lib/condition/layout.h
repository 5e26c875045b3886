/* Cutting time up: a stretch of data into chunks, and a chunk into segments and PSDs. */
#ifndef CS_LIB_CONDITION_LAYOUT_H
#define CS_LIB_CONDITION_LAYOUT_H

#include "lib/condition/chunk.h"
#include "lib/condition/settings.h"

typedef struct {
    cs_span data;     /* conditioned together; pad_data more is read on each side */
    cs_span analysed; /* gives triggers */
    cs_span claimed;  /* its share of the stretch, for what must be reported once */
    int32_t segment_count;
} cs_chunk_layout;

static inline int64_t cs_span_length(cs_span span) {
    return span.end - span.start;
}

/* Its length is not positive if they do not meet. */
static inline cs_span cs_span_overlap(cs_span a, cs_span b) {
    return (cs_span){CS_MAX(a.start, b.start), CS_MIN(a.end, b.end)};
}

static inline cs_span cs_span_widen(cs_span span, int64_t before, int64_t after) {
    return (cs_span){span.start - before, span.end + after};
}

/* The fewest seconds of data, after pad_data, that can be conditioned, and the option to blame. */
int64_t cs_shortest_data(const cs_condition_settings *settings, bool estimates_psd,
                         const char **option);

/* The part of unbroken data that can give triggers. */
cs_span cs_analysable(const cs_condition_settings *settings, cs_span data);

/* Chunks that analyse each second of `analysed` once, using only `data`. Their data are equally
 * long, and they have no more segments between them than one long chunk would. */
int32_t cs_chunk_count(const cs_condition_settings *settings, cs_span data, cs_span analysed);
cs_chunk_layout cs_lay_out_chunk(const cs_condition_settings *settings, cs_span data,
                                 cs_span analysed, int32_t index);

/* Its `psd` is left 0. */
cs_segment cs_lay_out_segment(const cs_condition_settings *settings, const cs_chunk_layout *chunk,
                              int32_t index);

typedef struct {
    int64_t first, count; /* samples from the start of the chunk's data */
} cs_psd_window;

/* The data from which the segment's PSD is estimated: PyCBC spreads windows over the chunk, and
 * gives a segment the first of those that overlap it most. */
cs_psd_window cs_psd_window_for(const cs_condition_settings *settings, const cs_chunk_layout *chunk,
                                const cs_segment *segment);

/* The PSDs that the chunk's segments have between them, if they are estimated. */
int32_t cs_psd_count(const cs_condition_settings *settings, const cs_chunk_layout *chunk);

#endif
