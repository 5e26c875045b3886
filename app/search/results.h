/* From the journal to the output files, on rank 0. */
#ifndef CS_APP_SEARCH_RESULTS_H
#define CS_APP_SEARCH_RESULTS_H

#include "app/search/job.h"
#include "lib/pipeline/search.h"

enum { CS_LOUDEST_SHOWN = 5 };

typedef struct {
    int64_t trigger_count;
    /* By reweighted SNR, and at least a second apart. */
    cs_trigger loudest[CS_LOUDEST_SHOWN];
    int loudest_count;
} cs_search_findings;

/* After cs_job_gather. */
cs_status cs_search_write(cs_job *job, const cs_search *search, cs_search_findings *findings);

#endif
