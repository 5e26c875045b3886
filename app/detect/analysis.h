/* What the steps of `chirpsieve detect` share. */
#ifndef CS_APP_DETECT_ANALYSIS_H
#define CS_APP_DETECT_ANALYSIS_H

#include "app/bank/progress.h"
#include "app/search/job.h"
#include "io/bank.h"
#include "lib/pipeline/detect.h"

typedef struct {
    cs_job job;
    const cs_detect_options *given; /* before the defaults that follow from the inputs */
    cs_detect_input inputs[CS_NETWORK_SIZE];
    int input_count;
    cs_bank_file bank;
    cs_placement_line placing;
    cs_detect detect;
    cs_journal journals[CS_RUN_COUNT][CS_STORE_KINDS]; /* but for the first, which is the job's */
    cs_candidates result;                              /* on rank 0 */
    double cataloguing_seconds;
} cs_analysis;

/* On rank 0, after cs_job_gather: every output file. */
cs_status cs_analysis_write(cs_analysis *analysis);

/* The options that were chosen from the inputs, as a note. */
cs_status cs_analysis_note_defaults(cs_analysis *analysis);

/* On standard output. */
void cs_analysis_print_plan(const cs_analysis *analysis);
void cs_analysis_print_summary(const cs_analysis *analysis);

#endif
