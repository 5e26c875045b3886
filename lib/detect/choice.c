#include "lib/detect/choice.h"

#include <stdlib.h>
#include <string.h>

#include "lib/detect/chunk_triggers.h"
#include "lib/pipeline/team.h"
#include "lib/rank/loud_moments.h"

/* A glitch or a loud signal rings up much of the bank, of which only the best templates matter. */
enum { MOST_AT_ONE_TIME = 24 };
static const float merit_range = 12;

typedef struct {
    int64_t bin;
    float merit, correction;
    const cs_trigger *trigger;
} contender;

typedef struct {
    cs_choice *choice;
    const cs_intervals *near; /* NULL: the run without injections */
    const cs_unit_store *briefs;
    cs_chunk_triggers chunk;
    cs_loud_moments loudest[CS_NETWORK_SIZE];
    cs_pool pool;
    contender *contenders;
    cs_chosen_trigger *chosen;
    int64_t chosen_count;
    char *record;
} chooser;

static int32_t sample_rate(const cs_choice *choice) {
    return cs_observing_condition(choice->observing)->sample_rate;
}

/* About the log likelihood ratio of the trigger's own detector. */
static contender weigh(const chooser *self, int detector, const cs_trigger *trigger) {
    const cs_choice *choice = self->choice;
    const int64_t bin = cs_loudness_bin(trigger->sample, sample_rate(choice));
    contender weighed = {.bin = bin, .merit = -INFINITY, .trigger = trigger};
    const double time = (double)trigger->sample / sample_rate(choice);
    if (self->near && cs_intervals_find(*self->near, time) < 0)
        return weighed;
    const cs_rank_terms terms = cs_chunk_trigger_terms(&self->chunk, detector, trigger);
    weighed.correction =
        cs_noise_correction(&choice->fits[detector], trigger->templ, terms, trigger->chisq_bins);
    weighed.merit = terms.snr * terms.snr / 2 - 6 * logf(terms.snr) + weighed.correction +
                    choice->log_priors[trigger->templ];
    return weighed;
}

static int best_first(const void *left, const void *right) {
    const contender *a = left, *b = right;
    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    return cs_trigger_order(a->trigger, b->trigger);
}

static int by_time_then_merit(const void *left, const void *right) {
    const contender *a = left, *b = right;
    return a->bin != b->bin ? (a->bin > b->bin) - (a->bin < b->bin) : best_first(a, b);
}

static int64_t keep_from(contender *contenders, int64_t count, float least) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (contenders[i].merit >= least && isfinite(contenders[i].merit))
            contenders[kept++] = contenders[i];
    return kept;
}

static int64_t thin_crowds(contender *contenders, int64_t count) {
    qsort(contenders, count, sizeof *contenders, by_time_then_merit);
    int64_t kept = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        const contender best = contenders[first];
        for (; end < count && contenders[end].bin == best.bin; end++)
            if (end - first < MOST_AT_ONE_TIME && contenders[end].merit >= best.merit - merit_range)
                contenders[kept++] = contenders[end];
    }
    return kept;
}

/* A merit that at least `wanted` reach, and not many more: it spares sorting the others. */
static float rough_cut(const contender *contenders, int64_t count, int64_t wanted) {
    enum { STEPS = 1024, STEPS_A_UNIT = 16, LOWEST = -32 };
    int64_t counts[STEPS] = {0};
    for (int64_t i = 0; i < count; i++)
        counts[(int)fminf(fmaxf((contenders[i].merit - LOWEST) * STEPS_A_UNIT, 0), STEPS - 1)]++;
    for (int step = STEPS - 1; step > 0; step--)
        if ((wanted -= counts[step]) <= 0)
            return LOWEST + (float)step / STEPS_A_UNIT;
    return -INFINITY;
}

static int64_t keep_the_best(chooser *self, int64_t count, float *least) {
    const cs_span analysed = self->choice->observing->chunks[self->chunk.index].analysed;
    const double most = self->choice->options->follow_up_rate * (double)cs_span_length(analysed);
    const int64_t budget = (int64_t)ceil(fmin(most, 1e15));
    if (!self->near)
        *least = rough_cut(self->contenders, count, 4 * budget);
    count = thin_crowds(self->contenders, keep_from(self->contenders, count, *least));
    if (self->near || count <= budget)
        return count;
    qsort(self->contenders, count, sizeof *self->contenders, best_first);
    *least = self->contenders[budget - 1].merit;
    return budget;
}

