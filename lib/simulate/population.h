/* Signals and glitches drawn at random, one in each interval of GPS time. Each depends only on the
 * seed and its interval, so a long span can be drawn in parts. */
#ifndef CS_LIB_SIMULATE_POPULATION_H
#define CS_LIB_SIMULATE_POPULATION_H

#include "lib/simulate/injection.h"

typedef struct {
    int64_t start, end; /* GPS seconds */
    double interval;
    uint64_t seed;
} cs_draw_times;

typedef struct {
    double least, most;
} cs_draw_range;

#define CS_MASS_LAWS "uniform|log"
typedef enum { CS_MASSES_UNIFORM, CS_MASSES_LOG } cs_mass_law;
#define CS_SPIN_LAWS "aligned|isotropic"
typedef enum { CS_SPINS_ALIGNED, CS_SPINS_ISOTROPIC } cs_spin_law;
#define CS_DISTANCE_LAWS "volume|uniform|log"
typedef enum { CS_DISTANCES_VOLUME, CS_DISTANCES_UNIFORM, CS_DISTANCES_LOG } cs_distance_law;

/* Sky position, orientation and phase are isotropic, and mass2 is at most mass1. */
typedef struct {
    const char *approximant;
    double f_lower;
    cs_draw_range mass1, mass2;
    double max_total_mass, max_mass_ratio; /* 0: no limit */
    double max_ns_spin, max_bh_spin, ns_bh_boundary_mass;
    cs_draw_range distance, chirp_distance; /* Mpc; one of them */
    cs_mass_law mass_law;
    cs_spin_law spin_law;
    cs_distance_law distance_law;
} cs_signal_population;

/* These append to a list in the pool. A signal falls in the middle half of its interval. */
cs_status cs_draw_signals(cs_pool *pool, const cs_signal_population *population,
                          cs_draw_times times, cs_injections *list);

/* Copies of `glitch`, for the detector that it names, each in the middle half of its interval. */
cs_status cs_draw_like_glitches(cs_pool *pool, cs_injection glitch, cs_draw_times times,
                                cs_injections *list);

#define CS_GLITCH_KINDS "sine-gaussian|blip|tomte|whistle|scattering|noise-burst"

typedef struct {
    const cs_detector *detector;
    unsigned kinds;     /* bit i stands for the i-th of CS_GLITCH_KINDS */
    cs_draw_range snr;  /* the density falls as its square */
    cs_draw_range band; /* Hz: where the strain has noise */
} cs_glitch_population;

/* Of any of the kinds, each with its own ranges, anywhere in the interval. */
cs_status cs_draw_varied_glitches(cs_pool *pool, const cs_glitch_population *population,
                                  cs_draw_times times, cs_injections *list);

#endif
