/* The greedy choice of a cover: always the candidate that covers the most that is still open. */
#ifndef CS_LIB_PLACEMENT_GREEDY_H
#define CS_LIB_PLACEMENT_GREEDY_H

#include "base/pool.h"
#include "kernels/match.h"

typedef struct {
    int32_t candidate_count, link_capacity;
    const cs_match_result *results; /* each candidate's number of links */
    const int32_t *links;           /* the rows that it covers */
    uint8_t *worths;                /* of each row; set to 0 as it is covered */
    int32_t least_gain;             /* at least 1 */
} cs_cover_problem;

/* `chosen` has room for every candidate. */
cs_status cs_cover_greedily(const cs_cover_problem *problem, int32_t *chosen, int32_t *count);

#endif
