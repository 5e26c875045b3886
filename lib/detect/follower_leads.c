/* From a brief to leads: each trigger's place, its own series round it, and its template's norms.
 */
#include <stdlib.h>

#include "kernels/shared/coherent.h"
#include "lib/detect/follower_state.h"
#include "lib/waveform/binary.h"

/* The heavier a template, the wider its peak: about a tick for each so many solar masses. */
static const double mass_a_tick = 60;

static int32_t ring_holding(const cs_rings *rings, int detector, int32_t tick) {
    for (int32_t i = 0; i < rings->count; i++) {
        const cs_observed_ring *at = &rings->items[i];
        if (cs_set_has(at->set, detector) && tick >= at->ring.start &&
            tick < at->ring.start + at->ring.length)
            return i;
    }
    return -1;
}

static cs_status list_leads(cs_follower *self) {
    const cs_chosen_trigger *chosen = cs_brief_triggers(self->brief);
    const int64_t count = self->brief->trigger_count, rate = self->job.settings->sample_rate;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->leads, count));
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->templates, count));
    int32_t members = 0;
    self->lead_count = 0;
    for (int64_t i = 0; i < count; i++) {
        const cs_trigger *trigger = &chosen[i].trigger;
        if (i == 0 || trigger->templ != chosen[i - 1].trigger.templ)
            self->templates[members++] = cs_bank_template(self->job.bank, trigger->templ);
        const int32_t tick = (trigger->sample - self->segment.first_sample) * CS_TICK_RATE / rate;
        const int32_t ring = ring_holding(&self->rings, chosen[i].detector, tick);
        if (ring >= 0)
            self->leads[self->lead_count++] = (cs_prepared_lead){
                .chosen = &chosen[i], .member = members - 1, .ring = ring, .lead.tick = tick};
    }
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->sites[d].sigmasq, members));
    return cs_probe_load_templates(self->probe, self->templates, members, &self->table);
}

static cs_status load_site(cs_follower *self, int detector) {
    const cs_chunk *chunk = self->data[detector].chunk;
    const cs_spectrum_shape spectrum = cs_search_spectrum(self->job.settings);
    const int32_t seconds = self->windows.settings->segment_length;
    const int64_t bins = spectrum.nyquist_bin + 1;
    struct cs_followed_site *site = &self->sites[detector];
    int32_t index = 0;
    while (index < chunk->segment_count &&
           chunk->segments[index].first_sample != self->segment.first_sample)
        index++;
    if (index == chunk->segment_count)
        return cs_fail(CS_FAILED, "a segment with triggers is missing from its chunk");
    CS_TRY(cs_probe_load_segment(self->probe, detector, chunk, index, site->sigmasq));
    CS_TRY(cs_windows_load(&self->windows, detector, chunk->spectra + index * bins));
    const double usual = self->brief->usual_sensitivity;
    const double own = cs_sensitivity_of(chunk->inverse_psds + chunk->segments[index].psd * bins,
                                         bins, cs_divide_up(seconds, 8), spectrum.delta_f);
    site->sensitivity = usual > 0 && own > 0 ? own / usual : 1.0 / self->job.observing->count;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, site->gains, seconds));
    for (int32_t second = 0; second < seconds; second++)
        site->gains[second] =
            1 / sqrtf(cs_drift_at(&self->data[detector].drift, self->first_second + second));
    return CS_UPLOAD_ARRAY(&self->pool, site->device_gains, site->gains, seconds);
}

/* A whole number of samples that is about so many ticks. */
static int32_t peak_step_samples(const cs_follower *self, const cs_prepared_lead *prepared) {
    const double ticks = 1 + cs_total_mass(&self->templates[prepared->member]) / mass_a_tick;
    const double samples =
        fmin(ticks, CS_MOST_PEAK_STEP) * self->job.settings->sample_rate / CS_TICK_RATE;
    return (int32_t)fmax(samples, 1);
}

