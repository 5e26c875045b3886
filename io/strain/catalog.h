/* Private to io/strain: the steps of cs_strain_open, in order, and what they fill in. */
#ifndef CS_IO_STRAIN_CATALOG_H
#define CS_IO_STRAIN_CATALOG_H

#include "io/strain.h"
#include "io/strain/file.h"
#include "io/strain/tables.h"

/* Seconds of one file that are in one state. */
typedef struct {
    cs_span span;
    const cs_strain_file *file;
    cs_second_state state;
} cs_strain_run;

struct cs_strain {
    cs_pool pool;
    cs_strain_options options;
    cs_strain_plan plan;
    cs_span padded;        /* plan.span with --pad-data */
    cs_strain_file *files; /* those that reach into it, in order of time */
    int32_t file_count;
    cs_paths caches;
    uint8_t *states; /* of all the files, one after another */
    int64_t state_count;
    cs_strain_run *good; /* in order and apart: where each usable second is read */
    int32_t good_count;
    cs_omission *omissions;
    float *psd; /* if one is supplied */
};

static inline cs_status cs_strain_poll(const cs_strain *strain) {
    const cs_strain_options *options = &strain->options;
    return options->should_stop && options->should_stop(options->team.context)
               ? cs_fail(CS_STOPPED, "stopped early")
               : CS_OK;
}

/* Finds the files, and settles the channel and the span. */
cs_status cs_strain_list_files(cs_strain *strain);

/* Sets the states of this process's share of the files. */
cs_status cs_strain_survey(cs_strain *strain);

/* From the states: the good runs, and omissions for the rest. */
cs_status cs_strain_choose_runs(cs_strain *strain);

/* From the good runs: the chunks, the analysed spans, and more omissions. */
cs_status cs_strain_lay_out(cs_strain *strain);

/* An empty span is ignored. */
cs_status cs_strain_omit(cs_strain *strain, cs_span span, const char *reason);

#endif
