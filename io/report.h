/* One self-contained HTML page about a search, with figures drawn by gnuplot. */
#ifndef CS_IO_REPORT_H
#define CS_IO_REPORT_H

#include "kernels/backend.h"

enum { CS_REPORT_MAX_EVENTS = 6 };

typedef struct {
    const char *const *files; /* triggers, candidates, strain, a bank or injections, in any order */
    int file_count;
    const char *title;
    int event_count; /* shown close up */
    const char *output;
} cs_report_request;

/* `device` is a CPU. */
cs_status cs_report_write(const cs_report_request *request, cs_device *device);

#endif
