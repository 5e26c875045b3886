/* A member's filter: its ratio to its root, cut to a short time. */
#ifndef CS_KERNELS_SHARED_RATIO_H
#define CS_KERNELS_SHARED_RATIO_H

#include "kernels/candidates.h"
#include "kernels/shared/wave.h"

typedef struct {
    float log_amplitude, turns;
} cs_log_ratio;

/* The steps that lie in the member's band. Beyond them the ratio is carried on smoothly, where the
 * member starts or ends as its root does: there the filter meets nothing, and an edge would ring.
 */
typedef struct {
    int32_t begin, end;
    int32_t root_begin; /* the first that holds any of the root */
    float gap;          /* steps from the root's start to the member's */
    bool carried_down, carried_up;
} cs_ratio_band;

CS_INLINE cs_ratio_band cs_ratio_band_of(const cs_template_table *table,
                                         const cs_filter_design *design, int32_t member) {
    const cs_band own = table->entries[member].band,
                  root = table->entries[table->entries[member].root].band;
    const float gap = (float)(own.first_bin - root.first_bin) / design->bins_per_step;
    const cs_ratio_band steps = {(int32_t)ceilf((float)own.first_bin / design->bins_per_step),
                                 (int32_t)ceilf((float)own.end_bin / design->bins_per_step),
                                 (int32_t)((float)root.first_bin / design->bins_per_step),
                                 gap,
                                 gap < 1,
                                 own.end_bin == root.end_bin};
    return steps;
}

/* The segment's bin whose pieces serve a bin of the filter. */
CS_INLINE int32_t cs_ratio_anchor(const cs_filter_design *design, cs_band band, int32_t step) {
    const int32_t k = (int32_t)((float)step * design->bins_per_step);
    return CS_MIN(CS_MAX(k, band.first_bin), band.end_bin - 1);
}

/* A wave at the fractional bin anchor + beyond. Past the anchor, the amplitude and the delay stay
 * as they are there. */
CS_INLINE cs_log_ratio cs_log_wave(const cs_placed_piece *placed, int32_t anchor, float beyond) {
    const float u = cs_piece_u(placed, anchor);
    const cs_log_ratio value = {cs_cubic(placed->piece.log_amplitude, u),
                                cs_cubic(placed->piece.turns, u) +
                                    beyond * placed->du * cs_cubic_slope(placed->piece.turns, u)};
    return value;
}

/* From the member's and the root's pieces at the step's anchor. */
CS_INLINE cs_log_ratio cs_ratio_at(const cs_filter_design *design, const cs_table_entry *entry,
                                   const cs_placed_piece *member, const cs_placed_piece *root,
                                   int32_t step) {
    const int32_t anchor = cs_ratio_anchor(design, entry->band, step);
    const float beyond = (float)step * design->bins_per_step - (float)anchor;
    const cs_log_ratio above = cs_log_wave(member, anchor, beyond),
                       below = cs_log_wave(root, anchor, beyond);
    const uint32_t shifted =
        ((uint32_t)step * (uint32_t)entry->shift) & (uint32_t)(design->block_length - 1);
    const cs_log_ratio ratio = {above.log_amplitude - below.log_amplitude,
                                above.turns - below.turns -
                                    (float)(int32_t)shifted / (float)design->block_length};
    return ratio;
}

CS_INLINE cs_complex cs_ratio_value(cs_log_ratio ratio) {
    return cs_scale(cs_phasor(ratio.turns), cs_exp(ratio.log_amplitude));
}

/* 0 up to x = 0, 1 from x = 1. */
CS_INLINE float cs_ramp(float x) {
    const float t = CS_MIN(CS_MAX(x, 0.0f), 1.0f);
    return t * t * (3 - 2 * t);
}

/* Blocks are sampled at half the rate, so a filter must vanish at both ends of its bins. */
CS_INLINE float cs_ratio_taper(const cs_filter_design *design, cs_ratio_band band, int32_t step) {
    const float gap = 3, fall = 12, index = (float)(step - design->first_step);
    const float begin = (float)(band.begin - design->first_step);
    const float rise = CS_MAX(CS_MIN(begin - 2 * gap, 40.0f), 1.0f);
    const float below = band.carried_down ? cs_ramp(1 + (index + gap - begin) / rise) : 0;
    const float top = cs_ramp((0.5f * (float)design->block_length - gap - index) / fall);
    return step < band.begin ? below : step < band.end || band.carried_up ? top : 0;
}

/* Tap `index` of the half-rate impulse response; the scale undoes the two transforms. */
CS_INLINE float cs_ratio_window(const cs_filter_design *design, int32_t index) {
    const int32_t taps = design->block_length / 2;
    const int32_t samples = 2 * CS_MIN(index, taps - index);
    return cs_ramp((float)(design->half_width - samples) * 64 / (float)design->block_length) /
           (float)taps;
}

/* |filter - ratio|^2 at one bin. The bins miss part of the error at a band edge, which falls
 * between two of them, so a share of the edge's own power is added. */
CS_INLINE float cs_ratio_error(const cs_filter_design *design, cs_ratio_band band, int32_t step,
                               cs_complex filter, cs_complex ratio) {
    const float has_data = step >= band.root_begin && step <= design->block_length / 2;
    const float wanted =
        (step >= band.begin || band.carried_down) && (step < band.end || band.carried_up);
    const float top_edge = step == band.end - 1 && !band.carried_up ? 0.5f : 0;
    const float edge = step == band.begin ? CS_MIN(band.gap, 1.0f) : top_edge;
    return has_data * cs_power(cs_add(filter, cs_scale(ratio, -wanted))) + edge * cs_power(ratio);
}

#endif
