/* The kernels that follow a trigger up in the other detectors: its template's SNR series there,
 * the time slides in which those could matter, and the coherent score. docs/detect.md has the
 * method. Times are in ticks, and z is normalised so that |z| is the SNR. */
#ifndef CS_KERNELS_FOLLOW_H
#define CS_KERNELS_FOLLOW_H

#include "base/device.h"
#include "kernels/template_table.h"

enum {
    CS_NETWORK_SIZE = 3,
    CS_SERIES_RATE = 1024, /* complex samples a second; frequencies above that are left out */
    CS_TICK_RATE = 2 * CS_SERIES_RATE,
    CS_PEAK_SIDE = 4, /* values on each side of a trigger's own */
    CS_PEAK_VALUES = 2 * CS_PEAK_SIDE + 1,
    CS_MOST_PEAK_STEP = 8,
    CS_MOST_DELAY = 90, /* light crosses the Earth in 87 ticks */
    CS_MOST_REACH = CS_MOST_DELAY + CS_PEAK_SIDE * CS_MOST_PEAK_STEP
};

/* series[t] = scale x sum over j < bins of spectrum[j] conj(h(j x decimation)) exp(2 pi i j t /
 * length), for the table's entry h. */
typedef struct {
    const cs_complex *spectrum;
    int32_t entry;
    float scale;
} cs_series_row;

typedef struct {
    const cs_series_row *rows;
    int32_t count;
    int32_t length, bins, decimation;
    cs_complex *series; /* has room for a whole number of cs_series_piece(length) rows */
} cs_series_job;

/* A GPU transforms so many rows at a time, so that they stay in its cache and need one plan. */
CS_INLINE int32_t cs_series_piece(int32_t length) {
    return CS_MAX((1 << 22) / length, 1);
}

/* In each cell of the sky; three detectors have far more cells. */
#define CS_CELL_DRAWS(detector_count) ((detector_count) == 2 ? 64 : 16)

/* The sources that reach the detectors with the same delays after the first. */
typedef struct {
    int32_t delays[CS_NETWORK_SIZE];
    float weight; /* the share of all sources that each of its draws stands for */
} cs_sky_cell;

/* Directions and orientations of a source, as some detectors respond to them. */
typedef struct {
    int32_t detector_count, cell_count;
    int32_t most_delays[CS_NETWORK_SIZE][CS_NETWORK_SIZE];
    const cs_sky_cell *cells;
    /* For each cell and detector, its draws' real parts and then the imaginary ones. A draw's
     * squares add up to 1. */
    const float *responses;
} cs_sky;

/* Time that is slid round on itself. Slide k turns the j-th detector by j x its offset. */
typedef struct {
    int32_t start; /* from the segment's start */
    int32_t length, slides;
    int32_t step, gap; /* no two detectors are ever turned by less than the gap */
} cs_ring;

/* A trigger, ready to be followed up. Detectors are counted as in the sky. */
typedef struct {
    cs_complex peak[CS_PEAK_VALUES]; /* its series, in steps of peak_step */
    int32_t peak_step;
    int32_t detector, tick; /* from the segment's start */
    cs_ring ring;
    int32_t first_row, series_start; /* of the other detectors' series, in order; a whole second */
    float sigmas[CS_NETWORK_SIZE];
    float power; /* SNR^2 */
    float base;  /* its rank, were no other detector to say anything */
} cs_lead;

/* A lead in one slide. The scan sets the first group, and the score the second. */
typedef struct {
    int32_t lead, slide;
    float bound; /* its rank, were all detectors' phases and amplitudes to agree */

    float coherence; /* ln Z less half the summed powers */
    float powers[CS_NETWORK_SIZE];
    int32_t ticks[CS_NETWORK_SIZE];
} cs_hit;

typedef struct {
    cs_sky sky;
    const cs_lead *leads;
    int32_t lead_count, most_slides;
    const cs_complex *series;
    int32_t series_length;
    const float *gains[CS_NETWORK_SIZE]; /* by second of the segment: 1 / the noise's deviation */
    const float *floors;                 /* by slide, from 0, which is real time */
    cs_hit *hits;                        /* room for every lead in every slide */
    uint32_t *hit_count;                 /* starts as 0 */
} cs_follow_job;

struct cs_follow_ops {
    cs_status (*make_series)(cs_device *device, const cs_template_table *table,
                             const cs_series_job *job);
    /* Lists, in any order, the slides in which a lead's bound reaches the floor. */
    cs_status (*scan)(cs_device *device, const cs_follow_job *job);
    cs_status (*score)(cs_device *device, const cs_follow_job *job, int32_t hit_count);
};

#ifdef __cplusplus
extern "C" const struct cs_follow_ops cs_cuda_follow_ops;
#endif

#endif