static cs_status choose_of_detector(chooser *self, int detector) {
    cs_choice *choice = self->choice;
    int64_t count = self->chunk.detectors[detector].count;
    const cs_trigger *triggers = self->chunk.detectors[detector].triggers;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->contenders, count));
#pragma omp parallel for num_threads(choice->threads) if (count > 4096)
    for (int64_t i = 0; i < count; i++)
        self->contenders[i] = weigh(self, detector, &triggers[i]);
    if (!self->near)
        choice->trigger_counts[detector] += count;
    count = keep_the_best(self, count,
                          &choice->least_merits[self->chunk.index * CS_NETWORK_SIZE + detector]);
    if (!self->near)
        choice->chosen_counts[detector] += count;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->chosen, self->chosen_count + count));
    for (const contender *next = self->contenders; next < self->contenders + count; next++) {
        cs_chosen_trigger *chosen = &self->chosen[self->chosen_count++];
        *chosen = (cs_chosen_trigger){.trigger = *next->trigger,
                                      .detector = detector,
                                      .log_prior = choice->log_priors[next->trigger->templ],
                                      .correction = next->correction};
        for (int d = 0; d < choice->observing->count; d++)
            chosen->rates[d] = cs_noise_fit_rates(&choice->fits[d], next->trigger->templ);
    }
    return CS_OK;
}

static int by_template(const void *left, const void *right) {
    const cs_chosen_trigger *a = left, *b = right;
    const int order = cs_trigger_order(&a->trigger, &b->trigger);
    return order ? order : a->detector - b->detector;
}

static bool lies_in(const cs_segment *segment, const cs_chosen_trigger *chosen) {
    const int64_t sample = chosen->trigger.sample - segment->first_sample;
    return sample >= segment->analyse_begin && sample < segment->analyse_end;
}

static void copy_loudness(const chooser *self, const cs_brief *brief) {
    for (int d = 0; d < self->choice->observing->count; d++) {
        const cs_loudness whole = cs_chunk_loudness(&self->chunk, d);
        float *part = (float *)cs_brief_loudness(brief, d).powers;
        for (int64_t i = 0; i < brief->bin_count; i++)
            part[i] = cs_loudest_near(whole, brief->first_bin + i, 0);
    }
}

static cs_status write_brief(chooser *self, int32_t index) {
    const cs_choice *choice = self->choice;
    const cs_observing *observing = choice->observing;
    const int32_t chunk = self->chunk.index, rate = sample_rate(choice);
    const cs_segment segment = index < observing->chunks[chunk].segment_count
                                   ? cs_observing_segment(observing, chunk, index)
                                   : (cs_segment){0};
    cs_brief head = {.usual_sensitivity = choice->usual_sensitivity};
    for (int64_t i = 0; i < self->chosen_count; i++)
        head.trigger_count += lies_in(&segment, &self->chosen[i]);
    if (head.trigger_count > 0) {
        head.first_bin =
            cs_loudness_bin(segment.first_sample + segment.analyse_begin, rate) - CS_LOUDNESS_RATE;
        head.bin_count =
            ((segment.analyse_end - segment.analyse_begin) / rate + 2) * CS_LOUDNESS_RATE;
    }
    const cs_unit_record record = {.unit = (int64_t)chunk * observing->most_segments + index,
                                   .counts[CS_PART_BYTES] = cs_record_cells(cs_brief_bytes(&head))};
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->record, cs_record_size(&record)));
    memset(self->record, 0, cs_record_size(&record));
    memcpy(self->record, &record, sizeof record);
    cs_brief *brief = memcpy(self->record + sizeof record, &head, sizeof head);
    cs_chosen_trigger *next = (cs_chosen_trigger *)cs_brief_triggers(brief);
    for (int64_t i = 0; i < self->chosen_count; i++)
        if (lies_in(&segment, &self->chosen[i]))
            *next++ = self->chosen[i];
    copy_loudness(self, brief);
    return self->briefs->append(self->briefs->context, (cs_unit_record *)self->record);
}

