/* Tables of start and end times, such as segment lists and vetoes. */
#ifndef CS_IO_TEXT_TIME_SPANS_H
#define CS_IO_TEXT_TIME_SPANS_H

#include "io/text/table.h"

/* The table's columns; the last is optional. */
enum { CS_SPAN_START, CS_SPAN_END, CS_SPAN_DETECTOR };

/* Refuses a span that ends before it starts. */
cs_status cs_time_spans_read(cs_pool *pool, const char *path, cs_text_table *table);

#endif
