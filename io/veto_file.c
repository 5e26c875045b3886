#include "io/veto_file.h"

#include <strings.h>

#include "base/log.h"
#include "io/text/time_spans.h"
#include "lib/detector.h"

static const char *detector_of(const cs_text_table *table, int64_t row) {
    return table->columns[CS_SPAN_DETECTOR].words ? table->columns[CS_SPAN_DETECTOR].words[row]
                                                  : "";
}

static cs_status check_detectors(const cs_text_table *table) {
    for (int64_t row = 0; row < table->row_count; row++) {
        const cs_detector *known = NULL;
        if (detector_of(table, row)[0] &&
            cs_detector_find(detector_of(table, row), &known) != CS_OK)
            return cs_text_table_refuse(table, row, CS_SPAN_DETECTOR,
                                        "give one of " CS_DETECTOR_NAMES ", or nothing for all");
    }
    return CS_OK;
}

cs_status cs_vetoes_apply(cs_pool *pool, const char *path, cs_singles *detectors, int count) {
    cs_text_table table;
    CS_TRY(cs_time_spans_read(pool, path, &table));
    CS_TRY(check_detectors(&table));
    for (cs_singles *singles = detectors; singles < detectors + count; singles++) {
        cs_intervals vetoed = {0};
        for (int64_t row = 0; row < table.row_count; row++) {
            const char *name = detector_of(&table, row);
            if (!name[0] || !strcasecmp(name, singles->detector))
                CS_TRY(cs_intervals_add(pool, &vetoed, table.columns[CS_SPAN_START].numbers[row],
                                        table.columns[CS_SPAN_END].numbers[row]));
        }
        cs_intervals_tidy(&vetoed);
        const double before = cs_intervals_seconds(singles->searched);
        CS_TRY(cs_intervals_subtract(pool, singles->searched, vetoed, &singles->searched));
        cs_note("%s vetoes %g s of %s", path, before - cs_intervals_seconds(singles->searched),
                singles->detector);
    }
    return CS_OK;
}
