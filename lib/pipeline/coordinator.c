#include "lib/pipeline/coordinator.h"

static void report(const cs_coordinator *coordinator) {
    if (coordinator->listener.report)
        coordinator->listener.report(coordinator->listener.context, &coordinator->progress);
}

static void count_as_done(cs_coordinator *coordinator, int64_t unit) {
    coordinator->progress.work_done += cs_unit_work(coordinator->grid, unit);
    coordinator->progress.units_done++;
}

cs_status cs_coordinator_start(cs_coordinator *coordinator, int rank_count, cs_unit_set finished) {
    const cs_unit_grid *grid = coordinator->grid;
    const int32_t slices = cs_grid_slices(grid);
    cs_schedule *schedule = &coordinator->schedule;
    CS_TRY(cs_schedule_create(rank_count, grid->chunk_count, slices, grid->shelves, schedule));
    coordinator->progress.total_units = cs_unit_count(grid);
    for (int64_t unit = 0; unit < cs_unit_count(grid); unit++) {
        coordinator->progress.total_work += cs_unit_work(grid, unit);
        if (cs_unit_set_has(finished, unit)) {
            cs_schedule_skip(schedule, (int32_t)(unit / slices), (int32_t)(unit % slices));
            count_as_done(coordinator, unit);
        }
    }
    report(coordinator);
    return CS_OK;
}

void cs_coordinator_note(cs_coordinator *coordinator, int rank, const cs_unit_report *finished) {
    cs_schedule_note_cost(&coordinator->schedule, rank, finished->unit_seconds,
                          finished->read_seconds);
    count_as_done(coordinator, finished->unit);
    report(coordinator);
}

cs_assignment cs_coordinator_assign(cs_coordinator *coordinator, int rank) {
    return cs_schedule_next(&coordinator->schedule, rank);
}
