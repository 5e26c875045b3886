/* Drops, as early as it can, the triggers that the merge's cuts are certain to drop. Those near
 * either end of a segment stay, since they may yet cluster away a trigger of the next. */
#ifndef CS_LIB_CLUSTER_EARLY_CUTS_H
#define CS_LIB_CLUSTER_EARLY_CUTS_H

#include "lib/cluster/contest.h"
#include "lib/search/unit.h"

/* Starts as {.pool = {.device = device}, .contest = {.rules = rules}}. The contest is of one
 * chunk's triggers, each entered once. */
typedef struct {
    cs_pool pool;
    cs_contest contest;
    const cs_unit *unit;
    cs_point_cuts on_device;

    /* For keep-loudest, on the host: */
    int64_t *chirp_bins; /* of the slice's members */
    int64_t first_chirp_bin;
    int32_t row_count; /* 0: there are no floors */
    uint8_t *rows;
    float *floors;
} cs_early_cuts;

/* Whenever the unit has been prepared anew. */
cs_status cs_early_cuts_prepare(cs_early_cuts *cuts, const cs_unit *unit);

/* Raises the device's floors to what the triggers so far allow. */
cs_status cs_early_cuts_update(cs_early_cuts *cuts);

/* Whether there are cuts that the device does not make, for cs_early_cuts_judge. */
bool cs_early_cuts_need_host(const cs_early_cuts *cuts);

cs_status cs_early_cuts_judge(cs_early_cuts *cuts, const cs_point *point, const cs_trigger *trigger,
                              bool *kept);

void cs_early_cuts_release(cs_early_cuts *cuts);

#endif
