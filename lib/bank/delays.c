#include <math.h>

#include "lib/bank/plan.h"
#include "lib/waveform/model.h"

enum { STARTS_IN_OCTAVE = 32 };

/* Delays say how alike two templates are only if both are taken at one frequency. So the probes
 * below a template's start are taken a little under it, where its neighbours' are too. */
static cs_status measure(const cs_search_settings *settings, cs_template templ,
                         const double *frequencies, cs_delay_curve *curve) {
    const double cutoff = settings->low_frequency_cutoff;
    cs_template lowered = templ;
    if (templ.model->recipe && templ.f_lower > cutoff && !settings->first_version_groups)
        lowered.f_lower = cutoff * exp2(floor(STARTS_IN_OCTAVE * log2(templ.f_lower / cutoff)) /
                                        STARTS_IN_OCTAVE);
    CS_TRY(cs_waveform_delays(&lowered, cs_search_spectrum(settings), frequencies, CS_DELAY_PROBES,
                              curve->at));
    /* Such a template's corners would ring through a short filter, so it joins no group. */
    if (templ.resolution > CS_MAX_RESOLUTION)
        curve->at[0] = NAN;
    return CS_OK;
}

cs_status cs_plan_measure(const cs_search_settings *settings, const cs_bank *bank, int64_t first,
                          int64_t count, int threads, cs_delay_curve *curves) {
    if (settings->mode == CS_MODE_DIRECT)
        return CS_OK;
    const double low = settings->low_frequency_cutoff, high = settings->sample_rate / 2.0;
    double frequencies[CS_DELAY_PROBES];
    /* Closer together at the low end, where delays change fastest. */
    for (int i = 0; i < CS_DELAY_PROBES; i++)
        frequencies[i] = low * pow(high / low, pow(i / (CS_DELAY_PROBES - 1.0), 1.5));

    int64_t failed = count;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 256) reduction(min : failed)
    for (int64_t i = 0; i < count; i++)
        if (measure(settings, cs_bank_template(bank, first + i), frequencies, &curves[i]) != CS_OK)
            failed = CS_MIN(failed, i);
    /* Again on this thread, for the message. */
    return failed == count ? CS_OK
                           : measure(settings, cs_bank_template(bank, first + failed), frequencies,
                                     &curves[failed]);
}
