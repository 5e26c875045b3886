/* Private to the follower: its steps, in order, and what they fill in. */
#ifndef CS_LIB_DETECT_FOLLOWER_STATE_H
#define CS_LIB_DETECT_FOLLOWER_STATE_H

#include "lib/detect/follower.h"
#include "lib/detect/terms.h"
#include "lib/detect/windows.h"
#include "lib/search/probe.h"

typedef struct {
    const cs_chosen_trigger *chosen;
    int32_t member; /* of the probe's table */
    int32_t ring;   /* -1: it lies in none */
    cs_data_window window;
    cs_lead lead;
    float alone; /* its coherence, were there no other detector */
} cs_prepared_lead;

/* What a term of a slide was made from. */
typedef struct {
    const cs_prepared_lead *prepared;
    cs_hit hit;
    float reduced_chisqs[CS_NETWORK_SIZE], sg_chisqs[CS_NETWORK_SIZE]; /* 0 unless measured */
} cs_term_source;

struct cs_follower {
    cs_follower_job job;
    cs_pool pool;
    cs_probe *probe;
    cs_windows windows;
    cs_sky skies[CS_DETECTOR_SETS];
    double volumes[CS_DETECTOR_SETS];
    float *floors, *device_floors;
    bool ranks_alone; /* some time has one detector, whose candidates need a background */

    /* Of the segment. */
    const cs_followed_data *data;
    const cs_brief *brief;
    cs_segment segment;
    int64_t first_second;
    cs_rings rings;
    cs_template *templates;
    const cs_template_table *table;
    struct cs_followed_site {
        float *sigmasq;              /* by member */
        float *gains, *device_gains; /* by second */
        double sensitivity;          /* over the network's usual */
    } sites[CS_NETWORK_SIZE];
    cs_prepared_lead *leads;
    int64_t lead_count;
    cs_terms terms;
    cs_term_source *sources; /* one for each term of a slide; those come first */

    /* Scratch. */
    cs_point *points;
    cs_series_row *rows, *device_rows;
    cs_lead *batch, *device_batch;
    cs_hit *hits, *device_hits;
    cs_complex *series;
    uint32_t *hit_count;
};

/* Loads the segment, and prepares the leads: those of one ring and window are neighbours. */
cs_status cs_follower_prepare(cs_follower *self);

/* Lists the sources of the terms that may reach their floors. */
cs_status cs_follower_slide(cs_follower *self);

/* Before the other detectors' corrections. */
float cs_follower_uncorrected_rank(const cs_follower *self, const cs_term_source *source);

/* Measures their vetoes, and makes the terms. */
cs_status cs_follower_make_terms(cs_follower *self);

/* A detector's place among those of a set. */
static inline int cs_place_in_set(unsigned set, int detector) {
    return __builtin_popcount(set & ((1U << detector) - 1));
}

static inline bool cs_set_has(unsigned set, int detector) {
    return set >> detector & 1;
}

/* The position in the segment, as the probe counts, of the sample nearest to a tick. */
static inline int32_t cs_position_of_tick(const cs_follower *self, int32_t tick) {
    const int64_t rate = self->job.settings->sample_rate;
    return (int32_t)((tick * rate + CS_TICK_RATE / 2) / CS_TICK_RATE) - self->segment.analyse_begin;
}

#endif
