#include "lib/placement/verify.h"

#include "lib/placement/family.h"
#include "lib/placement/parallel.h"

typedef struct {
    const cs_verify_request *request;
    cs_device *device;
    cs_pool scratch;
    cs_match_noise noise;
    cs_family family;
    cs_bank bank;
    cs_template *signals;
} verifier;

static cs_status draw_signal(void *context, int64_t index) {
    verifier *self = context;
    /* Streams that no slab of a placement has. */
    cs_random random = cs_random_stream((uint64_t)self->request->options->seed, ~(uint64_t)index);
    const cs_space_point point = cs_space_draw((cs_extent){0, 1}, &random);
    return cs_family_template(&self->family, &point, &self->signals[index]);
}

static cs_status choose_signals(verifier *self, cs_waveforms *signals) {
    const cs_verify_request *request = self->request;
    *signals = request->signals;
    if (signals->items)
        return CS_OK;
    cs_placement_options options = *request->options;
    if (request->signal_approximants.count > 0)
        options.approximants = request->signal_approximants;
    CS_TRY(cs_family_make(&options, &self->noise, &self->family));
    CS_TRY(CS_HOST_ARRAY(&self->scratch, self->signals, signals->count));
    signals->items = self->signals;
    return cs_for_each(signals->count, self->device->threads, draw_signal, self);
}

static cs_status read_bank(verifier *self) {
    const cs_verify_request *request = self->request;
    const cs_placement_options *given = request->options;
    const bool own_starts = request->enable_bank_start_frequency;
    const cs_bank_options options = {.approximants = given->approximants,
                                     .order = -1,
                                     .low_frequency_cutoff = given->low_frequency_cutoff,
                                     .enable_bank_start_frequency = own_starts,
                                     .max_template_length =
                                         own_starts ? 0 : given->max_template_length,
                                     .spectrum = self->noise.spectrum,
                                     .segment_start_pad = INFINITY};
    return cs_bank_read(&options, request->bank, self->device->threads, &self->bank);
}

static cs_status verify(verifier *self, cs_pool *pool, cs_coverage *coverage) {
    const cs_placement_options *options = self->request->options;
    CS_TRY(cs_device_open(&self->request->device, &self->device));
    CS_TRY(cs_match_noise_make(
        &self->scratch, self->request->noise,
        (cs_extent){options->low_frequency_cutoff, options->high_frequency_cutoff}, &self->noise));
    CS_TRY(read_bank(self));
    cs_waveforms signals;
    cs_fit *fits;
    CS_TRY(choose_signals(self, &signals));
    CS_TRY(CS_HOST_ARRAY(&self->scratch, fits, signals.count));
    CS_TRY(cs_fitting_factors(self->device, &self->noise,
                              (cs_waveforms){self->bank.templates, self->bank.count}, signals,
                              fits));
    *coverage = (cs_coverage){NULL, signals.count, self->bank.count, options->min_match};
    CS_TRY(CS_HOST_ARRAY(pool, coverage->signals, signals.count));
    for (int32_t i = 0; i < signals.count; i++) {
        const cs_template *signal = &signals.items[i];
        coverage->signals[i] = (cs_fitted_signal){
            .mass1 = signal->mass1,
            .mass2 = signal->mass2,
            .spin1z = signal->spin1z,
            .spin2z = signal->spin2z,
            .eccentricity = signal->eccentricity,
            .chirp_mass = cs_chirp_mass_of(signal->mass1, signal->mass2),
            .fitting_factor = fits[i].match,
            .template_id = fits[i].templ,
            .template_hash = fits[i].templ < 0 ? 0 : self->bank.templates[fits[i].templ].hash};
    }
    return CS_OK;
}

cs_status cs_bank_verify(const cs_verify_request *request, cs_pool *pool, cs_coverage *coverage) {
    verifier self = {.request = request};
    const cs_status status = verify(&self, pool, coverage);
    cs_family_release(&self.family);
    cs_pool_release(&self.bank.pool);
    cs_pool_release(&self.scratch);
    cs_device_close(self.device);
    return status;
}
