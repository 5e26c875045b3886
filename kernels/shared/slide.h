/* Where a lead falls in the other detectors' series in a time slide, and what it could gain there.
 * Real time is slide 0, and is treated like any other. */
#ifndef CS_KERNELS_SHARED_SLIDE_H
#define CS_KERNELS_SHARED_SLIDE_H

#include "kernels/follow.h"
#include "kernels/shared/fast_math.h"

/* A third detector is turned twice as far, and so must skip the half turn. */
CS_INLINE int32_t cs_slide_offset(cs_ring ring, int32_t detector_count, int32_t slide) {
    const int32_t offset = slide == 0 ? 0 : ring.gap + (slide - 1) * ring.step;
    return detector_count == 3 && 2 * offset > ring.length - ring.gap ? offset + ring.gap : offset;
}

/* The tick of detector `to` that a slide lines up with the lead. */
CS_INLINE int32_t cs_slid_tick(const cs_lead *lead, int32_t detector_count, int32_t slide,
                               int32_t to) {
    const cs_ring ring = lead->ring;
    const int32_t turn = (to - lead->detector) * cs_slide_offset(ring, detector_count, slide);
    return ring.start + (lead->tick - ring.start + turn + 2 * ring.length) % ring.length;
}

/* One other detector's series round that tick. */
typedef struct {
    const cs_complex *series; /* from the even tick at or before the centre */
    int32_t centre, most_delay;
    float gain;
} cs_slid_window;

CS_INLINE cs_slid_window cs_slid_window_of(const cs_follow_job *job, const cs_lead *lead,
                                           int32_t slide, int32_t detector) {
    const int32_t centre = cs_slid_tick(lead, job->sky.detector_count, slide, detector);
    const int64_t row = lead->first_row + detector - (detector > lead->detector);
    const cs_slid_window window = {job->series + row * job->series_length +
                                       (centre - lead->series_start) / 2,
                                   centre, job->sky.most_delays[lead->detector][detector],
                                   job->gains[detector][centre / CS_TICK_RATE]};
    return window;
}

/* How far from the centre the other detector's own peak is looked for. */
CS_INLINE int32_t cs_peak_reach(const cs_lead *lead, cs_slid_window window) {
    return window.most_delay + 2 * lead->peak_step;
}

/* Half-way between samples, a least-squares filter that is centred on 256 Hz is good to 1% up to
 * 570 Hz. */
CS_INLINE cs_complex cs_window_value(cs_slid_window window, int32_t from_centre) {
    const int32_t tick = (window.centre & 1) + from_centre;
    const cs_complex *at = window.series + (tick >> 1);
    if (!(tick & 1))
        return cs_scale(*at, window.gain);
    const float weights[] = {0.61568401f, -0.15575742f, 0.05102888f, -0.0118686f};
    cs_complex sum = {0, 0}, turn = {0.70710678f, 0.70710678f};
    for (int i = 0; i < 4; i++) {
        const cs_complex pair =
            cs_add(cs_multiply(at[-i], turn), cs_multiply_conjugate(at[1 + i], turn));
        sum = cs_add(sum, cs_scale(pair, weights[i]));
        turn = cs_make_complex(-turn.im, turn.re);
    }
    return cs_scale(sum, window.gain);
}

/* From the sum of the other detectors' greatest SNR^2 alone. */
CS_INLINE float cs_loose_slide_bound(const cs_lead *lead, float others) {
    const float spread = 0.5f;
    return lead->base + others / 2 - spread;
}

/* The incoherent rank: the lead's own, and for each other detector the mean of exp(|z|^2 / 2) over
 * the light travel time; less what the spread of sources costs even the most coherent. It may give
 * -INFINITY for one that is below `floor`. */
CS_INLINE float cs_slide_bound(const cs_follow_job *job, const cs_lead *lead, int32_t slide,
                               float floor) {
    cs_slid_window windows[CS_NETWORK_SIZE - 1];
    float loudest[CS_NETWORK_SIZE - 1], others = 0;
    const int32_t count = job->sky.detector_count - 1;
    for (int32_t i = 0; i < count; i++) {
        windows[i] = cs_slid_window_of(job, lead, slide, i + (i >= lead->detector));
        const int32_t reach = cs_peak_reach(lead, windows[i]) / 2;
        float most = 0;
        for (int32_t t = -reach; t <= reach + 1; t++)
            most = CS_MAX(most, cs_power(windows[i].series[t]));
        loudest[i] = most;
        others += most * windows[i].gain * windows[i].gain;
    }
    float bound = cs_loose_slide_bound(lead, others);
    if (bound < floor)
        return -INFINITY;
    for (int32_t i = 0; i < count; i++) {
        const int32_t reach = cs_peak_reach(lead, windows[i]) / 2;
        const float scale = windows[i].gain * windows[i].gain / 2;
        float sum = 0;
        for (int32_t t = -reach; t <= reach + 1; t++)
            sum += cs_exp(scale * (cs_power(windows[i].series[t]) - loudest[i]));
        bound += logf(CS_MIN(sum / (float)windows[i].most_delay, 1.0f));
    }
    return bound - 2.5f * logf(1 + others / lead->power);
}

CS_INLINE void cs_scan_slide(const cs_follow_job *job, int32_t index, int32_t slide) {
    const cs_lead *lead = &job->leads[index];
    const float floor = job->floors[slide], bound = cs_slide_bound(job, lead, slide, floor);
    if (bound >= floor) {
        cs_hit *hit = &job->hits[cs_count_up(job->hit_count)];
        hit->lead = index;
        hit->slide = slide;
        hit->bound = bound;
    }
}

#endif
