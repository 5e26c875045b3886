#include "lib/pipeline/coordinator.h"

static void report(const cs_coordinator *coordinator) {
    if (coordinator->listener.report)
        coordinator->listener.report(coordinator->listener.context, &coordinator->progress);
}

static void count_as_done(cs_coordinator *coordinator, int64_t unit) {
    coordinator->progress.work_done += cs_unit_work(coordinator->grid, unit);
    coordinator->progress.units_done++;
}

cs_status cs_coordinator_start(cs_coordinator *coordinator, int rank_count) {
    const cs_unit_grid *grid = coordinator->grid;
    const int32_t slices = cs_grid_slices(grid);
    cs_schedule *schedule = &coordinator->schedule;
    CS_TRY(cs_schedule_create(rank_count, grid->chunk_count, slices, schedule));
    coordinator->progress.total_units = cs_unit_count(grid);
    for (int64_t unit = 0; unit < cs_unit_count(grid); unit++) {
        coordinator->progress.total_work += cs_unit_work(grid, unit);
        if (cs_unit_finished(coordinator->store, unit)) {
            cs_schedule_skip(schedule, (int32_t)(unit / slices), (int32_t)(unit % slices));
            count_as_done(coordinator, unit);
        }
    }
    report(coordinator);
    return CS_OK;
}

static void note_cost(cs_schedule *schedule, int rank, const cs_unit_record *record) {
    const cs_timing_row *rows = cs_record_items(record, CS_PART_TIMING);
    double unit_ms = 0, read_ms = 0;
    for (int64_t i = 0; i < record->counts[CS_PART_TIMING]; i++) {
        const int stage = cs_timing_stage(&rows[i]);
        *(stage == CS_STAGE_READ || stage == CS_STAGE_CONDITION ? &read_ms : &unit_ms) +=
            rows[i].ms;
    }
    cs_schedule_note_cost(schedule, rank, unit_ms / 1000, read_ms / 1000);
}

cs_assignment cs_coordinator_assign(cs_coordinator *coordinator, int rank,
                                    const cs_unit_record *finished) {
    if (finished)
        note_cost(&coordinator->schedule, rank, finished);
    return cs_schedule_next(&coordinator->schedule, rank);
}

cs_status cs_coordinator_read_brief(const cs_coordinator *coordinator,
                                    const cs_assignment *assignment, cs_brief_copy *copy) {
    const cs_unit_store *briefs = coordinator->briefs;
    const int64_t unit = cs_unit_of(coordinator->grid, assignment);
    const int64_t cells = cs_unit_items(briefs, unit, CS_PART_BYTES);
    copy->size = cells * cs_record_item_size(CS_PART_BYTES);
    CS_TRY(CS_GROW_HOST_ARRAY(&copy->pool, copy->bytes, copy->size));
    return briefs->read(briefs->context, unit, CS_PART_BYTES, 0, cells, copy->bytes);
}

cs_status cs_coordinator_store(cs_coordinator *coordinator, cs_unit_record *record) {
    CS_TRY(coordinator->store->append(coordinator->store->context, record));
    count_as_done(coordinator, record->unit);
    report(coordinator);
    return CS_OK;
}