static cs_status choose_in_chunk(chooser *self) {
    const cs_observing *observing = self->choice->observing;
    self->chosen_count = 0;
    for (int d = 0; d < observing->count; d++)
        CS_TRY(choose_of_detector(self, d));
    qsort(self->chosen, self->chosen_count, sizeof *self->chosen, by_template);
    for (int32_t segment = 0; segment < observing->most_segments; segment++)
        CS_TRY(write_brief(self, segment));
    return CS_OK;
}

static cs_status for_each_chunk(chooser *self, cs_status (*work)(chooser *self)) {
    const cs_work_queue *queue = self->choice->queue;
    cs_chunk_triggers_rewind(&self->chunk);
    for (int32_t chunk = 0; chunk < self->choice->observing->chunk_count; chunk++) {
        if (cs_chooser_of_chunk(queue, chunk) != queue->rank)
            continue;
        if (queue->stopping(queue->context))
            return cs_fail(CS_STOPPED, "stopped early");
        CS_TRY(cs_chunk_triggers_load(&self->chunk, chunk));
        CS_TRY(work(self));
    }
    return CS_OK;
}

static cs_status find_loudest(chooser *self) {
    const cs_choice *choice = self->choice;
#pragma omp parallel for num_threads(CS_MIN(choice->threads, choice->observing->count))
    for (int d = 0; d < choice->observing->count; d++)
        for (int64_t i = 0; i < self->chunk.detectors[d].count; i++) {
            const cs_trigger *trigger = &self->chunk.detectors[d].triggers[i];
            if (trigger->snr * trigger->snr >= self->chunk.loud_power &&
                !cs_chunk_trigger_may_be_signal(&self->chunk, d, trigger))
                cs_loud_moments_offer(
                    &self->loudest[d], (double)trigger->sample / sample_rate(choice),
                    cs_noise_rank(cs_chunk_trigger_terms(&self->chunk, d, trigger)));
        }
    return CS_OK;
}

/* A signal must not count against itself. */
static cs_status tally_chunk(chooser *self) {
    cs_choice *choice = self->choice;
#pragma omp parallel for num_threads(CS_MIN(choice->threads, choice->observing->count))
    for (int d = 0; d < choice->observing->count; d++)
        for (int64_t i = 0; i < self->chunk.detectors[d].count; i++) {
            const cs_trigger *trigger = &self->chunk.detectors[d].triggers[i];
            if (!cs_chunk_trigger_may_be_signal(&self->chunk, d, trigger) &&
                !cs_loud_moments_hold(&self->loudest[d],
                                      (double)trigger->sample / sample_rate(choice)))
                cs_noise_fit_add(&choice->fits[d], trigger->templ,
                                 cs_chunk_trigger_terms(&self->chunk, d, trigger),
                                 trigger->chisq_bins);
        }
    return CS_OK;
}

static cs_status agree_on_loudest(chooser *self, cs_status status) {
    cs_parcels all = {0};
    status =
        cs_team_gather_all(self->choice->queue, status, self->loudest, sizeof self->loudest, &all);
    const cs_loud_moments *theirs = all.data;
    for (size_t i = 0; status == CS_OK && i < all.size / sizeof *theirs; i++)
        cs_loud_moments_join(&self->loudest[i % CS_NETWORK_SIZE], &theirs[i]);
    cs_pool_release(&all.pool);
    return status;
}

static cs_status fit_noise(chooser *self) {
    cs_choice *choice = self->choice;
    const cs_observing *observing = choice->observing;
    CS_TRY(agree_on_loudest(self, for_each_chunk(self, find_loudest)));
    const cs_status status = for_each_chunk(self, tally_chunk);
    for (int d = 0; d < observing->count; d++)
        CS_TRY(cs_team_total(choice->queue, status, choice->fits[d].tallies,
                             choice->fits[d].tally_count));
#pragma omp parallel for num_threads(CS_MIN(choice->threads, observing->count))
    for (int d = 0; d < observing->count; d++)
        cs_noise_fit_finish(&choice->fits[d],
                            fmax(cs_intervals_seconds(observing->detectors[d].searched), 1));
    return CS_OK;
}

