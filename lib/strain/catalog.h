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
    cs_span held;          /* from the contents' first whole second to their last */
    cs_span padded;        /* plan.span with --pad-data */
    cs_strain_part *parts; /* those with whole seconds in it, joins too, in order of time */
    int32_t part_count;
    /* The survey of all the parts, one after another: checksums, then states, in one array. */
    uint32_t *checksums;
    uint8_t *states;
    int64_t state_count;
    cs_strain_run *good; /* in order and apart: where each usable second is read */
    int32_t good_count;
    cs_omission *omissions;
};

enum { CS_SURVEY_BYTES_A_SECOND = sizeof(uint32_t) + sizeof(uint8_t) };

/* In the parts' own unit. */
static inline double cs_largest_strain(const cs_strain *strain) {
    return CS_LARGEST_STRAIN * fabs(cs_strain_unit(&strain->options->condition));
}

static inline int64_t cs_strain_time_or(const cs_strain *strain, int64_t time, bool given,
                                        int64_t fallback) {
    return time != 0 || (given && strain->held.start < 0) ? time : fallback;
}

/* From the contents: the span, the parts that reach into it, and the channel. It leaves only those
 * parts in the contents, in order of time. */
cs_status cs_strain_choose_parts(cs_strain *strain);

/* Adds a part for each second that no part of the contents holds whole, but several do together. */
cs_status cs_strain_add_joins(cs_strain *strain);

uint32_t cs_second_checksum(const double *samples, int32_t count);

/* Sets the states and checksums of this process's share of the parts. */
cs_status cs_strain_survey(cs_strain *strain);

/* From the states: the good runs, and omissions for the rest. */
cs_status cs_strain_choose_runs(cs_strain *strain);

/* From the good runs: the chunks, the analysed spans, and more omissions. */
cs_status cs_strain_lay_out(cs_strain *strain);

/* An empty span is ignored. */
cs_status cs_strain_omit(cs_strain *strain, cs_span span, const char *reason);

#endif
