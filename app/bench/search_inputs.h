/* The strain and the bank of a workload, which are made where the user gives none. */
#ifndef CS_APP_BENCH_SEARCH_INPUTS_H
#define CS_APP_BENCH_SEARCH_INPUTS_H

#include <limits.h>

#include "app/bench/search_cases.h"
#include "app/command.h"
#include "lib/placement/place.h"

/* The caller sets the first group, and leaves the rest zero. The files may be NULL. */
typedef struct {
    const cs_invocation *call; /* the benchmark's */
    const char *bank_file, *psd_file, *injection_file;
    int64_t duration;

    const cs_search_case *ready; /* the case that the rest serve */
    char strain_folder[PATH_MAX];
    cs_placed_bank placed;
} cs_case_inputs;

/* Keeps what the last case shares with this one. */
cs_status cs_case_inputs_make(cs_case_inputs *inputs, const cs_search_case *chosen);

void cs_case_inputs_release(cs_case_inputs *inputs);

#endif
