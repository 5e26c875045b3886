/* The last step of conditioning: each segment's PSD, and its spectrum divided by that. */
#ifndef CS_LIB_CONDITION_SEGMENTS_H
#define CS_LIB_CONDITION_SEGMENTS_H

#include "lib/condition/layout.h"
#include "lib/condition/workspace.h"

static inline int64_t cs_segment_bins(const cs_condition_settings *settings) {
    return (int64_t)settings->segment_length * settings->sample_rate / 2 + 1;
}

/* Sets the chunk's segments: those of the layout that the hooks keep. */
cs_status cs_choose_segments(const cs_condition_settings *settings, const cs_chunk_layout *layout,
                             const cs_chunk_hooks *hooks, cs_chunk *chunk);

typedef struct {
    const cs_condition_settings *settings;
    const cs_chunk_layout *layout;
    cs_time_series strain; /* of layout->data */
    cs_time_series noise;  /* likewise; PSDs are estimated from it */
    const float *psd;      /* or this one, in the device's memory, is used */
} cs_segment_sources;

/* Sets the chunk's spectra and PSDs. */
cs_status cs_overwhiten_segments(cs_workspace *work, const cs_segment_sources *sources,
                                 cs_chunk *chunk);

#endif
