/* From the ranks' journals to the output files. */
#ifndef CS_APP_SEARCH_RESULTS_H
#define CS_APP_SEARCH_RESULTS_H

#include "app/search/job.h"
#include "lib/pipeline/search.h"

typedef struct {
    int64_t trigger_count;
    cs_highlights loudest;
} cs_search_findings;

/* Every rank calls it, after cs_job_gather. */
cs_status cs_search_write(cs_job *job, const cs_search *search, cs_search_findings *findings);

#endif
