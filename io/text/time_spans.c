#include "io/text/time_spans.h"

enum { MAX_ROWS = 10000000 };

cs_status cs_time_spans_read(cs_pool *pool, const char *path, cs_text_table *table) {
    static const cs_text_column columns[] = {
        {"start|gps_start|start_time|gps_start_time|begin", CS_TEXT_TIME, true},
        {"end|stop|gps_end|gps_stop|end_time|stop_time|gps_end_time", CS_TEXT_TIME, true},
        {"detector|ifo", CS_TEXT_WORD, false}};
    /* Without a header: plain pairs; GWOSC's lists add the duration; segwizard's a number too. */
    static const cs_text_schema schema = {columns, CS_COUNT_OF(columns),
                                          "start end|start end -|- start end -", MAX_ROWS};
    CS_TRY(cs_text_table_read(pool, path, &schema, table));
    for (int64_t row = 0; row < table->row_count; row++)
        if (table->columns[CS_SPAN_END].numbers[row] < table->columns[CS_SPAN_START].numbers[row])
            return cs_text_table_refuse(table, row, CS_SPAN_END,
                                        "it is before the start; give the end, not a duration");
    return CS_OK;
}
