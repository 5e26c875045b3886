/* Coloured Gaussian noise in which each sample depends only on the seed, the detector and its GPS
 * time, so that any span can be made alone, by any number of threads, and still join the next.
 *
 *     CS_TRY(cs_design_curve(pool, "aLIGOZeroDetHighPower", &curve));
 *     CS_TRY(cs_noise_make(pool, &curve, 10, 4096, seed, &noise));
 *     CS_TRY(cs_noise_fill(&noise, detector, gps_start, seconds * 4096, threads, strain));
 *     CS_TRY(cs_injections_add(injections, detector, gps_start, 4096, ...)); */
#ifndef CS_LIB_SIMULATE_NOISE_H
#define CS_LIB_SIMULATE_NOISE_H

#include "base/random.h"
#include "lib/condition/noise_curve.h"
#include "lib/detector.h"

typedef struct {
    int32_t sample_rate;
    uint64_t seed;
    double *deviations; /* of each part of each bin of a block */
    double *window;
} cs_noise;

/* The noise has no power below `low_frequency`. */
cs_status cs_noise_make(cs_pool *pool, const cs_noise_curve *curve, double low_frequency,
                        int32_t sample_rate, uint64_t seed, cs_noise *noise);

/* `count` samples of plain strain, from GPS second `start`, which is not negative. */
cs_status cs_noise_fill(const cs_noise *noise, const cs_detector *detector, int64_t start,
                        int64_t count, int threads, double *strain);

/* Independent for each detector (or NULL), purpose and index. */
static inline cs_random cs_simulation_stream(uint64_t seed, const cs_detector *detector,
                                             char purpose, int64_t index) {
    const uint64_t label = (uint64_t)(detector ? detector->name[0] : 0) << 8 | (uint64_t)purpose;
    return cs_random_stream(seed, label << 48 | (uint64_t)index);
}

#endif
