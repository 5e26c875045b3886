/* Which unit a free rank gets. The work comes in lots: one chunk with one shelf of slices. A rank
 * stays on its lot while that has work, and is told the next in time to read its chunk. It keeps to
 * its shelf while that has a free lot, and joins another rank only if that ends the job sooner. */
#ifndef CS_LIB_PIPELINE_SCHEDULE_H
#define CS_LIB_PIPELINE_SCHEDULE_H

#include "lib/bank/plan.h"

enum { CS_NO_CHUNK = -1 };

typedef struct {
    int32_t chunk, slice;
    int32_t next_chunk; /* worth reading meanwhile, or CS_NO_CHUNK */
    int32_t shelf;      /* the slice's */
} cs_assignment;

typedef struct {
    cs_pool pool;
    int32_t chunk_count, slice_count, shelf_count;
    int32_t *shelf_starts; /* one more than there are shelves */
    bool *given;           /* [chunk][slice] */
    bool *familiar;        /* [rank][slice]: the rank may still hold the slice's filters */
    struct cs_lot *lots;   /* [shelf][chunk] */
    struct cs_rank_work *ranks;
    double read_seconds; /* to read and condition a chunk: the mean of read_count */
    int64_t read_count;
} cs_schedule;

/* The two chunks that a rank can start to read before it has asked. */
cs_assignment cs_schedule_opening(int rank, int rank_count, int32_t chunk_count);

/* The caller releases schedule->pool, even on failure. */
cs_status cs_schedule_create(int rank_count, int32_t chunk_count, int32_t slice_count,
                             cs_shelves shelves, cs_schedule *schedule);

/* For a unit that is already finished. */
void cs_schedule_skip(cs_schedule *schedule, int32_t chunk, int32_t slice);

/* What a rank's last unit took, and what reading its chunk did, or 0 if the rank held that. */
void cs_schedule_note_cost(cs_schedule *schedule, int rank, double unit_seconds,
                           double read_seconds);

/* Its chunk is CS_NO_CHUNK once the ranks that still work will do all that is left. */
cs_assignment cs_schedule_next(cs_schedule *schedule, int rank);

#endif
