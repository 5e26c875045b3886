/* What `search` tells its user, on standard output. */
#ifndef CS_APP_SEARCH_SUMMARY_H
#define CS_APP_SEARCH_SUMMARY_H

#include "app/search/search.h"

/* For --dry-run. */
void cs_search_print_plan(const cs_search *search);

void cs_search_print_summary(const cs_search *search, const cs_search_findings *findings);

/* Templates in real time for the stages from roots to clustering, as the slowest rank sets it. */
double cs_search_stage_rate(const cs_search *search);

#endif
