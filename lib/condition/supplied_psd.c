#include "base/log.h"
#include "lib/condition/conditioner.h"
#include "lib/condition/empty_bands.h"
#include "lib/condition/segments.h"
#include "lib/units.h"

/* Below this, the norms of templates overflow a float. Real PSDs stay above 1e-9. */
static const double LEAST_SCALED_PSD = 1e-24;

cs_status cs_prepare_psd(cs_pool *pool, const cs_condition_settings *settings,
                         const cs_noise_curve *curve, float **psd) {
    const int64_t bins = cs_segment_bins(settings);
    const double delta_f = 1.0 / settings->segment_length, cutoff = cs_psd_cutoff(settings);
    double *values = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, values, bins));
    CS_TRY(CS_HOST_ARRAY(pool, *psd, bins));
    CS_TRY(cs_noise_curve_sample(curve, cutoff, delta_f, bins, values));

    /* A table may end early, or in zeros: what lies beyond has no weight. */
    const int64_t first = CS_MAX(cs_whole(cutoff / delta_f), 1);
    int64_t end = bins;
    while (end > first + 1 && values[end - 1] == 0)
        end--;
    for (int64_t k = first; k < end; k++) {
        const double scaled = values[k] * CS_DYNAMIC_RANGE * CS_DYNAMIC_RANGE;
        if (scaled == 0)
            return cs_fail(CS_BAD_INPUT,
                           "%s: the PSD is zero at %g Hz, inside the band that is searched; fill "
                           "it in, or raise --low-frequency-cutoff",
                           curve->name, k * delta_f);
        if (!(scaled >= LEAST_SCALED_PSD))
            return cs_fail(CS_BAD_INPUT,
                           "%s: a PSD of %g at %g Hz is too small for strain; if the file holds a "
                           "PSD, give it as --psd-file",
                           curve->name, values[k], k * delta_f);
        (*psd)[k] = (float)fmin(scaled, 1e30);
    }
    cs_warn_of_empty_bands(curve->name,
                           cs_close_empty_bands((cs_psd_band){*psd, first, end, delta_f, 0}));
    /* As in PyCBC, it is flat from where filtering starts to its own cutoff. */
    for (int64_t k = CS_MAX(cs_whole(settings->low_frequency_cutoff / delta_f), 1); k < first; k++)
        (*psd)[k] = (*psd)[first];
    double least = INFINITY;
    for (int64_t k = first; k < end; k++)
        least = fmin(least, values[k]);
    if (least > 1e-30)
        return cs_fail(CS_BAD_INPUT,
                       "%s: a PSD that is nowhere below %g is too large for strain; if the file "
                       "holds an ASD, give it as --asd-file",
                       curve->name, least);
    if (end < 0.99 * bins)
        cs_warn("%s ends at %g Hz; higher frequencies are not searched", curve->name,
                (end - 1) * delta_f);
    cs_pool_drop(pool, values);
    return CS_OK;
}
