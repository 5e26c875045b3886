#include <string.h>

#include "io/triggers/journal.h"
#include "lib/pipeline/unit_sharing.h"
#include "tests/support/harness.h"
#include "tests/support/thread_team.h"

enum { UNITS = 17000, RANKS = 3, UNFINISHED = 10 };

static bool is_finished(int64_t unit) {
    return unit % UNFINISHED != 0;
}

static int owner_of(const void *context, int64_t unit) {
    (void)context;
    return (int)(unit / 100 % RANKS);
}

static cs_status append_unit(const cs_unit_store *store, int64_t unit) {
    struct {
        cs_unit_record head;
        cs_timing_row row;
        cs_strain_gate gates[2];
    } record = {{.unit = unit, .counts = {[CS_PART_TIMING] = 1, [CS_PART_GATES] = 2}},
                {.rank = (int32_t)(unit % 2), .unit = unit, .stage = "root", .items = 3, .ms = 2},
                {{.time = (double)unit}, {.time = (double)unit + 0.5}}};
    return store->append(store->context, (cs_unit_record *)&record);
}

typedef struct {
    cs_pool pool;
    cs_journal journal;
    int64_t finished_count;
    cs_unit_set finished;
    cs_collected_items gates;
    cs_timing timing;
} outcome;

/* Every seventh unit starts on all the ranks. */
static cs_status share_units(void *context, const cs_work_queue *queue) {
    outcome *own = (outcome *)context + queue->rank;
    CS_TRY(cs_journal_open(".", UNITS, &own->journal));
    const cs_unit_store store = cs_journal_store(&own->journal);
    for (int64_t unit = 0; unit < UNITS; unit++)
        if (is_finished(unit) && (unit % RANKS == queue->rank || unit % 7 == 0))
            CS_TRY(append_unit(&store, unit));
    CS_TRY(cs_unit_store_settle(&store, queue, &own->finished_count));
    CS_TRY(cs_unit_store_survey(&store, queue, &own->pool, &own->finished));
    CS_TRY(cs_unit_store_deal(&store, queue, owner_of, NULL));
    CS_TRY(cs_unit_store_collect(&store, queue, CS_PART_GATES, &own->pool, &own->gates));
    return cs_unit_store_add_timing(&store, &own->timing);
}

static void check_rank(outcome *own, int rank) {
    const cs_unit_store store = cs_journal_store(&own->journal);
    int64_t held = 0;
    for (int64_t unit = 0; unit < UNITS; unit++) {
        assert_int_equal(cs_unit_set_has(own->finished, unit), is_finished(unit));
        assert_int_equal(cs_unit_held(&store, unit),
                         is_finished(unit) && owner_of(NULL, unit) == rank);
        held += cs_unit_held(&store, unit);
    }
    assert_int_equal(own->finished_count, UNITS - UNITS / UNFINISHED);
    assert_int_equal(own->gates.count, rank == 0 ? 2 * own->finished_count : 0);
    const cs_timing_row *sums = own->timing.rows;
    assert_int_equal(own->timing.count, 2);
    assert_true(sums[0].rank == 0 && sums[1].rank == 1 && sums[1].unit == CS_ALL_UNITS);
    assert_int_equal(sums[0].items + sums[1].items, 3 * held);
    assert_close(sums[0].ms + sums[1].ms, 2.0 * (double)held, 1e-9);
}

static void each_unit_ends_on_its_owner_once(void **state) {
    (void)state;
    outcome outcomes[RANKS] = {0};
    cs_status statuses[MOST_TEAM_RANKS];
    run_team(RANKS, share_units, outcomes, statuses);
    for (int rank = 0; rank < RANKS; rank++) {
        assert_ok(statuses[rank]);
        check_rank(&outcomes[rank], rank);
    }
    const cs_strain_gate *gates = outcomes[0].gates.items;
    for (int64_t i = 0; i < outcomes[0].gates.count; i++) {
        assert_int_equal((int64_t)gates[i].time, outcomes[0].gates.units[i]);
        assert_true(i == 0 || gates[i].time > gates[i - 1].time);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        cs_journal_close(&outcomes[rank].journal);
        cs_pool_release(&outcomes[rank].timing.pool);
        cs_pool_release(&outcomes[rank].pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_unit_ends_on_its_owner_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
