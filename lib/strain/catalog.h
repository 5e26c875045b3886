/* Private to lib/strain: the steps of cs_strain_open, in order, and what they fill in. */
#ifndef CS_LIB_STRAIN_CATALOG_H
#define CS_LIB_STRAIN_CATALOG_H

#include "lib/strain/strain.h"

/* Seconds of one part that are in one state. */
typedef struct {
    cs_span span;
    const cs_strain_part *part;
    cs_second_state state;
} cs_strain_run;

struct cs_strain {
    cs_pool pool;
    cs_strain_request request;
    const cs_strain_options *options;
    cs_strain_contents contents;
    cs_noise_curve design_curve;
    cs_strain_plan plan;
    cs_span padded;        /* plan.span with --pad-data */
    cs_strain_part *parts; /* those that reach into it, in order of time */
    int32_t part_count;
    uint8_t *states; /* of all the parts, one after another */
    int64_t state_count;
    cs_strain_run *good; /* in order and apart: where each usable second is read */
    int32_t good_count;
    cs_omission *omissions;
};

/* From the contents: the span, the parts that reach into it, and the channel. */
cs_status cs_strain_choose_parts(cs_strain *strain);

/* Sets the states of this process's share of the parts. */
cs_status cs_strain_survey(cs_strain *strain);

/* From the states: the good runs, and omissions for the rest. */
cs_status cs_strain_choose_runs(cs_strain *strain);

/* From the good runs: the chunks, the analysed spans, and more omissions. */
cs_status cs_strain_lay_out(cs_strain *strain);

/* An empty span is ignored. */
cs_status cs_strain_omit(cs_strain *strain, cs_span span, const char *reason);

#endif
