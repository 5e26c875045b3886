/* The merge, on any number of ranks and threads, against a plain one of a sorted list. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "io/triggers/journal.h"
#include "lib/pipeline/merge.h"
#include "tests/support/harness.h"
#include "tests/support/thread_team.h"

enum { TEMPLATES = 60, SLICES = 3, CHUNKS = 9, UNITS = SLICES * CHUNKS, RATE = 100 };
enum { CHUNK_SAMPLES = 200, SAMPLES = CHUNKS * CHUNK_SAMPLES };

typedef struct {
    cs_trigger items[TEMPLATES * SAMPLES];
    int64_t count;
} trigger_list;

static trigger_list found, expected, merged;
static cs_template templates[TEMPLATES];

/* Rows go from empty to full, and SNRs are so coarse that many are equal. */
static void find_triggers(double density) {
    cs_random random = cs_random_stream(3, 0);
    found.count = 0;
    for (int row = 0; row < TEMPLATES; row++) {
        templates[row].mass1 = templates[row].mass2 = 1 + row * 7 % TEMPLATES;
        for (int sample = 0; sample < SAMPLES; sample++)
            if (cs_random_uniform(&random) < density * row / (TEMPLATES - 1.0))
                found.items[found.count++] =
                    (cs_trigger){.sample = sample,
                                 .templ = row,
                                 .snr = 5 + floorf(200 * (float)cs_random_uniform(&random)) / 50,
                                 .chisq = 60 * (float)cs_random_uniform(&random),
                                 .chisq_bins = 16};
    }
}

static int64_t unit_of(const cs_trigger *trigger) {
    return trigger->sample / CHUNK_SAMPLES * SLICES + trigger->templ % SLICES;
}

static cs_status append_unit(const cs_unit_store *store, int64_t unit) {
    cs_unit_record *record = calloc(1, sizeof *record + sizeof found.items / UNITS);
    record->unit = unit;
    for (int64_t i = 0; i < found.count; i++)
        if (unit_of(&found.items[i]) == unit)
            ((cs_trigger *)(record + 1))[record->counts[CS_PART_TRIGGERS]++] = found.items[i];
    const cs_status status = store->append(store->context, record);
    free(record);
    return status;
}

typedef struct {
    cs_merge_request request;
    int64_t totals[MOST_TEAM_RANKS], shares[MOST_TEAM_RANKS];
    cs_highlights highlights[MOST_TEAM_RANKS];
} trial;

static cs_status copy_bucket(void *context, cs_bucket_visit *visit) {
    *(int64_t *)context += visit->bucket->count;
    memcpy(merged.items + visit->bucket->place, visit->triggers,
           visit->bucket->count * sizeof *visit->triggers);
    return CS_OK;
}

/* Slices interleave in the bank, and units are scattered over the ranks, out of order. */
static cs_status merge_on_rank(void *context, const cs_work_queue *queue) {
    trial *self = context;
    cs_journal journal = {0};
    cs_status status = cs_journal_open(".", UNITS, &journal);
    const cs_unit_store store = cs_journal_store(&journal);
    for (int i = 0; i < UNITS && status == CS_OK; i++)
        if (i / 2 % queue->count == queue->rank)
            status = append_unit(&store, i * 7 % UNITS);
    cs_merge_request request = self->request;
    request.queue = queue;
    request.store = &store;
    cs_trigger_share result = {0};
    if (cs_team_agree(queue, status) == CS_OK)
        status = cs_trigger_merge(&request, &result);
    if (status == CS_OK)
        status = cs_buckets_visit(&result.buckets, 1, copy_bucket, &self->shares[queue->rank]);
    self->totals[queue->rank] = result.total;
    self->highlights[queue->rank] = result.highlights;
    cs_pool_release(&result.buckets.pool);
    cs_journal_close(&journal);
    return status;
}

static float newsnr(const cs_trigger *trigger) {
    return cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger));
}

static void cluster_plainly(int window, double least_newsnr) {
    expected.count = 0;
    for (const cs_trigger *next = found.items; next < found.items + found.count; next++) {
        cs_trigger *last = expected.count > 0 ? &expected.items[expected.count - 1] : NULL;
        if (!last || last->templ != next->templ || next->sample - last->sample > window)
            expected.items[expected.count++] = *next;
        else if (next->snr > last->snr)
            *last = *next;
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < expected.count; i++)
        if (newsnr(&expected.items[i]) >= least_newsnr)
            expected.items[kept++] = expected.items[i];
    expected.count = kept;
}

static int by_falling_snr(const void *a, const void *b) {
    const float left = ((const cs_trigger *)a)->snr, right = ((const cs_trigger *)b)->snr;
    return left != right ? (left < right) - (left > right) : cs_trigger_order(a, b);
}

static void keep_loudest_plainly(const cs_trigger_rules *rules) {
    static int taken[SAMPLES][8];
    memset(taken, 0, sizeof taken);
    qsort(expected.items, expected.count, sizeof *expected.items, by_falling_snr);
    int64_t kept = 0;
    for (const cs_trigger *next = expected.items; next < expected.items + expected.count; next++)
        if (taken[cs_contest_interval(rules, next->sample)][cs_contest_chirp_bin(
                rules, &templates[next->templ])]++ < rules->cuts.keep_loudest_num)
            expected.items[kept++] = *next;
    expected.count = kept;
    qsort(expected.items, expected.count, sizeof *expected.items, cs_trigger_order);
}

