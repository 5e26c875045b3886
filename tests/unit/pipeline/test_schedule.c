#include "base/random.h"
#include "lib/pipeline/schedule.h"
#include "tests/support/harness.h"

enum { MOST_RANKS = 16, MOST_UNITS = 1024 };

typedef struct {
    int ranks, chunks, slices;
    double slowdown;       /* of rank 1 */
    double finished_share; /* before the start */
    double read_ticks;     /* that a rank stalls for each further chunk */
    int shelves;
} scenario;

typedef struct {
    double makespan;
    int chunk_changes, unannounced_changes, shelf_changes;
} outcome;

/* Whichever rank is free first draws next; a unit takes one tick. */
static outcome simulate(scenario job, uint64_t seed) {
    cs_schedule schedule;
    cs_random random = cs_random_stream(seed, 0);
    bool done[MOST_UNITS] = {0};
    double free_at[MOST_RANKS] = {0};
    cs_assignment held[MOST_RANKS] = {0};
    outcome result = {0};
    int32_t ends[MOST_UNITS] = {job.slices};
    for (int shelf = 0; shelf < job.shelves; shelf++)
        ends[shelf] = job.slices * (shelf + 1) / job.shelves;
    assert_ok(cs_schedule_create(job.ranks, job.chunks, job.slices, (cs_shelves){job.shelves, ends},
                                 &schedule));
    for (int unit = 0; unit < job.chunks * job.slices; unit++) {
        done[unit] = cs_random_uniform(&random) < job.finished_share;
        if (done[unit])
            cs_schedule_skip(&schedule, unit / job.slices, unit % job.slices);
    }
    for (int rank = 0; rank < job.ranks; rank++)
        held[rank] = cs_schedule_opening(rank, job.ranks, job.chunks);
    for (;;) {
        int rank = 0;
        for (int other = 1; other < job.ranks; other++)
            rank = free_at[other] < free_at[rank] ? other : rank;
        if (isinf(free_at[rank]))
            break;
        const double ticks = rank == 1 ? job.slowdown : 1;
        if (free_at[rank] > 0)
            cs_schedule_note_cost(&schedule, rank, ticks, job.read_ticks);
        const cs_assignment next = cs_schedule_next(&schedule, rank);
        if (next.chunk == CS_NO_CHUNK) {
            free_at[rank] = INFINITY;
            continue;
        }
        require(!done[next.chunk * job.slices + next.slice], "a unit was given out twice");
        done[next.chunk * job.slices + next.slice] = true;
        require(next.slice < ends[next.shelf] &&
                    (next.shelf == 0 || next.slice >= ends[next.shelf - 1]),
                "slice %d is not on shelf %d", next.slice, next.shelf);
        result.shelf_changes += free_at[rank] > 0 && next.shelf != held[rank].shelf;
        result.chunk_changes += next.chunk != held[rank].chunk;
        result.unannounced_changes +=
            next.chunk != held[rank].chunk && next.chunk != held[rank].next_chunk;
        free_at[rank] += ticks + (next.chunk != held[rank].chunk ? job.read_ticks : 0);
        held[rank] = next;
        result.makespan = fmax(result.makespan, free_at[rank]);
    }
    for (int unit = 0; unit < job.chunks * job.slices; unit++)
        require(done[unit], "unit %d was never given out", unit);
    cs_pool_release(&schedule.pool);
    return result;
}

static void every_unit_is_given_out_once(void **state) {
    (void)state;
    cs_random random = cs_random_stream(5, 1);
    for (int seed = 0; seed < 500; seed++) {
        scenario job = {
            .slowdown = 2.5, .finished_share = (seed % 5) / 4.0, .read_ticks = seed % 7};
        job.ranks = 1 + (int)(MOST_RANKS * cs_random_uniform(&random));
        job.chunks = 1 + (int)(20 * cs_random_uniform(&random));
        job.slices = 1 + (int)(20 * cs_random_uniform(&random));
        job.shelves = CS_MIN(seed % 6, job.slices);
        simulate(job, seed);
    }
}

static void each_chunk_is_read_once_and_in_time_when_there_are_enough(void **state) {
    (void)state;
    for (int ranks = 1; ranks <= 8; ranks *= 2) {
        const outcome result = simulate((scenario){ranks, 32, 14, 1, 0, 0, 0}, 0);
        assert_int_equal(result.chunk_changes, 32 - ranks);
        assert_int_equal(result.unannounced_changes, 0);
    }
}

static void others_take_over_from_a_slow_rank(void **state) {
    (void)state;
    for (int ranks = 2; ranks <= 8; ranks++) {
        const outcome result = simulate((scenario){ranks, 8, 28, 3, 0, 0, 0}, 0);
        const double ideal = 8 * 28 / (ranks - 1 + 1 / 3.0);
        require(result.makespan <= ideal + 3, "%d ranks took %g, not %g", ranks, result.makespan,
                ideal);
        require(result.chunk_changes <= 8 + 2 * ranks, "%d ranks changed chunk %d times", ranks,
                result.chunk_changes);
    }
}

static void no_rank_reads_a_chunk_that_would_be_finished_by_then(void **state) {
    (void)state;
    const outcome result = simulate((scenario){8, 8, 16, 1.25, 0, 6, 0}, 0);
    assert_int_equal(result.chunk_changes, 0);
    assert_close(result.makespan, 16 * 1.25, 1e-9);
}

static void a_rank_keeps_its_shelf_for_all_the_chunks_that_it_can(void **state) {
    (void)state;
    const outcome alone = simulate((scenario){1, 16, 30, 1, 0, 0, 4}, 0);
    assert_int_equal(alone.shelf_changes, 3);
    assert_int_equal(alone.chunk_changes, 4 * 15);
    assert_int_equal(alone.unannounced_changes, 0);
    for (int ranks = 2; ranks <= MOST_RANKS; ranks++) {
        const outcome result = simulate((scenario){ranks, 32, 30, 2, 0, 0, 4}, 0);
        require(result.shelf_changes <= 2 * ranks + 1, "%d ranks changed shelf %d times", ranks,
                result.shelf_changes);
        require(result.makespan <= 32 * 30 / (ranks - 0.5) + 3, "%d ranks took %g", ranks,
                result.makespan);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_unit_is_given_out_once),
        cmocka_unit_test(each_chunk_is_read_once_and_in_time_when_there_are_enough),
        cmocka_unit_test(others_take_over_from_a_slow_rank),
        cmocka_unit_test(no_rank_reads_a_chunk_that_would_be_finished_by_then),
        cmocka_unit_test(a_rank_keeps_its_shelf_for_all_the_chunks_that_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
