#include "io/veto_file.h"

#include <strings.h>

#include "io/text/table.h"
#include "lib/detector.h"
#include "lib/log.h"

enum { START, END, DETECTOR };
static const cs_text_column columns[] = {
    {"start|start_time|gps_start|gps_start_time", CS_TEXT_TIME, true},
    {"end|end_time|stop|gps_end|gps_stop|gps_end_time", CS_TEXT_TIME, true},
    {"detector|ifo", CS_TEXT_WORD, false}};
/* Without a header: plain pairs, GWOSC's segment lists, and segwizard's. */
static const cs_text_schema format = {columns, CS_COUNT_OF(columns),
                                      "start end|start end -|- start end -", 10000000};

static const char *detector_of(const cs_text_table *table, int64_t row) {
    return table->columns[DETECTOR].words ? table->columns[DETECTOR].words[row] : "";
}

static cs_status check_rows(const cs_text_table *table) {
    for (int64_t row = 0; row < table->row_count; row++) {
        const cs_detector *known = NULL;
        if (table->columns[END].numbers[row] < table->columns[START].numbers[row])
            return cs_text_table_refuse(table, row, END,
                                        "it is before the start; give the end, not a duration");
        if (detector_of(table, row)[0] &&
            cs_detector_find(detector_of(table, row), &known) != CS_OK)
            return cs_text_table_refuse(table, row, DETECTOR,
                                        "give one of " CS_DETECTOR_NAMES ", or nothing for all");
    }
    return CS_OK;
}

cs_status cs_vetoes_apply(cs_pool *pool, const char *path, cs_singles *detectors, int count) {
    cs_text_table table;
    CS_TRY(cs_text_table_read(pool, path, &format, &table));
    CS_TRY(check_rows(&table));
    for (cs_singles *singles = detectors; singles < detectors + count; singles++) {
        cs_intervals vetoed = {0};
        for (int64_t row = 0; row < table.row_count; row++) {
            const char *name = detector_of(&table, row);
            if (!name[0] || !strcasecmp(name, singles->detector))
                CS_TRY(cs_intervals_add(pool, &vetoed, table.columns[START].numbers[row],
                                        table.columns[END].numbers[row]));
        }
        cs_intervals_tidy(&vetoed);
        const double before = cs_intervals_seconds(singles->searched);
        CS_TRY(cs_intervals_subtract(pool, singles->searched, vetoed, &singles->searched));
        cs_note("%s vetoes %g s of %s", path, before - cs_intervals_seconds(singles->searched),
                singles->detector);
    }
    return CS_OK;
}
