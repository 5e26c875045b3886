/* --keep-loudest-num: in each cell of time and chirp mass, the highest statistics so far. */
#ifndef CS_LIB_CLUSTER_CONTEST_H
#define CS_LIB_CLUSTER_CONTEST_H

#include <math.h>

#include "base/pool.h"
#include "lib/cluster/cuts.h"

typedef struct {
    int64_t interval, chirp_bin;
} cs_contest_key;

typedef struct {
    cs_contest_key key;
    int64_t start;       /* of its heap, among the contest's statistics */
    int32_t count, room; /* an unused cell has no room */
    int32_t ties_taken;
} cs_contest_cell;

/* The caller sets the rules, leaves the rest zero, and releases the pool. */
typedef struct {
    const cs_trigger_rules *rules;

    cs_pool pool;
    cs_contest_cell *cells; /* a hash table */
    int64_t capacity, cell_count;
    float *statistics;
    int64_t statistic_count;
} cs_contest;

int64_t cs_contest_interval(const cs_trigger_rules *rules, int64_t sample);
int64_t cs_contest_chirp_bin(const cs_trigger_rules *rules, const cs_template *templ);

/* The lowest statistic that has a place in a full cell; -INFINITY while there is room. */
float cs_contest_floor(const cs_contest *contest, cs_contest_key key);

/* For a statistic above the floor. */
cs_status cs_contest_enter(cs_contest *contest, cs_contest_key key, float statistic);

/* Once all have entered, whether one of them has a place. Of equals, the first to ask has. */
bool cs_contest_take_place(cs_contest *contest, cs_contest_key key, float statistic);

void cs_contest_restart(cs_contest *contest);

#endif
