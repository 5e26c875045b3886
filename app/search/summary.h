/* What `search` tells its user, on standard output. */
#ifndef CS_APP_SEARCH_SUMMARY_H
#define CS_APP_SEARCH_SUMMARY_H

#include "app/search/results.h"

/* For --dry-run. */
void cs_search_print_plan(const cs_job *job, const cs_search *search);

void cs_search_print_summary(const cs_job *job, const cs_search *search,
                             const cs_search_findings *findings);

/* Where the time went, by stage and by rank. */
void cs_job_print_times(const cs_job *job);

#endif
