#include <math.h>

#include "lib/bank/plan.h"

cs_status cs_plan_measure(const cs_search_settings *settings, const cs_template *templates,
                          int64_t count, int threads, cs_delay_curve *curves) {
    if (settings->mode == CS_MODE_DIRECT)
        return CS_OK;
    const cs_spectrum_shape spectrum = cs_search_spectrum(settings);
    const double low = settings->low_frequency_cutoff, high = settings->sample_rate / 2.0;
    double frequencies[CS_DELAY_PROBES];
    /* Closer together at the low end, where delays change fastest. */
    for (int i = 0; i < CS_DELAY_PROBES; i++)
        frequencies[i] = low * pow(high / low, pow(i / (CS_DELAY_PROBES - 1.0), 1.5));

    int64_t failed = count;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 256) reduction(min : failed)
    for (int64_t i = 0; i < count; i++)
        if (cs_waveform_delays(&templates[i], spectrum, frequencies, CS_DELAY_PROBES,
                               curves[i].at) != CS_OK)
            failed = CS_MIN(failed, i);
    /* Such a template's corners would ring through a short filter, so it joins no group. */
    for (int64_t i = 0; i < count; i++)
        if (templates[i].resolution > CS_MAX_RESOLUTION)
            curves[i].at[0] = NAN;
    /* Again on this thread, for the message. */
    return failed == count ? CS_OK
                           : cs_waveform_delays(&templates[failed], spectrum, frequencies,
                                                CS_DELAY_PROBES, curves[failed].at);
}
