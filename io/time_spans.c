#include "io/time_spans.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/ligolw.h"
#include "lib/detector.h"
#include "lib/strain/source.h"

enum { MAX_ROWS = 10000000 };

static const char *fault_of(cs_interval time) {
    if (!(fabs(time.start) <= CS_MAX_GPS_TIME && fabs(time.end) <= CS_MAX_GPS_TIME))
        return "the start and the end must both be GPS times, in seconds";
    return time.end < time.start ? "it is before the start; give the end, not a duration" : NULL;
}

enum { START, END, DETECTOR, THIRD };
static const cs_text_column text_columns[] = {
    {"start|gps_start|start_time|gps_start_time|begin", CS_TEXT_TIME, true},
    {"end|stop|gps_end|gps_stop|end_time|stop_time|gps_end_time", CS_TEXT_TIME, true},
    {"detector|ifo", CS_TEXT_WORD, false},
    {"duration_or_detector", CS_TEXT_WORD, false}};
/* Without a header: plain pairs; GWOSC's lists add the duration; segwizard's a number too. */
static const cs_text_schema text_schema = {text_columns, CS_COUNT_OF(text_columns),
                                           "start end|start end duration_or_detector|- start end -",
                                           .max_rows = MAX_ROWS};

static bool names_detectors(const char *text) {
    for (text += strspn(text, ", "); *text; text += 2 + strspn(text + 2, ", "))
        if (!text[1] || !cs_name_is_one_of(text, 2, CS_DETECTOR_NAMES))
            return false;
    return true;
}

static cs_status read_text(cs_pool *pool, cs_text_stream *stream, cs_time_spans *spans) {
    cs_text_table table;
    CS_TRY(cs_text_table_parse(pool, stream, &text_schema, &table));
    CS_TRY(CS_HOST_ARRAY(pool, spans->items, table.row_count));
    const char *const *detectors = table.columns[DETECTOR].words;
    const char *const *thirds = table.columns[THIRD].words;
    for (int64_t row = 0; row < table.row_count; row++) {
        const char *third = thirds && names_detectors(thirds[row]) ? thirds[row] : "";
        const cs_time_span span = {
            {table.columns[START].numbers[row], table.columns[END].numbers[row]},
            detectors ? detectors[row] : third,
            NULL};
        if (fault_of(span.time))
            return cs_text_table_refuse(&table, row, END, "%s", fault_of(span.time));
        if (!names_detectors(span.detectors))
            return cs_text_table_refuse(&table, row, DETECTOR,
                                        "give one of " CS_DETECTOR_NAMES ", or nothing for all");
        spans->items[spans->count++] = span;
    }
    return CS_OK;
}

/* Identifiers are read as words, since old files have "segment_definer:segment_def_id:0". */
enum { START_S, END_S, START_NS, END_NS, SEGMENT_LIST, SEGMENT_COLUMNS };
static const cs_text_column segment_columns[] = {{"start_time", CS_TEXT_NUMBER, true},
                                                 {"end_time", CS_TEXT_NUMBER, true},
                                                 {"start_time_ns", CS_TEXT_NUMBER, false},
                                                 {"end_time_ns", CS_TEXT_NUMBER, false},
                                                 {"segment_def_id", CS_TEXT_WORD, true}};
enum { LIST_ID, LIST_NAME, LIST_DETECTORS, LIST_COLUMNS };
static const cs_text_column list_columns[] = {{"segment_def_id", CS_TEXT_WORD, true},
                                              {"name", CS_TEXT_WORD, true},
                                              {"ifos", CS_TEXT_WORD, true}};

/* In the schema's order. */
static cs_status sort_columns(cs_pool *pool, const char *path, const cs_ligolw_table *table,
                              cs_named_column **result) {
    const cs_text_schema *schema = table->schema;
    CS_TRY(CS_HOST_ARRAY(pool, *result, schema->column_count));
    cs_named_column *sorted = *result;
    for (int i = 0; i < table->columns.column_count; i++) {
        const cs_named_column *column = &table->columns.columns[i];
        const int known = cs_text_column_named(schema, column->name, strlen(column->name));
        if (known >= 0)
            sorted[known] = *column;
    }
    for (int i = 0; i < schema->column_count; i++)
        if (schema->columns[i].required && !sorted[i].name)
            return cs_fail(CS_BAD_INPUT, "%s: the %s table has no column %s", path, table->name,
                           schema->columns[i].names);
    return CS_OK;
}

typedef struct {
    const char *id;
    cs_time_span empty;
} segment_list;

static int by_id(const void *a, const void *b) {
    return strcmp(((const segment_list *)a)->id, ((const segment_list *)b)->id);
}

