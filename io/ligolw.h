/* Tables in LIGO_LW XML, as LALSuite, glue and igwn-ligolw write them. */
#ifndef CS_IO_LIGOLW_H
#define CS_IO_LIGOLW_H

#include "io/text/stream.h"
#include "io/text/table.h"

enum { CS_LIGOLW_MAX_DEPTH = 32, CS_LIGOLW_MAX_TAG_BYTES = 1 << 20 };

typedef struct {
    const char *name;             /* "sngl_inspiral" */
    const cs_text_schema *schema; /* the columns to load, and the limit on rows */
    cs_named_columns columns;     /* the result: all of the table's, without their prefixes */
} cs_ligolw_table;

/* For a stream that was just opened. */
bool cs_ligolw_recognises(const cs_text_stream *stream);

/* The file must hold each table once. Arrays and names belong to the pool. */
cs_status cs_ligolw_read(cs_pool *pool, cs_text_stream *stream, cs_ligolw_table *tables, int count);

#endif
