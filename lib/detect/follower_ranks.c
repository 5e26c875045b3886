/* From scored hits to terms: the rank is
 *
 *     coherence + SNR^2 / 2 + ln(template's prior) + ln(volume) + each detector's correction. */
#include "kernels/shared/slide.h"
#include "lib/detect/follower_state.h"

/* Below this SNR^2, Gaussian noise so outnumbers glitches that the vetoes would tell nothing. */
static const float least_vetoed_power = 20;

/* A detector whose correction is below this has a glitch, and says nothing of the signal. */
static const float glitch_correction = -20, cost_of_a_glitch = 2;

static unsigned set_of(const cs_follower *self, const cs_prepared_lead *prepared) {
    return self->rings.items[prepared->ring].set;
}

static float gain_at(const cs_follower *self, int detector, int32_t tick) {
    return self->sites[detector].gains[tick / CS_TICK_RATE];
}

static float sensitivity_at(const cs_follower *self, int detector, int32_t tick) {
    const float gain = gain_at(self, detector, tick);
    return (float)self->sites[detector].sensitivity * gain * gain;
}

float cs_follower_uncorrected_rank(const cs_follower *self, const cs_term_source *source) {
    const unsigned set = set_of(self, source->prepared);
    const cs_chosen_trigger *chosen = source->prepared->chosen;
    float power = 0, sensitivity = 0;
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        if (cs_set_has(set, d)) {
            power += source->hit.powers[cs_place_in_set(set, d)];
            sensitivity += sensitivity_at(self, d, source->hit.ticks[cs_place_in_set(set, d)]);
        }
    return source->hit.coherence + power / 2 + chosen->correction + chosen->log_prior +
           logf((float)self->volumes[set] * sensitivity * sqrtf(sensitivity));
}

static bool follows(const cs_follower *self, const cs_term_source *source, int detector) {
    return cs_set_has(set_of(self, source->prepared), detector) &&
           detector != source->prepared->chosen->detector;
}

/* In real time it is measured in any case, to be shown. */
static bool wants_vetoes(const cs_follower *self, const cs_term_source *source, int detector) {
    const int place = cs_place_in_set(set_of(self, source->prepared), detector);
    return follows(self, source, detector) &&
           (source->hit.powers[place] >= least_vetoed_power || source->hit.slide == 0);
}

static cs_status measure_vetoes(cs_follower *self, int detector) {
    cs_term_source *end = self->sources + self->terms.count;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->points, self->terms.count));
    cs_point *next = self->points;
    for (const cs_term_source *at = self->sources; at < end; at++)
        if (wants_vetoes(self, at, detector)) {
            const int32_t tick =
                at->hit.ticks[cs_place_in_set(set_of(self, at->prepared), detector)];
            *next++ = (cs_point){.member = at->prepared->member,
                                 .position = cs_position_of_tick(self, tick)};
        }
    CS_TRY(cs_probe_evaluate(self->probe, detector, true, self->points, next - self->points));
    next = self->points;
    for (cs_term_source *at = self->sources; at < end; at++)
        if (wants_vetoes(self, at, detector)) {
            const int32_t bins = self->templates[next->member].chisq_bins;
            at->reduced_chisqs[detector] = cs_reduced_chisq(next->chisq, bins);
            at->sg_chisqs[detector] = next++->sg_chisq;
        }
    return CS_OK;
}

static float follower_correction(const cs_follower *self, const cs_term_source *source,
                                 int detector) {
    const int place = cs_place_in_set(set_of(self, source->prepared), detector);
    const float power = source->hit.powers[place];
    const int32_t tick = source->hit.ticks[place];
    if (power < least_vetoed_power)
        return 0;
    const float gain = gain_at(self, detector, tick);
    const cs_rank_terms measured = {sqrtf(power) / gain, source->reduced_chisqs[detector],
                                    source->sg_chisqs[detector], 1 / (gain * gain)};
    const int64_t bin = cs_loudness_bin(self->first_second * CS_TICK_RATE + tick, CS_TICK_RATE);
    const float loudest =
        cs_loudest_near(cs_brief_loudness(self->brief, detector), bin, CS_LOUDNESS_REACH);
    return fminf(cs_noise_correction_for(source->prepared->chosen->rates[detector],
                                         cs_terms_among_rivals(measured, loudest),
                                         self->templates[source->prepared->member].chisq_bins),
                 0);
}