static cs_status index_lists(cs_pool *pool, const char *path, const cs_ligolw_table *table,
                             segment_list **lists) {
    cs_named_column *columns = NULL;
    CS_TRY(sort_columns(pool, path, table, &columns));
    const int64_t count = table->columns.row_count;
    CS_TRY(CS_HOST_ARRAY(pool, *lists, count));
    for (int64_t row = 0; row < count; row++)
        (*lists)[row] = (segment_list){columns[LIST_ID].words[row],
                                       {.detectors = columns[LIST_DETECTORS].words[row],
                                        .list = columns[LIST_NAME].words[row]}};
    qsort(*lists, count, sizeof **lists, by_id);
    for (int64_t row = 1; row < count; row++)
        if (by_id(*lists + row - 1, *lists + row) == 0)
            return cs_fail(CS_BAD_INPUT,
                           "%s: two lists have the segment_def_id %.60s; merge files with "
                           "igwn_ligolw_add",
                           path, (*lists)[row].id);
    return CS_OK;
}

static double time_in(const cs_named_column *seconds, const cs_named_column *nanoseconds,
                      int64_t row) {
    const double fraction = nanoseconds->numbers ? 1e-9 * nanoseconds->numbers[row] : 0;
    return seconds->numbers[row] + (isnan(fraction) ? 0 : fraction);
}

static cs_status read_xml(cs_pool *pool, cs_text_stream *stream, cs_time_spans *spans) {
    static const cs_text_schema schemas[] = {
        {segment_columns, SEGMENT_COLUMNS, .max_rows = MAX_ROWS},
        {list_columns, LIST_COLUMNS, .max_rows = MAX_ROWS}};
    cs_ligolw_table tables[] = {{.name = "segment", .schema = &schemas[0]},
                                {.name = "segment_definer", .schema = &schemas[1]}};
    CS_TRY(cs_ligolw_read(pool, stream, tables, CS_COUNT_OF(tables)));
    cs_named_column *columns = NULL;
    segment_list *lists = NULL;
    CS_TRY(sort_columns(pool, spans->path, &tables[0], &columns));
    CS_TRY(index_lists(pool, spans->path, &tables[1], &lists));
    const int64_t count = tables[0].columns.row_count, list_count = tables[1].columns.row_count;
    CS_TRY(CS_HOST_ARRAY(pool, spans->items, list_count + count));
    for (int64_t i = 0; i < list_count; i++)
        spans->items[spans->count++] = lists[i].empty;
    for (int64_t row = 0; row < count; row++) {
        const segment_list wanted = {.id = columns[SEGMENT_LIST].words[row]};
        const segment_list *list = bsearch(&wanted, lists, list_count, sizeof *lists, by_id);
        const cs_interval time = {time_in(&columns[START_S], &columns[START_NS], row),
                                  time_in(&columns[END_S], &columns[END_NS], row)};
        if (!list || fault_of(time))
            return cs_fail(CS_BAD_INPUT, "%s, line %d, the segment that ends at %.15g: %s",
                           spans->path, tables[0].columns.lines[row], time.end,
                           list ? fault_of(time) : "segment_definer lacks its segment_def_id");
        spans->items[spans->count++] =
            (cs_time_span){time, list->empty.detectors, list->empty.list};
    }
    return CS_OK;
}

cs_status cs_time_spans_read(cs_pool *pool, const char *path, cs_time_spans *spans) {
    *spans = (cs_time_spans){.path = path};
    cs_text_stream stream = {0};
    cs_status status = cs_text_table_open(path, &text_schema, &stream);
    if (status == CS_OK)
        status = (cs_ligolw_recognises(&stream) ? read_xml : read_text)(pool, &stream, spans);
    cs_text_stream_close(&stream);
    return status;
}

static bool is_named(const char *list, cs_texts names) {
    for (int i = 0; i < names.count; i++)
        if (strcasecmp(list, names.items[i]) == 0)
            return true;
    return false;
}

static cs_status refuse_names(const cs_time_spans *spans, const char *fault) {
    char lists[600] = "";
    size_t used = 0;
    for (int64_t i = 0; i < spans->count && used < sizeof lists; i++) {
        const cs_time_span *span = &spans->items[i];
        if (span->time.start == 0 && span->time.end == 0)
            used += snprintf(lists + used, sizeof lists - used, "%s%.60s (%.20s)", used ? ", " : "",
                             span->list, span->detectors);
    }
    return cs_fail(CS_BAD_INPUT, "%s %s; choose with --segment-name among: %s", spans->path, fault,
                   lists);
}

cs_status cs_time_spans_select(cs_pool *pool, const cs_time_spans *spans, const char *detector,
                               cs_texts names, cs_intervals *times) {
    *times = (cs_intervals){0};
    const char *only_list = NULL;
    bool has_wanted_list = spans->count == 0;
    for (int64_t i = 0; i < spans->count; i++) {
        const cs_time_span *span = &spans->items[i];
        if (span->list && names.count > 0 && !is_named(span->list, names))
            continue;
        has_wanted_list = true;
        if (*span->detectors && !strcasestr(span->detectors, detector))
            continue;
        if (only_list && span->list && names.count == 0 && strcmp(only_list, span->list) != 0)
            return refuse_names(spans, "has several lists of segments for one detector");
        only_list = span->list;
        if (span->time.end > span->time.start)
            CS_TRY(cs_intervals_add(pool, times, span->time.start, span->time.end));
    }
    cs_intervals_tidy(times);
    return has_wanted_list ? CS_OK : refuse_names(spans, "has no list of that name");
}
