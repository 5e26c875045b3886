/* Lists of start and end times, such as segments and vetoes: a text table, or LIGO_LW's segment and
 * segment_definer tables. */
#ifndef CS_IO_TIME_SPANS_H
#define CS_IO_TIME_SPANS_H

#include "base/intervals.h"
#include "lib/options/table.h"

typedef struct {
    cs_interval time;
    const char *detectors; /* "H1", "H1L1" or "H1,L1"; empty: all */
    const char *list;      /* the name of its segment_definer; NULL in a text table */
} cs_time_span;

typedef struct {
    const char *path;
    cs_time_span *items; /* a list in XML has an empty one besides its own */
    int64_t count;
} cs_time_spans;

/* Refuses a span that ends before it starts. */
cs_status cs_time_spans_read(cs_pool *pool, const char *path, cs_time_spans *spans);

/* The tidy times of one detector. Of an XML file, `names` (--segment-name) chooses the lists; with
 * none, the detector must have only one. */
cs_status cs_time_spans_select(cs_pool *pool, const cs_time_spans *spans, const char *detector,
                               cs_texts names, cs_intervals *times);

#endif
