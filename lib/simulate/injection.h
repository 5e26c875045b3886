/* Signals and glitches to add to strain. Angles are in radians, and follow LALSimulation. */
#ifndef CS_LIB_SIMULATE_INJECTION_H
#define CS_LIB_SIMULATE_INJECTION_H

#include "lib/condition/noise_curve.h"
#include "lib/detector.h"
#include "lib/waveform/template.h"

typedef struct {
    /* GPS time of the model's t = 0: at the Earth's centre if it has_sky, else in each detector. */
    double time;
    const cs_detector *detector; /* the only one that sees it; NULL: all */

    /* A binary, of which the caller sets the masses, spins, tides and f_lower ... */
    cs_template source;
    double coa_phase;
    double f_ref; /* where coa_phase holds; 0: at f_lower, or for TaylorF2 at coalescence */
    double inclination;
    bool has_sky; /* false: straight above every detector */
    cs_sky_position sky;

    /* ... or, if the frequency is not 0, a sine-Gaussian glitch. */
    double glitch_frequency, glitch_sigma; /* Hz; s, of its envelope */

    double distance; /* Mpc; 0: for cs_injections_scale to set */
    /* Optimal SNR, from snr_f_lower (0: f_lower): with has_sky the network's, else a detector's. */
    double snr, snr_f_lower;

    /* Set by cs_injection_prepare. */
    double lead; /* s from its start to `time` */
    double phase_offset;
} cs_injection;

typedef struct {
    cs_injection *items;
    int64_t count;
} cs_injections;

static inline bool cs_injection_is_glitch(const cs_injection *injection) {
    return injection->glitch_frequency != 0;
}

/* Checks and completes an injection, once. A glitch has no model. */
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

/* The optimal SNR in one detector, at the injection's distance. */
cs_status cs_injection_snr(const cs_injection *injection, const cs_detector *detector,
                           const cs_snr_meter *meter, double *snr);

/* Gives each injection without a distance the one at which it has its SNR. */
cs_status cs_injections_scale(cs_injections injections, const cs_detector *const *network,
                              int network_size, const cs_snr_meter *meter, int threads);

/* Appends sine-Gaussians like `glitch`, one at a seeded moment in the middle half of each interval
 * of GPS time, for the detector that `glitch` names. */
cs_status cs_injections_append_glitches(cs_pool *pool, cs_injections *injections,
                                        cs_injection glitch, double interval, int64_t start,
                                        int64_t end, uint64_t seed);

#endif
