#include "lib/pipeline/unit_loop.h"

#include <string.h>

#include "base/clock.h"
#include "base/task.h"
#include "lib/pipeline/unit_sharing.h"

typedef struct {
    const cs_unit_loop *loop;
    cs_unit_worker worker;
    cs_rank_account *account;
    double last_charged;
    cs_pool pool;
    cs_timing timing;
    char *record;
    bool appends_aside; /* on that task, which has the record and the store to itself */
    cs_task appending;
    cs_unit_report report; /* of the last unit */
} runner;

/* Adds the time since the last call. */
static void charge(runner *self, double *seconds) {
    const double now = cs_now();
    *seconds += now - self->last_charged;
    self->last_charged = now;
}

static cs_status append_record(void *context) {
    const runner *self = context;
    const cs_unit_store *store = self->loop->store;
    return store->append(store->context, (cs_unit_record *)self->record);
}

static cs_status store_unit(runner *self, int64_t unit, cs_unit_output *output) {
    CS_TRY(cs_task_result(&self->appending));
    self->timing.count = 0;
    CS_TRY(cs_timing_add(&self->timing, self->loop->queue->rank, self->loop->device, unit,
                         &output->times));
    output->items[CS_PART_TIMING] = self->timing.rows;
    output->counts[CS_PART_TIMING] = self->timing.count;
    cs_unit_record head = {.unit = unit};
    memcpy(head.counts, output->counts, sizeof head.counts);
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->record, cs_record_size(&head)));
    memcpy(self->record, &head, sizeof head);
    for (cs_record_part part = 0; part < CS_PART_COUNT; part++)
        if (head.counts[part] > 0)
            memcpy(self->record + cs_record_offset(&head, part), output->items[part],
                   head.counts[part] * cs_record_item_size(part));
    return self->appends_aside ? cs_task_start(&self->appending, append_record, self)
                               : append_record(self);
}

static cs_unit_report report_of(int64_t unit, const cs_stage_times *times) {
    cs_unit_report report = {.unit = unit};
    for (cs_stage stage = 0; stage < CS_STAGE_COUNT; stage++) {
        const bool reads = stage == CS_STAGE_READ || stage == CS_STAGE_CONDITION;
        *(reads ? &report.read_seconds : &report.unit_seconds) += times->seconds[stage];
    }
    return report;
}

static cs_status run_unit(runner *self, const cs_assignment *next) {
    const cs_unit_grid *grid = self->loop->grid;
    const int64_t unit = cs_unit_of(grid, next);
    cs_rank_account *account = self->account;
    cs_unit_output output = {0};
    CS_TRY(self->worker.load(self->worker.context, next, &output));
    charge(self, &account->waiting_for_data);
    CS_TRY(self->worker.run(self->worker.context, next, &output));
    CS_TRY(store_unit(self, unit, &output));
    self->report = report_of(unit, &output.times);
    cs_stage_times_add(&account->times, &output.times);
    account->units++;
    account->template_seconds += cs_unit_work(grid, unit);
    account->segments_filtered += output.segments_filtered;
    charge(self, &account->busy);
    return CS_OK;
}

static cs_status draw_units(runner *self) {
    const cs_work_queue *queue = self->loop->queue;
    for (const cs_unit_report *finished = NULL;; finished = &self->report) {
        cs_assignment next;
        CS_TRY(queue->next(queue->context, finished, &next));
        charge(self, &self->account->waiting_for_work);
        if (next.chunk == CS_NO_CHUNK)
            return CS_OK;
        if (queue->stopping(queue->context))
            return cs_fail(CS_STOPPED, "stopped early");
        CS_TRY(run_unit(self, &next));
    }
}

static cs_status take_part(runner *self, cs_coordinator *coordinator) {
    const cs_work_queue *queue = self->loop->queue;
    cs_unit_set finished;
    CS_TRY(cs_unit_store_survey(self->loop->store, queue, &self->pool, &finished));
    if (queue->rank == 0)
        CS_TRY(cs_coordinator_start(coordinator, queue->count, finished));
    cs_pool_drop(&self->pool, finished.words);
    CS_TRY(queue->open(queue->context, coordinator));
    charge(self, &self->account->setting_up);
    self->appends_aside = self->loop->store->is_on_disk;
    const cs_status status = queue->close(queue->context, draw_units(self));
    const cs_status stored = cs_task_result(&self->appending);
    charge(self, &self->account->waiting_for_work);
    /* The last unit was reported before it was stored, so the ranks must agree once more. */
    return status == CS_OK ? cs_team_agree(queue, stored) : stored != CS_OK ? stored : status;
}

static int64_t own_unit_from(const cs_unit_loop *loop, int64_t unit) {
    while (unit < cs_unit_count(loop->grid) && loop->owners[unit] != loop->queue->rank)
        unit++;
    return unit;
}

static cs_status run_own_unit(runner *self, int64_t unit) {
    const cs_unit_grid *grid = self->loop->grid;
    const int32_t slices = cs_grid_slices(grid), chunk = (int32_t)(unit / slices);
    const int64_t later = own_unit_from(self->loop, (int64_t)(chunk + 1) * slices) / slices;
    return run_unit(
        self, &(cs_assignment){.chunk = chunk,
                               .slice = (int32_t)(unit % slices),
                               .next_chunk = later < grid->chunk_count ? later : CS_NO_CHUNK});
}

static void report_count(const cs_unit_loop *loop, int64_t done) {
    const int64_t total = cs_unit_count(loop->grid);
    if (loop->queue->rank == 0 && loop->listener.report)
        loop->listener.report(loop->listener.context,
                              &(cs_progress){(double)total, (double)done, total, done});
}

/* The ranks meet now and then, to count their units and to hear whether one has failed or been
 * told to stop. */
static cs_status do_own_units(runner *self) {
    const double meeting_interval = 5;
    const cs_unit_loop *loop = self->loop;
    const cs_work_queue *queue = loop->queue;
    const int64_t total = cs_unit_count(loop->grid);
    int64_t done = 0;
    for (int64_t unit = 0; unit < total; unit++)
        done += loop->owners[unit] < 0;
    report_count(loop, done);
    for (int64_t unit = own_unit_from(loop, 0); done < total;) {
        const double meeting = cs_now() + meeting_interval;
        cs_status status = CS_OK;
        int64_t own = 0;
        for (; unit < total && cs_now() < meeting && !queue->stopping(queue->context);
             unit = own_unit_from(loop, unit + 1)) {
            status = run_own_unit(self, unit);
            if (status != CS_OK)
                break;
            report_count(loop, done + ++own);
        }
        int64_t all = own;
        CS_TRY(cs_team_total(queue, CS_OK, &all, 1)); /* a stop, too, says how many are kept */
        done += all;
        if (all > own)
            report_count(loop, done);
        CS_TRY(cs_team_agree(queue, cs_team_status(queue, status)));
        charge(self, &self->account->waiting_for_work);
    }
    return CS_OK;
}

cs_status cs_unit_loop_run(const cs_unit_loop *loop, cs_unit_worker worker,
                           cs_rank_account *account) {
    runner self = {
        .loop = loop, .worker = worker, .account = account, .last_charged = loop->started};
    cs_coordinator coordinator = {.grid = loop->grid, .listener = loop->listener};
    const cs_status status = loop->owners ? do_own_units(&self) : take_part(&self, &coordinator);
    cs_pool_release(&coordinator.schedule.pool);
    cs_pool_release(&self.timing.pool);
    cs_pool_release(&self.pool);
    return status;
}
