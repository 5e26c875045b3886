/* Signals and glitches to add to strain. Angles are in radians, and follow LALSimulation. */
#ifndef CS_LIB_SIMULATE_INJECTION_H
#define CS_LIB_SIMULATE_INJECTION_H

#include "lib/condition/noise_curve.h"
#include "lib/detector.h"
#include "lib/simulate/glitch.h"
#include "lib/waveform/binary_signal.h"

typedef struct {
    /* GPS time of the model's t = 0: at the Earth's centre if it has_sky, else in each detector. */
    double time;
    const cs_detector *detector; /* the only one that sees it; NULL: all */

    cs_binary_signal binary;
    cs_glitch glitch; /* in the binary's stead, if its frequency is not 0 */
    bool has_sky;     /* false: straight above every detector */
    cs_sky_position sky;

    double distance; /* Mpc; 0: for cs_injections_scale to set */
    /* Optimal SNR, from snr_f_lower (0: f_lower): with has_sky the network's, else a detector's. */
    double snr, snr_f_lower;
} cs_injection;

typedef struct {
    cs_injection *items;
    int64_t count;
} cs_injections;

static inline bool cs_injection_is_glitch(const cs_injection *injection) {
    return injection->glitch.frequency != 0;
}

/* Checks and completes an injection, once. A glitch needs nothing. */
cs_status cs_injection_prepare(cs_injection *injection, const char *model_name);

/* GPS time of the model's t = 0 in a detector. */
double cs_injection_arrival(const cs_injection *injection, const cs_detector *detector);

/* Adds what falls within `count` samples from GPS second `start`, as plain strain. The result is
 * the same for any thread count, and however a span is cut into calls. */
cs_status cs_injections_add(cs_injections injections, const cs_detector *detector, int64_t start,
                            int32_t sample_rate, int64_t count, int threads, double *strain);

/* The noise that SNRs are measured against. */
typedef struct {
    double *psd;
    int32_t sample_rate;
} cs_snr_meter;

cs_status cs_snr_meter_make(cs_pool *pool, const cs_noise_curve *curve, double low_frequency,
                            int32_t sample_rate, cs_snr_meter *meter);

/* The optimal SNRs at the injections' distances: injections x detectors. */
cs_status cs_injections_measure(cs_injections injections, const cs_detector *const *network,
                                int network_size, const cs_snr_meter *meter, int threads,
                                double *snrs);

/* Gives each injection without a distance the one at which it has its SNR. */
cs_status cs_injections_scale(cs_injections injections, const cs_detector *const *network,
                              int network_size, const cs_snr_meter *meter, int threads);

#endif
