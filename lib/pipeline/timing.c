#include "lib/pipeline/timing.h"

#include <stdio.h>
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

int cs_timing_stage(const cs_timing_row *row) {
    int stage = 0;
    while (stage < CS_STAGE_COUNT && strcmp(row->stage, cs_stage_name(stage)) != 0)
        stage++;
    return stage;
}
