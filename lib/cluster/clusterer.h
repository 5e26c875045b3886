/* From candidates to triggers: they are collected on the device, sorted, and clustered, and get
 * their exact values where those decide something. */
#ifndef CS_LIB_CLUSTER_CLUSTERER_H
#define CS_LIB_CLUSTER_CLUSTERER_H

#include "lib/chisq/vetoes.h"
#include "lib/filter/peak_reader.h"
#include "lib/search/trigger_list.h"

/* A way of finding all the candidates of some templates in some segments, for any range of those
 * templates. `places` is as in cs_found_peaks. */
typedef struct {
    cs_status (*find)(void *context, int64_t begin, int64_t end, const cs_peak_list *list);
    void *context;
    int32_t template_count;
    int32_t first_segment, segment_count;
    const cs_block_place *places;
    int32_t place_count;
    bool approximate; /* its margins are checked, and where one fails the unit's `redo` is set */
} cs_candidate_source;

typedef struct {
    cs_pool pool;
    const cs_unit *unit;
    cs_trigger_list *triggers;
    cs_vetoes vetoes;
    cs_early_cuts cuts;
    cs_peak_reader reader;
    const cs_candidate_source *source;
    cs_candidate_list list;
    int64_t capacity;
    bool approximate;
    cs_point *points, *host_points;
    uint32_t *requests, *request_count;
    cs_scratch scratch;
} cs_clusterer;

/* Device memory for lists of so many. */
size_t cs_clusterer_bytes(int64_t most);

/* Lists hold `most`, or more only if one template needs it. It may not move. */
void cs_clusterer_open(cs_clusterer *clusterer, const cs_unit *unit, int64_t most,
                       cs_trigger_list *triggers);
void cs_clusterer_close(cs_clusterer *clusterer);

/* Whenever the unit has been prepared anew. */
cs_status cs_clusterer_start(cs_clusterer *clusterer);

/* Some of them may wait for cs_clusterer_finish, which comes before a source of the other kind. */
cs_status cs_clusterer_add(cs_clusterer *clusterer, const cs_candidate_source *source);

/* Adds the triggers of those that wait. */
cs_status cs_clusterer_finish(cs_clusterer *clusterer);

#endif
