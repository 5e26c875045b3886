/* What the report's sections share: the inputs, read once, and the page that they add to. */
#ifndef CS_IO_REPORT_SECTIONS_H
#define CS_IO_REPORT_SECTIONS_H

#include "io/report.h"
#include "io/report/page.h"
#include "io/report/plot.h"
#include "io/timing.h"
#include "io/triggers/input.h"
#include "lib/condition/chunk.h"
#include "lib/placement/coverage.h"
#include "lib/simulate/injection.h"

enum { CS_REPORT_PSDS = 16, CS_REPORT_LOUDEST = CS_REPORT_MAX_EVENTS };

typedef struct {
    const char *detector;
    double start, end;
    const char *reason;
} cs_lost_time;

typedef struct {
    double *frequencies, *values;
    int64_t count;
} cs_report_psd;

/* Beside cs_trigger_input.detectors, whose names are all in lib/detector.h's list. */
typedef struct {
    const char *first_file; /* its options stand for the detector's */
    cs_report_psd psds[CS_REPORT_PSDS];
    int psd_count;
    cs_timing timing;
    cs_single loudest[CS_REPORT_LOUDEST]; /* by reweighted SNR, at distinct times */
    int loudest_count;
} cs_report_detector;

typedef struct {
    const char *path, *kind, *detector;
} cs_report_file;

typedef struct {
    const cs_report_request *request;
    cs_pool pool;
    FILE *page;
    cs_plot plot;
    cs_hdf file; /* whichever is being read */

    cs_report_file *files;
    bool has_trigger_files; /* if not, the detectors may be those of the output of `detect` */
    cs_trigger_input triggers;
    cs_report_detector detectors[CS_MAX_INPUT_DETECTORS];
    cs_lost_time *gates, *skipped;
    int64_t gate_count, skipped_count;
    const char *candidate_file, *injection_file; /* NULL if there is none */
    cs_candidates candidates;
    cs_injections injections;
    const char *coverage_file;
    cs_coverage coverage;
} cs_report;

/* io/report/inputs.c */
cs_status cs_report_read(cs_report *report);

/* From a group of the open file, if it is there. Up to `wanted` PSDs are taken, evenly spread. */
cs_status cs_report_read_gates(cs_report *report, const char *group, const char *detector,
                               const char *reason);
cs_status cs_report_read_psds(cs_report *report, const char *group, cs_report_detector *detector,
                              int wanted);

/* io/report/detection.c */
cs_status cs_report_read_detection(cs_report *report);

/* The search's option, or `fallback` where the detector's trigger file does not record it. */
cs_status cs_report_option(cs_report *report, int detector, const char *name, const char *fallback,
                           const char **value);

/* The position of a detector among the triggers', or -1. */
int cs_report_find_detector(const cs_report *report, const char *name);

/* Sets the x axis to seconds from the start of the search, and returns that GPS time. */
double cs_report_time_axis(cs_report *report, cs_axis *axis);

cs_status cs_report_candidates(cs_report *report);
cs_status cs_report_close_ups(cs_report *report);
cs_status cs_report_background(cs_report *report);
cs_status cs_report_injections(cs_report *report);
cs_status cs_report_sensitivity(cs_report *report);
cs_status cs_report_triggers(cs_report *report);
cs_status cs_report_data(cs_report *report);
cs_status cs_report_coverage(cs_report *report);
cs_status cs_report_timing(cs_report *report);

#endif
