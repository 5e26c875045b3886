#include "lib/pipeline/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cs_status cs_timing_merge(cs_timing *timing, const cs_timing_row *rows, int64_t count) {
    CS_TRY(CS_GROW_HOST_ARRAY(&timing->pool, timing->rows, timing->count + count));
    for (int64_t i = 0; i < count; i++)
        timing->rows[timing->count++] = rows[i];
    return CS_OK;
}

cs_status cs_timing_add(cs_timing *timing, int rank, const cs_device *device, int64_t unit,
                        const cs_stage_times *times) {
    cs_timing_row row = {.rank = rank, .unit = unit};
    gethostname(row.host, sizeof row.host - 1);
    snprintf(row.device, sizeof row.device, "%s", device->name);
    for (int stage = 0; stage < CS_STAGE_COUNT; stage++) {
        snprintf(row.stage, sizeof row.stage, "%s", cs_stage_name(stage));
        row.items = times->items[stage];
        row.ms = 1e3 * times->seconds[stage];
        if (row.ms > 0 || row.items > 0)
            CS_TRY(cs_timing_merge(timing, &row, 1));
    }
    return CS_OK;
}

static int compare_rows(const void *left, const void *right) {
    const cs_timing_row *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->unit != b->unit)
        return a->unit < b->unit ? -1 : 1;
    if (strcmp(a->stage, b->stage) != 0) {
        const int order = cs_timing_stage(a) - cs_timing_stage(b);
        return order ? order : strcmp(a->stage, b->stage);
    }
    const int order = strcmp(a->host, b->host);
    return order ? order : strcmp(a->device, b->device);
}

void cs_timing_tidy(cs_timing *timing) {
    if (timing->count == 0)
        return;
    qsort(timing->rows, timing->count, sizeof *timing->rows, compare_rows);
    cs_timing_row *last = timing->rows;
    for (const cs_timing_row *row = last + 1; row < timing->rows + timing->count; row++)
        if (row->unit == CS_ALL_UNITS && compare_rows(last, row) == 0) {
            last->items += row->items;
            last->ms += row->ms;
        } else {
            *++last = *row;
        }
    timing->count = last + 1 - timing->rows;
}

int cs_timing_stage(const cs_timing_row *row) {
    int stage = 0;
    while (stage < CS_STAGE_COUNT && strcmp(row->stage, cs_stage_name(stage)) != 0)
        stage++;
    return stage;
}