static cs_status start_fits(cs_choice *choice) {
    for (int d = 0; d < choice->observing->count; d++)
        CS_TRY(cs_noise_fit_start(&choice->pool, choice->bank,
                                  choice->options->search.search.snr_threshold, &choice->fits[d]));
    return CS_HOST_ARRAY(&choice->pool, choice->least_merits,
                         choice->observing->chunk_count * CS_NETWORK_SIZE);
}

/* By chunk; 0 where its PSDs were not kept, or another rank has them. */
static cs_status measure_sensitivities(chooser *self, double **sensitivities) {
    const cs_unit_store *store = self->chunk.store;
    const cs_observing *observing = self->choice->observing;
    cs_psd_sketch sketch;
    CS_TRY(CS_HOST_ARRAY(&self->pool, *sensitivities, observing->chunk_count));
    for (int64_t chunk = 0, unit = 0; chunk < observing->chunk_count; chunk++)
        for (int d = 0; d < observing->count; d++) {
            if (!cs_observes(observing, d, (int32_t)chunk))
                continue;
            if (cs_unit_items(store, unit, CS_PART_PSDS) > 0) {
                CS_TRY(store->read(store->context, unit, CS_PART_PSDS, 0, 1, &sketch));
                (*sensitivities)[chunk] +=
                    cs_sensitivity_of(sketch.inverse, sketch.count, 1, sketch.delta_f);
            }
            unit += self->choice->slice_count;
        }
    return CS_OK;
}

static cs_status measure_usual_sensitivity(chooser *self) {
    cs_choice *choice = self->choice;
    const cs_observing *observing = choice->observing;
    double *sensitivities = NULL, sum = 0, seconds = 0;
    const cs_status status = measure_sensitivities(self, &sensitivities);
    /* Only one rank has any bit set, so a sum of whole numbers passes the values on. */
    CS_TRY(cs_team_total(choice->queue, status, (void *)sensitivities, observing->chunk_count));
    for (int32_t chunk = 0; chunk < observing->chunk_count; chunk++) {
        const double length = (double)cs_span_length(observing->chunks[chunk].analysed);
        sum += length * sensitivities[chunk];
        seconds += sensitivities[chunk] > 0 ? length : 0;
    }
    choice->usual_sensitivity = sum > 0 ? sum / seconds : 0;
    return CS_OK;
}

static cs_status choose(chooser *self) {
    cs_choice *choice = self->choice;
    if (self->near)
        return cs_team_agree(choice->queue, for_each_chunk(self, choose_in_chunk));
    CS_TRY(cs_team_agree(choice->queue, start_fits(choice)));
    CS_TRY(measure_usual_sensitivity(self));
    CS_TRY(fit_noise(self));
    const cs_status status = for_each_chunk(self, choose_in_chunk);
    CS_TRY(cs_team_total(choice->queue, status, choice->trigger_counts, CS_NETWORK_SIZE));
    return cs_team_total(choice->queue, CS_OK, choice->chosen_counts, CS_NETWORK_SIZE);
}

static cs_status run(cs_choice *choice, const cs_intervals *near, const cs_unit_store *triggers,
                     const cs_unit_store *briefs) {
    chooser self = {.choice = choice,
                    .near = near,
                    .briefs = briefs,
                    .chunk = {.observing = choice->observing,
                              .store = triggers,
                              .slice_count = choice->slice_count,
                              .template_count = choice->bank->count,
                              .cuts = &choice->options->search.cuts,
                              .threads = choice->threads}};
    const cs_status status = choose(&self);
    cs_chunk_triggers_release(&self.chunk);
    cs_pool_release(&self.pool);
    return status;
}

cs_status cs_choose_triggers(cs_choice *choice, const cs_unit_store *triggers,
                             const cs_unit_store *briefs) {
    return run(choice, NULL, triggers, briefs);
}

cs_status cs_choose_near(cs_choice *choice, cs_intervals times, const cs_unit_store *triggers,
                         const cs_unit_store *briefs) {
    return run(choice, &times, triggers, briefs);
}
