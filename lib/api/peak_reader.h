/* Brings a job's peaks to the host, repeating the job with more room if they did not fit. */
#ifndef CS_LIB_API_PEAK_READER_H
#define CS_LIB_API_PEAK_READER_H

#include "lib/filter/engine.h"

/* Starts as {.pool = pool}, with .shared and .most if wanted. */
typedef struct {
    cs_pool *pool;
    bool shared;  /* kernels write peaks straight into host memory, as they always do on the CPU */
    int64_t most; /* a job with more peaks is not repeated, and the caller splits it; 0: no limit */
    cs_peak_list list;
    cs_peak *peaks; /* on the host, in any order: counts->found of them */
    cs_peak_counts *counts;
} cs_peak_reader;

cs_status cs_peak_reader_reserve(cs_peak_reader *reader, int64_t capacity);

/* Before a job that fills reader->list. */
cs_status cs_peak_reader_clear(cs_peak_reader *reader);

/* After it: waits, and reads the counts and the peaks that fitted. */
cs_status cs_peak_reader_fetch(cs_peak_reader *reader);

/* All of the above. */
cs_status cs_peak_reader_run(cs_peak_reader *reader, cs_engine *engine, const cs_peak_job *job);

/* How many pairs of the job just read were transformed in full. */
int64_t cs_peak_reader_refined(const cs_peak_reader *reader, const cs_engine *engine,
                               const cs_peak_job *job);

#endif
