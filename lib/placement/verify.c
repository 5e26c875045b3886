#include "lib/placement/verify.h"

#include "lib/parallel.h"
#include "lib/placement/family.h"
#include "lib/waveform/model.h"

typedef struct {
    const cs_verify_request *request;
    cs_device *device;
    cs_pool scratch;
    cs_match_noise noise;
    cs_family family;
    cs_bank bank, given_signals;
    cs_template *signals;
} verifier;

static cs_status draw_signal(void *context, int64_t index) {
    verifier *self = context;
    /* Streams that no slab of a placement has. */
    cs_random random =
        cs_random_stream((uint64_t)self->request->options->bank.placement.seed, ~(uint64_t)index);
    const cs_space_point point = cs_space_draw((cs_extent){0, 1}, &random);
    return cs_family_template(&self->family, &point, &self->signals[index]);
}

static cs_status read_table(verifier *self, cs_bank_source source, cs_texts approximants,
                            bool own_starts, cs_bank *bank, cs_template **templates) {
    const cs_placement_options *given = &self->request->options->bank.placement;
    const cs_bank_options options = {.approximants = approximants,
                                     .order = -1,
                                     .low_frequency_cutoff = given->low_frequency_cutoff,
                                     .enable_bank_start_frequency = own_starts,
                                     .max_template_length =
                                         own_starts ? 0 : given->max_template_length,
                                     .spectrum = self->noise.spectrum,
                                     .segment_start_pad = INFINITY};
    CS_TRY(cs_bank_read(&options, source, self->device->threads, bank));
    CS_TRY(CS_HOST_ARRAY(&self->scratch, *templates, bank->count));
    for (int32_t row = 0; row < bank->count; row++)
        (*templates)[row] = cs_bank_template(bank, row);
    return CS_OK;
}

static cs_status choose_signals(verifier *self, cs_waveforms *signals) {
    const cs_verify_request *request = self->request;
    cs_placement_options options = request->options->bank.placement;
    if (request->options->signal_approximants.count > 0)
        options.approximants = request->options->signal_approximants;
    *signals = request->signals;
    if (signals->items)
        return CS_OK;
    if (request->signal_table.read) {
        cs_bank *table = &self->given_signals;
        CS_TRY(read_table(self, request->signal_table, cs_placement_approximants(&options), false,
                          table, &self->signals));
        for (int32_t i = 0; i < table->count; i++)
            cs_template_end_as_signal(&self->signals[i]);
        *signals = (cs_waveforms){self->signals, table->count};
        return CS_OK;
    }
    CS_TRY(cs_family_make(&options, &self->noise, &self->family));
    CS_TRY(CS_HOST_ARRAY(&self->scratch, self->signals, request->options->signal_count));
    *signals = (cs_waveforms){self->signals, request->options->signal_count};
    return cs_for_each(signals->count, self->device->threads, draw_signal, self);
}

static cs_status verify(verifier *self, cs_pool *pool, cs_coverage *coverage) {
    const cs_placement_options *options = &self->request->options->bank.placement;
    CS_TRY(cs_device_open(&self->request->device, &self->device));
    CS_TRY(cs_match_noise_make(&self->scratch, self->request->noise, cs_placement_band(options),
                               &self->noise));

    cs_waveforms signals;
    cs_template *templates = NULL;
    cs_fit *fits;
    CS_TRY(choose_signals(self, &signals));
    CS_TRY(read_table(self, self->request->bank, options->approximants,
                      self->request->options->enable_bank_start_frequency, &self->bank,
                      &templates));
    CS_TRY(CS_HOST_ARRAY(&self->scratch, fits, signals.count));
    CS_TRY(cs_fitting_factors(self->device, &self->noise,
                              (cs_waveforms){templates, self->bank.count}, signals, fits));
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
            .template_hash = fits[i].templ < 0 ? 0 : templates[fits[i].templ].hash};
    }
    return CS_OK;
}

cs_status cs_bank_verify(const cs_verify_request *request, cs_pool *pool, cs_coverage *coverage) {
    verifier self = {.request = request};
    const cs_status status = verify(&self, pool, coverage);
    cs_family_release(&self.family);
    cs_pool_release(&self.bank.pool);
    cs_pool_release(&self.given_signals.pool);
    cs_pool_release(&self.scratch);
    cs_device_close(self.device);
    return status;
}