static void take_peak(const cs_follower *self, const cs_point *points, cs_prepared_lead *prepared) {
    const cs_trigger *trigger = &prepared->chosen->trigger;
    const double ticks_a_sample = (double)CS_TICK_RATE / self->job.settings->sample_rate;
    const double step = peak_step_samples(self, prepared) * ticks_a_sample;
    cs_lead *lead = &prepared->lead;
    lead->peak_step = (int32_t)CS_MAX(CS_MIN(lrint(step), CS_MOST_PEAK_STEP), 1);
    lead->power = trigger->snr * trigger->snr / trigger->psd_variation;
    for (int i = 0; i < CS_PEAK_VALUES; i++) {
        const float size = fminf(points[i].snr, trigger->snr) / sqrtf(trigger->psd_variation);
        lead->peak[i] = cs_make_complex(size * cosf(points[i].phase), size * sinf(points[i].phase));
    }
    const float temper = fminf(CS_TEMPERED_POWER / lead->power, 1);
    double sum = 0;
    for (int i = 0; i < CS_PEAK_VALUES; i++)
        sum += expf(temper * (cs_power(lead->peak[i]) - lead->power) / 2);
    prepared->alone = (float)log(sum * step * 1000 / CS_TICK_RATE) + cs_distance_prior(lead->power);
}

static cs_status measure_peaks(cs_follower *self, int detector) {
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->points, self->lead_count * CS_PEAK_VALUES));
    cs_prepared_lead *end = self->leads + self->lead_count;
    cs_point *next = self->points;
    for (const cs_prepared_lead *at = self->leads; at < end; at++) {
        const int64_t centre =
            at->chosen->trigger.sample - self->segment.first_sample - self->segment.analyse_begin;
        for (int i = -CS_PEAK_SIDE; at->chosen->detector == detector && i <= CS_PEAK_SIDE; i++)
            *next++ = (cs_point){.member = at->member,
                                 .position = (int32_t)centre + i * peak_step_samples(self, at)};
    }
    CS_TRY(cs_probe_evaluate(self->probe, detector, false, self->points, next - self->points));
    next = self->points;
    for (cs_prepared_lead *at = self->leads; at < end; at++)
        if (at->chosen->detector == detector) {
            take_peak(self, next, at);
            next += CS_PEAK_VALUES;
        }
    return CS_OK;
}

static void complete(const cs_follower *self, cs_prepared_lead *prepared) {
    const cs_observed_ring *ring = &self->rings.items[prepared->ring];
    const cs_chosen_trigger *chosen = prepared->chosen;
    cs_lead *lead = &prepared->lead;
    lead->ring = ring->ring;
    if (self->job.real_time_only)
        lead->ring.slides = 0;
    lead->detector = cs_place_in_set(ring->set, chosen->detector);
    prepared->window = cs_window_for(self->windows.settings, ring->ring,
                                     cs_bank_length(self->job.bank, chosen->trigger.templ));
    lead->series_start = prepared->window.start * CS_TICK_RATE;
    const float own = self->sites[chosen->detector].sigmasq[prepared->member];
    double sensitivity = 0;
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        if (cs_set_has(ring->set, d)) {
            lead->sigmas[cs_place_in_set(ring->set, d)] =
                sqrtf(self->sites[d].sigmasq[prepared->member] / own);
            sensitivity += self->sites[d].sensitivity;
        }
    lead->base = prepared->alone + lead->power / 2 + chosen->correction + chosen->log_prior +
                 1.5f * (float)log(sensitivity);
}

static int by_ring_and_window(const void *left, const void *right) {
    const cs_prepared_lead *a = left, *b = right;
    if (a->ring != b->ring)
        return a->ring - b->ring;
    if (a->window.length != b->window.length)
        return a->window.length - b->window.length;
    return (a->chosen > b->chosen) - (a->chosen < b->chosen);
}

cs_status cs_follower_prepare(cs_follower *self) {
    CS_TRY(cs_rings_of_segment(self->job.observing, &self->segment, &self->rings));
    CS_TRY(list_leads(self));
    for (int d = 0; d < self->job.observing->count; d++)
        if (self->data[d].chunk) {
            CS_TRY(load_site(self, d));
            CS_TRY(measure_peaks(self, d));
        }
    for (int64_t i = 0; i < self->lead_count; i++)
        complete(self, &self->leads[i]);
    qsort(self->leads, self->lead_count, sizeof *self->leads, by_ring_and_window);
    return CS_OK;
}
