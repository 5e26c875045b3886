#include "lib/rank/campaign_result.h"

#include "lib/waveform/binary.h"

cs_status cs_campaign_conclude(cs_injections injected, double scale_factor, cs_candidates *result) {
    cs_pool pool = {0};
    cs_injection_outcome *outcomes = NULL;
    int64_t count = 0;
    CS_TRY(CS_HOST_ARRAY(&pool, outcomes, injected.count));
    for (int64_t i = 0; i < injected.count; i++) {
        const cs_injection *in = &injected.items[i];
        cs_found_injection *found = &result->injections[i];
        found->mass1 = found->mass2 = found->distance = NAN;
        if (cs_injection_is_glitch(in))
            continue;
        found->mass1 = in->binary.source.mass1;
        found->mass2 = in->binary.source.mass2;
        found->distance = in->distance * scale_factor;
        if (found->analysed && in->distance > 0)
            outcomes[count++] = (cs_injection_outcome){cs_chirp_mass(&in->binary.source),
                                                       found->distance, in->snr, found->ifar_years};
    }
    const cs_status status = cs_sensitivity_measure(
        outcomes, count, cs_intervals_seconds(result->live), &result->sensitivity);
    cs_pool_release(&pool);
    return status;
}

const cs_sensitivity_point *cs_campaign_headline(const cs_candidates *result) {
    const cs_sensitivity *curve = &result->sensitivity;
    int within_a_month = 0;
    while (within_a_month < curve->count && curve->points[within_a_month].ifar_years < 0.1)
        within_a_month++;
    return within_a_month ? &curve->points[within_a_month - 1] : NULL;
}
