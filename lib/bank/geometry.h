/* How a root's series is cut into blocks, and so how far a member may stray from its root. */
#ifndef CS_LIB_BANK_GEOMETRY_H
#define CS_LIB_BANK_GEOMETRY_H

#include "kernels/candidates.h"
#include "lib/search/settings.h"
#include "lib/units.h"

/* All in samples. */
typedef struct {
    int32_t length;     /* of a block: about 2 s */
    int32_t spread;     /* the most by which a member's delay less its root's varies */
    int32_t half_width; /* of a filter: half the spread, and room to ring */
    int32_t largest_shift;
    int32_t stride; /* lags of a block that are free of wrap-around */
    /* A block's spectrum starts at this bin, and so ends as far above the Nyquist frequency. */
    int32_t first_step;
} cs_block_geometry;

static inline cs_block_geometry cs_block_geometry_of(const cs_search_settings *settings) {
    int32_t length = 2048;
    while (length < 2 * settings->sample_rate)
        length *= 2;
    const int32_t spread = length / 64 * 12, half_width = spread / 2 + length / 64 * 3;
    const double empty_steps = settings->low_frequency_cutoff * length / settings->sample_rate;
    const int32_t first_step = (int32_t)CS_MIN(empty_steps / 3, CS_MOST_FIRST_STEP);
    return (cs_block_geometry){
        length, spread, half_width, spread / 4 * 3, length - 2 * half_width, first_step};
}

/* A segment's bins for each of a block's. */
static inline float cs_bins_per_step(const cs_search_settings *settings) {
    return (float)settings->segment_samples / (float)cs_block_geometry_of(settings).length;
}

static inline bool cs_can_group(const cs_search_settings *settings) {
    return settings->mode == CS_MODE_HIERARCHICAL &&
           settings->segment_samples >= 2 * cs_block_geometry_of(settings).length;
}

/* The first bin of the data. */
static inline int32_t cs_first_bin(const cs_search_settings *settings) {
    const double bin = settings->low_frequency_cutoff / cs_search_spectrum(settings).delta_f;
    return (int32_t)CS_MAX(cs_whole(bin), 1);
}

#endif
