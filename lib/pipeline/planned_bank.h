/* The bank, made ready to search. Every rank takes these steps, in order. The ranks divide the work
 * on single templates, rank 0 alone groups them, and the others receive its plan. */
#ifndef CS_LIB_PIPELINE_PLANNED_BANK_H
#define CS_LIB_PIPELINE_PLANNED_BANK_H

#include "lib/options/search.h"
#include "lib/pipeline/rank_device.h"
#include "lib/search/searcher.h"

/* The caller fills in the first group, and leaves the rest zero. */
typedef struct {
    const cs_search_options *options;
    const cs_work_queue *queue;
    cs_rank_device *own;

    cs_bank bank;
    cs_search_settings settings; /* the options', with the bank's tile sets */
    cs_bank_plan plan;
    int32_t chunk_count, most_segments;
    double seconds; /* that the steps took */
} cs_planned_bank;

/* The only step that never communicates. */
cs_status cs_planned_bank_read(cs_planned_bank *planned, cs_bank_source source);

/* After this, the bank has its templates, and may be thinned. */
cs_status cs_planned_bank_complete(cs_planned_bank *planned);

/* Takes the options' stored plan instead, if that suits the bank. */
cs_status cs_planned_bank_group(cs_planned_bank *planned);

/* Into slices that suit so many chunks, each of at most so many segments. */
cs_status cs_planned_bank_cut(cs_planned_bank *planned, int32_t chunk_count, int32_t most_segments);

cs_search_job cs_planned_bank_job(const cs_planned_bank *planned);

void cs_planned_bank_release(cs_planned_bank *planned);

#endif
