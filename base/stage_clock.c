#include "base/stage_clock.h"

const char *cs_stage_name(cs_stage stage) {
    static const char *const names[CS_STAGE_COUNT] = {
        "read", "condition", "build", "root", "expand", "gate", "refine", "exact", "gather"};
    return names[stage];
}

cs_status cs_stage_enter(cs_stage_clock *clock, cs_stage stage) {
    if (!clock || (clock->count > 0 && clock->stages[clock->count - 1] == stage))
        return CS_OK;
    cs_device *device = clock->pool.device;
    int ticket = 0;
    CS_TRY(device->ops->record_time(device, &ticket));
    CS_TRY(CS_GROW_HOST_ARRAY(&clock->pool, clock->stages, ticket + 1));
    clock->stages[ticket] = stage;
    clock->count = ticket + 1;
    return CS_OK;
}

cs_status cs_stage_collect(cs_stage_clock *clock, cs_stage_times *times) {
    cs_device *device = clock->pool.device;
    CS_TRY(cs_stage_enter(clock, CS_STAGE_IDLE));
    const int count = clock->count;
    clock->count = 0;
    CS_TRY(CS_GROW_HOST_ARRAY(&clock->pool, clock->seconds, count));
    CS_TRY(device->ops->read_times(device, clock->seconds));
    for (int i = 0; i + 1 < count; i++)
        if (clock->stages[i] != CS_STAGE_IDLE)
            times->seconds[clock->stages[i]] += clock->seconds[i + 1] - clock->seconds[i];
    return CS_OK;
}
