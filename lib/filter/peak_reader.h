/* Collects peaks in a list, and repeats the work where they did not fit. */
#ifndef CS_LIB_FILTER_PEAK_READER_H
#define CS_LIB_FILTER_PEAK_READER_H

#include "lib/filter/engine.h"

typedef enum {
    CS_PEAKS_COPIED, /* to the host */
    CS_PEAKS_SHARED, /* kernels write them straight into host memory */
    CS_PEAKS_KEPT    /* on the device; only the counts are read */
} cs_peak_route;

/* Starts as {.pool = pool}, with .route and .most if wanted. */
typedef struct {
    cs_pool *pool;
    cs_peak_route route;
    int64_t most; /* work with more peaks is halved, if it can be; 0: no limit */
    cs_peak_list list;
    cs_peak *peaks; /* on the host unless kept, in any order: counts->found of them */
    cs_peak_counts *counts;
    cs_peak_counts *spare_counts; /* take turns with the list's */
    bool spare_is_clear;
} cs_peak_reader;

/* Work that can be split at any item. */
typedef struct {
    cs_status (*find)(void *context, int64_t begin, int64_t end, const cs_peak_list *list);
    /* Follows each `find` whose peaks all fitted, in the order of the items; may be NULL. */
    cs_status (*take)(void *context, const cs_peak_reader *reader);
    void *context;
} cs_peak_source;

cs_status cs_peak_reader_reserve(cs_peak_reader *reader, int64_t capacity);

/* Before work that fills reader->list. */
cs_status cs_peak_reader_clear(cs_peak_reader *reader);

/* Does the items from `begin` to before `end`: again with more room, or in halves, if need be. */
cs_status cs_peak_reader_collect(cs_peak_reader *reader, const cs_peak_source *source,
                                 int64_t begin, int64_t end);

/* The same for one job, which is never halved. */
cs_status cs_peak_reader_run(cs_peak_reader *reader, cs_engine *engine, const cs_peak_job *job);

#endif
