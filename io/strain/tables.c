#include "io/strain/tables.h"

#include <stdlib.h>

#include "io/strain/file.h"
#include "io/text/table.h"
#include "lib/units.h"

enum { MAX_ROWS = 10000000, MAX_GATE_SECONDS = 65536 };

cs_status cs_paths_add(cs_pool *pool, cs_paths *paths, const char *path) {
    CS_TRY(CS_GROW_HOST_ARRAY(pool, paths->items, paths->count + 1));
    paths->items[paths->count++] = path;
    return CS_OK;
}

cs_status cs_spans_add(cs_pool *pool, cs_spans *spans, cs_span span) {
    if (spans->count > 0 && span.start <= spans->items[spans->count - 1].end) {
        cs_span *last = &spans->items[spans->count - 1];
        last->end = CS_MAX(last->end, span.end);
        return CS_OK;
    }
    CS_TRY(CS_GROW_HOST_ARRAY(pool, spans->items, spans->count + 1));
    spans->items[spans->count++] = span;
    return CS_OK;
}

static cs_status check_range(const cs_text_table *table, int column, double most) {
    for (int64_t row = 0; row < table->row_count; row++) {
        const double value = table->columns[column].numbers[row];
        if (value < 0 || value > most)
            return cs_text_table_refuse(table, row, column, "it must be from 0 to %.0f s", most);
    }
    return CS_OK;
}

cs_status cs_gate_file_read(cs_pool *pool, const char *path, cs_span span, cs_strain_gate **gates,
                            int32_t *count) {
    enum { TIME, WIDTH, TAPER };
    static const cs_text_column columns[] = {
        {"time|gps|gps_time|gate_time|centre|center|central_time", CS_TEXT_TIME, true},
        {"width|half_width|window|gate_width|zero_half_width", CS_TEXT_NUMBER, true},
        {"taper|pad|taper_width|gate_taper|pad_width", CS_TEXT_NUMBER, true}};
    static const cs_text_schema format = {columns, 3, "time width taper", MAX_ROWS};
    cs_text_table table;
    CS_TRY(cs_text_table_read(pool, path, &format, &table));
    CS_TRY(check_range(&table, TIME, CS_MAX_GPS_TIME));
    CS_TRY(check_range(&table, WIDTH, MAX_GATE_SECONDS));
    CS_TRY(check_range(&table, TAPER, MAX_GATE_SECONDS));
    CS_TRY(CS_HOST_ARRAY(pool, *gates, table.row_count));
    *count = 0;
    for (int64_t row = 0; row < table.row_count; row++) {
        const cs_strain_gate gate = {table.columns[TIME].numbers[row],
                                     table.columns[WIDTH].numbers[row],
                                     table.columns[TAPER].numbers[row]};
        const double reach = gate.width + gate.taper;
        if (gate.time + reach >= (double)span.start && gate.time - reach <= (double)span.end)
            (*gates)[(*count)++] = gate;
    }
    return CS_OK;
}

typedef struct {
    double start, end;
} listed_segment;

static int by_start(const void *left, const void *right) {
    const listed_segment *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Joining comes before rounding, so that two segments can share a second. */
static cs_status join_segments(cs_pool *pool, listed_segment *listed, int64_t count,
                               cs_spans *segments) {
    qsort(listed, count, sizeof *listed, by_start);
    for (int64_t i = 0; i < count;) {
        listed_segment joined = listed[i++];
        for (; i < count && listed[i].start <= joined.end; i++)
            joined.end = fmax(joined.end, listed[i].end);
        const cs_span whole = {-cs_whole(-joined.start), cs_whole(joined.end)};
        if (cs_span_length(whole) > 0)
            CS_TRY(cs_spans_add(pool, segments, whole));
    }
    return CS_OK;
}

cs_status cs_segment_file_read(cs_pool *pool, const char *path, cs_spans *segments) {
    enum { START, END };
    static const cs_text_column columns[] = {
        {"start|gps_start|start_time|gps_start_time|begin", CS_TEXT_TIME, true},
        {"end|stop|gps_end|gps_stop|end_time|stop_time|gps_end_time", CS_TEXT_TIME, true}};
    /* GWOSC's lists add the duration; segwizard's put a number first as well. */
    static const cs_text_schema format = {columns, 2, "start end|start end -|- start end -",
                                          MAX_ROWS};
    cs_text_table table;
    CS_TRY(cs_text_table_read(pool, path, &format, &table));
    CS_TRY(check_range(&table, START, CS_MAX_GPS_TIME));
    CS_TRY(check_range(&table, END, CS_MAX_GPS_TIME));
    if (table.row_count == 0)
        return cs_fail(CS_BAD_INPUT, "%s lists no segments, which leaves nothing to search", path);
    listed_segment *listed = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, listed, table.row_count));
    for (int64_t row = 0; row < table.row_count; row++) {
        listed[row] =
            (listed_segment){table.columns[START].numbers[row], table.columns[END].numbers[row]};
        if (listed[row].end < listed[row].start)
            return cs_text_table_refuse(&table, row, END,
                                        "it is before the start; give the GPS start, then the end");
    }
    return join_segments(pool, listed, table.row_count, segments);
}
