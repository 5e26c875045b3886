/* From the triggers of two or three detectors to candidates with false-alarm rates. */
#ifndef CS_LIB_COINC_CANDIDATES_H
#define CS_LIB_COINC_CANDIDATES_H

#include "lib/coinc/background.h"
#include "lib/rank/sensitivity.h"

#define CS_SECONDS_PER_YEAR 31557600.0

typedef struct {
    cs_background_settings background;
    bool remove_signals;
    double confident_ifar; /* years; a candidate louder than all background is confident anyway */
    double removal_window; /* s, on each side */
    int removal_rounds;
} cs_coinc_settings;

typedef struct {
    int64_t hash;
    double mass1, mass2, spin1z, spin2z; /* NaN where the bank is not known */
} cs_template_summary;

typedef struct {
    double time; /* GPS, at the first detector that took part */
    cs_template_summary templ;
    cs_single singles[CS_MAX_DETECTORS]; /* NaN for a detector that took no part */
    /* The inverse false-alarm rate counts the candidate itself among the background. */
    double ifar_years;
    double ifar_inclusive_years; /* with no signal removed */
    double false_alarm_probability;
    float stat;
    uint8_t ifar_is_bound; /* louder than all background: the true value is at least this */
    uint8_t removed;       /* from the background */

    /* From `detect` only. */
    uint8_t single_detector;    /* no other was observing */
    float coherence, log_prior; /* two of the terms of `stat` */
    double p_astro;
    double eccentricity; /* of the template, where it starts */
} cs_candidate;

/* What became of an injection. Where nothing was found near it, the last group is 0. */
typedef struct {
    double time;
    uint8_t analysed;              /* some detector was searched then */
    double mass1, mass2, distance; /* NaN for a glitch */

    uint8_t ifar_is_bound, single_detector;
    float stat;
    double recovered_time, ifar_years, p_astro;
    int64_t template_hash;
} cs_found_injection;

/* The background's rate of events at least as loud as `stat`. */
typedef struct {
    double stat, per_year, inclusive_per_year;
} cs_rate_point;

/* Starts as {0}; the caller releases the pool, after a failure too. */
typedef struct {
    cs_pool pool;
    int detector_count;
    char detectors[CS_MAX_DETECTORS][8];
    cs_candidate *candidates; /* the best first */
    int64_t count;
    cs_intervals live; /* searched by two detectors or more; from `detect`, by any */
    double background_seconds;
    int32_t slides;
    cs_rate_point *curve; /* in rising order of stat */
    int64_t curve_count;

    bool has_p_astro;               /* and all else that only `detect` gives */
    double coincident_seconds;      /* of the live time, to which the curve applies */
    cs_found_injection *injections; /* in the order of their file; NULL without one */
    int64_t injection_count;
    cs_sensitivity sensitivity;
} cs_candidates;

cs_status cs_candidates_find(const cs_network *network, const cs_coinc_settings *settings,
                             cs_candidates *result);

enum { CS_FALSE_ALARM_TEXT_SIZE = 64 };

/* Like "1 in 3.2 hours", or for a bound "under 1 in 40 years". */
void cs_false_alarm_text(const cs_candidate *candidate, char text[CS_FALSE_ALARM_TEXT_SIZE]);

#endif
