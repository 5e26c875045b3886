/* Between the stores of a job's ranks. Every rank calls each of these, as in team.h. */
#ifndef CS_LIB_PIPELINE_UNIT_SHARING_H
#define CS_LIB_PIPELINE_UNIT_SHARING_H

#include "lib/pipeline/team.h"
#include "lib/pipeline/unit_store.h"

/* For stores that a checkpoint has filled: where several ranks hold a unit, all but one forget it.
 * Gives the number of units that are finished. */
cs_status cs_unit_store_settle(const cs_unit_store *store, const cs_work_queue *queue,
                               int64_t *finished_count);

/* The units that any rank holds, as a new host array. */
cs_status cs_unit_store_survey(const cs_unit_store *store, const cs_work_queue *queue,
                               cs_pool *pool, cs_unit_set *finished);

/* Afterwards each rank holds the finished units that it owns, and no others. */
cs_status cs_unit_store_deal(const cs_unit_store *store, const cs_work_queue *queue,
                             int (*owner)(const void *context, int64_t unit), const void *context);

typedef struct {
    void *items;
    int64_t *units; /* of each item */
    int64_t count;
} cs_collected_items;

/* Joins one small part of every unit, in order of unit, on rank 0. The others get none. */
cs_status cs_unit_store_collect(const cs_unit_store *store, const cs_work_queue *queue,
                                cs_record_part part, cs_pool *pool, cs_collected_items *all);

#endif