static cs_term term_of_lead(const cs_follower *self, const cs_prepared_lead *prepared) {
    const cs_chosen_trigger *chosen = prepared->chosen;
    const cs_trigger *trigger = &chosen->trigger;
    cs_term term = {.event = {.times = {NAN, NAN, NAN},
                              .snrs = {NAN, NAN, NAN},
                              .reduced_chisqs = {NAN, NAN, NAN},
                              .log_prior = chosen->log_prior,
                              .templ = trigger->templ,
                              .detector = chosen->detector,
                              .observing = set_of(self, prepared)},
                    .ring = prepared->ring,
                    .ring_slides = prepared->lead.ring.slides,
                    .tick = prepared->lead.tick};
    term.event.times[chosen->detector] = (double)trigger->sample / self->job.settings->sample_rate;
    term.event.snrs[chosen->detector] = trigger->snr;
    if (trigger->chisq_bins > 1)
        term.event.reduced_chisqs[chosen->detector] =
            cs_reduced_chisq(trigger->chisq, trigger->chisq_bins);
    return term;
}

/* The scan's bound holds by definition, so that no slide misses a term above its floor. */
static cs_term term_of_hit(const cs_follower *self, const cs_term_source *source) {
    const unsigned set = set_of(self, source->prepared);
    const cs_hit *hit = &source->hit;
    cs_term term = term_of_lead(self, source->prepared);
    cs_event *event = &term.event;
    term.tick = cs_slid_tick(&source->prepared->lead, __builtin_popcount(set), hit->slide, 0);
    event->slide = hit->slide;
    event->coherence = hit->coherence;
    event->stat = cs_follower_uncorrected_rank(self, source);
    bool meets_glitch = false;
    for (int d = 0; d < CS_NETWORK_SIZE; d++) {
        if (!follows(self, source, d))
            continue;
        const int place = cs_place_in_set(set, d);
        const float correction = follower_correction(self, source, d);
        event->stat += correction;
        meets_glitch |= correction < glitch_correction;
        event->times[d] = (double)self->first_second + (double)hit->ticks[place] / CS_TICK_RATE;
        event->snrs[d] = sqrtf(hit->powers[place]) / gain_at(self, d, hit->ticks[place]);
        event->reduced_chisqs[d] = source->reduced_chisqs[d] > 0 ? source->reduced_chisqs[d] : NAN;
    }
    if (meets_glitch)
        event->stat = fmaxf(event->stat, source->prepared->lead.base - cost_of_a_glitch);
    event->stat = fminf(event->stat, hit->bound);
    return term;
}

static cs_term term_alone(const cs_follower *self, const cs_prepared_lead *prepared) {
    const cs_chosen_trigger *chosen = prepared->chosen;
    cs_term term = term_of_lead(self, prepared);
    term.event.slide = CS_ALONE;
    term.event.coherence = prepared->alone;
    term.event.stat = prepared->alone + prepared->lead.power / 2 + chosen->correction +
                      chosen->log_prior +
                      1.5f * logf(sensitivity_at(self, chosen->detector, prepared->lead.tick));
    return term;
}

cs_status cs_follower_make_terms(cs_follower *self) {
    cs_terms *terms = &self->terms;
    for (int d = 0; d < self->job.observing->count && terms->count > 0; d++)
        CS_TRY(measure_vetoes(self, d));
    CS_TRY(CS_GROW_HOST_ARRAY(&terms->pool, terms->items, terms->count + self->lead_count));
#pragma omp parallel for num_threads(self->pool.device->threads) if (terms->count > 1024)
    for (int64_t i = 0; i < terms->count; i++)
        terms->items[i] = term_of_hit(self, &self->sources[i]);
    for (int64_t i = 0; i < self->lead_count && self->ranks_alone; i++)
        terms->items[terms->count++] = term_alone(self, &self->leads[i]);
    return CS_OK;
}
