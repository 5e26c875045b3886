#include "base/random.h"
#include "io/triggers/journal.h"
#include "lib/pipeline/merge.h"
#include "tests/support/harness.h"

enum { TEMPLATES = 12, SLICES = 3, CHUNKS = 4, CHUNK_SAMPLES = 4000, SAMPLES = 16000 };

typedef struct {
    cs_trigger items[TEMPLATES * SAMPLES];
    int64_t count;
} trigger_list;

static float snrs[TEMPLATES][SAMPLES]; /* 0: no trigger */
static trigger_list merged;
static cs_template templates[TEMPLATES];

static cs_status collect(void *context, const cs_trigger *trigger) {
    trigger_list *list = context;
    list->items[list->count++] = *trigger;
    return CS_OK;
}

static void append_unit(const cs_unit_store *store, int64_t unit) {
    static struct {
        cs_unit_record head;
        cs_trigger triggers[TEMPLATES * CHUNK_SAMPLES];
    } record;
    record.head = (cs_unit_record){.unit = unit};
    const int64_t first = unit / SLICES * CHUNK_SAMPLES;
    for (int32_t row = (int32_t)(unit % SLICES); row < TEMPLATES; row += SLICES)
        for (int64_t sample = first; sample < first + CHUNK_SAMPLES; sample++)
            if (snrs[row][sample] > 0)
                record.triggers[record.head.counts[CS_PART_TRIGGERS]++] =
                    (cs_trigger){.sample = sample, .templ = row, .snr = snrs[row][sample]};
    assert_ok(store->append(store->context, (cs_unit_record *)&record));
}

/* Slices interleave in the bank, units arrive out of order, and rows go from empty to full. */
static void merge(cs_thinning thinning) {
    cs_random random = cs_random_stream(3, 0);
    cs_member members[TEMPLATES];
    cs_slice slices[SLICES];
    const int size = TEMPLATES / SLICES;
    for (int row = 0; row < TEMPLATES; row++) {
        members[row % SLICES * size + row / SLICES].templ = row;
        slices[row % SLICES] =
            (cs_slice){.first_member = row % SLICES * size, .member_count = size};
        for (int sample = 0; sample < SAMPLES; sample++)
            snrs[row][sample] = cs_random_uniform(&random) < row / (TEMPLATES - 1.0)
                                    ? (float)(5 + cs_random_uniform(&random))
                                    : 0;
    }
    const cs_bank_plan plan = {
        .member_count = TEMPLATES, .slice_count = SLICES, .members = members, .slices = slices};
    cs_journal journal = {0};
    assert_ok(cs_journal_open(".", SLICES * CHUNKS, &journal));
    const cs_unit_store store = cs_journal_store(&journal);
    for (int i = 0; i < SLICES * CHUNKS; i++)
        append_unit(&store, i * 7 % (SLICES * CHUNKS));
    merged.count = 0;
    thinning.rules.sample_rate = 100;
    const cs_bank bank = cs_bank_of(templates, TEMPLATES);
    thinning.bank = &bank;
    thinning.sink = (cs_trigger_sink){collect, &merged};
    assert_ok(cs_trigger_merge(&store, &plan, &thinning));
    cs_thinning_release(&thinning);
    cs_journal_close(&journal);
}

static void expect_what_is_left_in_order(void) {
    int64_t next = 0;
    for (int row = 0; row < TEMPLATES; row++)
        for (int sample = 0; sample < SAMPLES; sample++) {
            if (snrs[row][sample] == 0)
                continue;
            const cs_trigger *found = &merged.items[next++];
            require(found->templ == row && found->sample == sample &&
                        found->snr == snrs[row][sample],
                    "row %d lacks sample %d", row, sample);
        }
    assert_int_equal(merged.count, next);
}

static void every_trigger_comes_out_in_order(void **state) {
    (void)state;
    merge((cs_thinning){0});
    expect_what_is_left_in_order();
}

static void clustering_carries_on_across_chunks(void **state) {
    (void)state;
    const int window = 9;
    merge((cs_thinning){.cluster_samples = window});
    for (int row = 0; row < TEMPLATES; row++)
        for (int sample = 0, kept = -SAMPLES; sample < SAMPLES; sample++) {
            float *snr = snrs[row];
            if (snr[sample] > 0 && sample - kept <= window)
                snr[snr[sample] > snr[kept] ? kept : sample] = 0;
            if (snr[sample] > 0)
                kept = sample;
        }
    expect_what_is_left_in_order();
}

/* There are more triggers than the thinning holds between two trims. */
static void only_the_loudest_of_each_interval_stays(void **state) {
    (void)state;
    merge((cs_thinning){.rules.cuts = {.keep_loudest_interval = 0.5, .keep_loudest_num = 1}});
    for (int first = 0; first < SAMPLES; first += 50) {
        float none = 0, *loudest = &none;
        for (int i = 0; i < TEMPLATES * 50; i++) {
            float *snr = &snrs[i / 50][first + i % 50];
            float *loser = *snr > *loudest ? loudest : snr;
            loudest = loser == snr ? loudest : snr;
            *loser = 0;
        }
    }
    expect_what_is_left_in_order();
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
        cmocka_unit_test(clustering_carries_on_across_chunks),
        cmocka_unit_test(only_the_loudest_of_each_interval_stays),
        cmocka_unit_test(rankings_agree_with_pycbc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
