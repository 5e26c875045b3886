#include "io/timing.h"

#include <string.h>

#include "io/text/csv_writer.h"

enum { MAX_ROWS = 1 << 24 };

#define COLUMN(member, type)                                                                       \
    {                                                                                              \
        "timing/" #member, type, offsetof(cs_timing_row, member),                                  \
            sizeof(((cs_timing_row *)0)->member)                                                   \
    }
static const struct column {
    const char *name;
    cs_hdf_type type;
    size_t offset, bytes;
} columns[] = {COLUMN(rank, CS_HDF_INT32), COLUMN(host, CS_HDF_TEXT),  COLUMN(device, CS_HDF_TEXT),
               COLUMN(unit, CS_HDF_INT64), COLUMN(stage, CS_HDF_TEXT), COLUMN(items, CS_HDF_INT64),
               COLUMN(ms, CS_HDF_DOUBLE)};

static char *cell(cs_timing_row *row, const struct column *column) {
    return (char *)row + column->offset;
}

static cs_status write_columns(cs_hdf *file, cs_timing *timing, cs_pool *scratch) {
    const char **texts = NULL;
    CS_TRY(CS_HOST_ARRAY(scratch, texts, timing->count));
    for (const struct column *column = columns; column < columns + CS_COUNT_OF(columns); column++) {
        if (column->type != CS_HDF_TEXT) {
            CS_TRY(cs_hdf_append_member(file, column->name, column->type, timing->count,
                                        timing->count ? cell(timing->rows, column) : NULL,
                                        sizeof *timing->rows));
            continue;
        }
        for (int64_t i = 0; i < timing->count; i++)
            texts[i] = cell(&timing->rows[i], column);
        CS_TRY(cs_hdf_write_column(file, column->name, CS_HDF_TEXT, timing->count, texts));
    }
    return CS_OK;
}

cs_status cs_timing_write(cs_hdf *file, cs_timing *timing) {
    cs_timing_tidy(timing);
    cs_pool scratch = {0};
    const cs_status status = write_columns(file, timing, &scratch);
    cs_pool_release(&scratch);
    return status;
}

cs_status cs_timing_write_csv(const char *path, cs_timing *timing) {
    cs_timing_tidy(timing);
    cs_csv csv;
    CS_TRY(cs_csv_open(path, "rank,host,device,unit,stage,items,ms", &csv));
    for (int64_t i = 0; i < timing->count; i++) {
        const cs_timing_row *row = &timing->rows[i];
        cs_csv_integer(&csv, row->rank);
        cs_csv_text(&csv, row->host);
        cs_csv_text(&csv, row->device);
        cs_csv_integer(&csv, row->unit);
        cs_csv_text(&csv, row->stage);
        cs_csv_integer(&csv, row->items);
        cs_csv_real(&csv, row->ms, 9);
        cs_csv_end_row(&csv);
    }
    return cs_csv_commit(&csv);
}

static cs_status read_columns(const cs_hdf *file, cs_timing *timing, cs_pool *scratch) {
    cs_timing_row *rows = NULL;
    int64_t row_count = 0;
    for (const struct column *column = columns; column < columns + CS_COUNT_OF(columns); column++) {
        void *values = NULL;
        int64_t count = 0;
        CS_TRY(cs_hdf_load(file, column->name, column->type, MAX_ROWS, scratch, &values, &count));
        if (!rows) {
            row_count = count;
            CS_TRY(CS_HOST_ARRAY(scratch, rows, count));
        }
        if (count != row_count)
            return cs_fail(CS_BAD_INPUT, "%s: %s has %lld rows, but %s has %lld", file->path,
                           column->name, (long long)count, columns[0].name, (long long)row_count);
        for (int64_t i = 0; i < count; i++)
            if (column->type == CS_HDF_TEXT)
                snprintf(cell(&rows[i], column), column->bytes, "%s", ((char **)values)[i]);
            else
                memcpy(cell(&rows[i], column), (char *)values + i * column->bytes, column->bytes);
    }
    return cs_timing_merge(timing, rows, row_count);
}

cs_status cs_timing_read(const cs_hdf *file, cs_timing *timing) {
    if (!cs_hdf_has(file, "timing"))
        return CS_OK;
    cs_pool scratch = {0};
    const cs_status status = read_columns(file, timing, &scratch);
    cs_pool_release(&scratch);
    return status;
}