static void check_highlights(const cs_highlights *ours, const cs_highlights *first) {
    float best = 0;
    for (int64_t i = 0; i < expected.count; i++)
        best = fmaxf(best, newsnr(&expected.items[i]));
    assert_int_equal(ours->count, expected.count > 0 ? CS_HIGHLIGHTS_SHOWN : 0);
    assert_true(ours->statistics[0] == best);
    assert_memory_equal(ours->triggers, first->triggers, ours->count * sizeof *ours->triggers);
    for (int i = 0; i < ours->count; i++)
        for (int j = 0; j < i; j++)
            assert_true(llabs(ours->triggers[i].sample - ours->triggers[j].sample) > RATE);
}

static void check_every_division(int window, cs_trigger_cuts cuts) {
    const cs_merge_sizes small = {1 << 20, 3000, 50}, spilled = {0, 3000, 50};
    const struct {
        int ranks, sharers, threads;
        cs_merge_sizes sizes;
    } divisions[] = {{1, 1, 1, CS_USUAL_MERGE_SIZES},
                     {1, 1, 3, spilled},
                     {2, 2, 2, small},
                     {5, 5, 1, spilled},
                     {3, 1, 1, small},
                     {4, 4, 1, CS_USUAL_MERGE_SIZES}};
    const cs_trigger_rules rules = {cuts, RATE, 0};
    const cs_bank bank = cs_bank_of(templates, TEMPLATES);
    cluster_plainly(window, cuts.newsnr_threshold);
    if (cuts.keep_loudest_interval > 0)
        keep_loudest_plainly(&rules);
    cs_highlights first = {0};
    for (int i = 0; i < CS_COUNT_OF(divisions); i++) {
        trial run = {.request = {.bank = &bank,
                                 .rules = rules,
                                 .last_sample = SAMPLES,
                                 .cluster_samples = window,
                                 .most_sharers = divisions[i].sharers,
                                 .threads = divisions[i].threads,
                                 .sizes = divisions[i].sizes}};
        cs_status statuses[MOST_TEAM_RANKS];
        memset(merged.items, 0, expected.count * sizeof *merged.items);
        run_team(divisions[i].ranks, merge_on_rank, &run, statuses);
        first = i == 0 ? run.highlights[0] : first;
        const bool shared = expected.count > divisions[i].ranks * divisions[i].sizes.least_share;
        for (int rank = 0; rank < divisions[i].ranks; rank++) {
            assert_ok(statuses[rank]);
            assert_int_equal(run.totals[rank], expected.count);
            check_highlights(&run.highlights[rank], &first);
            if (rank >= divisions[i].sharers)
                assert_int_equal(run.shares[rank], 0);
            else if (shared)
                assert_true(2 * run.shares[rank] * divisions[i].sharers > expected.count);
        }
        require(memcmp(merged.items, expected.items, expected.count * sizeof *merged.items) == 0,
                "division %d gives other triggers", i);
    }
}

static void every_trigger_comes_out_in_order(void **state) {
    (void)state;
    find_triggers(1);
    check_every_division(0, (cs_trigger_cuts){0});
    find_triggers(0);
    check_every_division(0, (cs_trigger_cuts){0});
}

static void clustering_carries_on_across_chunks_and_comes_before_the_cuts(void **state) {
    (void)state;
    find_triggers(0.5);
    check_every_division(9, (cs_trigger_cuts){.newsnr_threshold = 6});
}

static void only_the_loudest_of_each_cell_stay(void **state) {
    (void)state;
    find_triggers(1);
    check_every_division(1, (cs_trigger_cuts){.keep_loudest_interval = 0.37,
                                              .keep_loudest_num = 4,
                                              .keep_loudest_log_chirp_window = 1});
}

static void a_trigger_of_no_template_ends_every_rank(void **state) {
    (void)state;
    find_triggers(0.1);
    found.items[found.count - 1].templ += TEMPLATES;
    const cs_bank bank = cs_bank_of(templates, TEMPLATES);
    trial run = {.request = {.bank = &bank, .most_sharers = 2, .threads = 2, .sizes = {1, 1, 1}}};
    cs_status statuses[MOST_TEAM_RANKS];
    run_team(2, merge_on_rank, &run, statuses);
    assert_int_equal(statuses[0] + statuses[1], CS_FAILED + CS_STOPPED);
}

/* The values are those of pycbc.events.ranking. */
static void rankings_agree_with_pycbc(void **state) {
    (void)state;
    const cs_trigger triggers[] = {
        {.snr = 10, .chisq = 45, .chisq_bins = 16, .sg_chisq = 6, .psd_variation = 1.2f},
        {.snr = 20, .chisq = 360, .chisq_bins = 16, .sg_chisq = 1, .psd_variation = 0.5f}};
    const double expected[][2] = {{10, 20},
                                  {8.776917, 6.479913},
                                  {8.776917, 6.479913},
                                  {7.166323, 6.479913},
                                  {6.984818, 6.479913},
                                  {6.984818, 1},
                                  {6.747868, 6.479913},
                                  {6.747868, 1}};
    for (int ranking = 0; ranking < CS_COUNT_OF(expected); ranking++)
        for (int i = 0; i < CS_COUNT_OF(triggers); i++)
            assert_close(cs_rank(ranking, cs_trigger_terms(&triggers[i])), expected[ranking][i],
                         1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trigger_comes_out_in_order),
        cmocka_unit_test(clustering_carries_on_across_chunks_and_comes_before_the_cuts),
        cmocka_unit_test(only_the_loudest_of_each_cell_stay),
        cmocka_unit_test(a_trigger_of_no_template_ends_every_rank),
        cmocka_unit_test(rankings_agree_with_pycbc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
