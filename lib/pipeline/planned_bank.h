/* The bank, made ready to search in three steps: read, measure, group. */
#ifndef CS_LIB_PIPELINE_PLANNED_BANK_H
#define CS_LIB_PIPELINE_PLANNED_BANK_H

#include "lib/options/search.h"
#include "lib/pipeline/rank_device.h"
#include "lib/search/searcher.h"

/* Starts as {0}. */
typedef struct {
    cs_bank bank;
    cs_search_settings settings; /* the options', with the bank's tile sets */
    cs_bank_plan plan;
    cs_delay_curve *curves; /* between measuring and grouping */
    double seconds;         /* that the steps took */
} cs_planned_bank;

cs_status cs_planned_bank_read(cs_planned_bank *planned, const cs_search_options *options,
                               cs_bank_source source, int threads);

/* This rank's share of the templates. It does not communicate. */
cs_status cs_planned_bank_measure(cs_planned_bank *planned, const cs_work_queue *queue,
                                  int threads);

/* Every rank calls it. A slice_size of 0 is chosen to suit so many chunks. */
cs_status cs_planned_bank_group(cs_planned_bank *planned, const cs_work_queue *queue,
                                cs_rank_device *own, int32_t slice_size, int32_t chunk_count);

cs_search_job cs_planned_bank_job(const cs_planned_bank *planned, const cs_work_queue *queue,
                                  int32_t chunk_count);

void cs_planned_bank_release(cs_planned_bank *planned);

#endif
