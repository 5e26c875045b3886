#include "io/strain/tables.h"

#include "io/text/table.h"
#include "io/time_spans.h"

enum { MAX_ROWS = 10000000 };

static cs_status check_range(const cs_text_table *table, int column, double least, double most) {
    for (int64_t row = 0; row < table->row_count; row++) {
        const double value = table->columns[column].numbers[row];
        if (value < least || value > most)
            return cs_text_table_refuse(table, row, column, "it must be from %.0f to %.0f s", least,
                                        most);
    }
    return CS_OK;
}

cs_status cs_gate_file_read(cs_pool *pool, const char *path, const cs_strain_gate **gates,
                            int32_t *count) {
    enum { TIME, WIDTH, TAPER };
    static const cs_text_column columns[] = {
        {"time|gps|gps_time|gate_time|centre|center|central_time", CS_TEXT_TIME, true},
        {"width|half_width|window|gate_width|zero_half_width", CS_TEXT_NUMBER, true},
        {"taper|pad|taper_width|gate_taper|pad_width", CS_TEXT_NUMBER, true}};
    static const cs_text_schema format = {columns, 3, "time width taper", .max_rows = MAX_ROWS};
    cs_text_table table;
    CS_TRY(cs_text_table_read(pool, path, &format, &table));
    CS_TRY(check_range(&table, TIME, -CS_MAX_GPS_TIME, CS_MAX_GPS_TIME));
    CS_TRY(check_range(&table, WIDTH, 0, CS_MAX_GATE_SECONDS));
    CS_TRY(check_range(&table, TAPER, 0, CS_MAX_GATE_SECONDS));
    cs_strain_gate *rows;
    CS_TRY(CS_HOST_ARRAY(pool, rows, table.row_count));
    for (int64_t row = 0; row < table.row_count; row++)
        rows[row] =
            (cs_strain_gate){table.columns[TIME].numbers[row], table.columns[WIDTH].numbers[row],
                             table.columns[TAPER].numbers[row]};
    *gates = rows;
    *count = (int32_t)table.row_count;
    return CS_OK;
}

cs_status cs_segment_file_read(cs_pool *pool, const char *path, const char *detector,
                               cs_texts names, cs_intervals *segments) {
    cs_time_spans spans;
    CS_TRY(cs_time_spans_read(pool, path, &spans));
    CS_TRY(cs_time_spans_select(pool, &spans, detector, names, segments));
    if (segments->count == 0)
        return cs_fail(CS_BAD_INPUT, "%s lists no segments of %s, which leaves nothing to search",
                       path, detector);
    return CS_OK;
}
