#include "lib/bank/delays.h"

#include <math.h>

#include "lib/bank/geometry.h"
#include "lib/parallel.h"

enum { STARTS_IN_OCTAVE = 32, MOST_CURVES_KEPT = 1 << 21 };

/* Delays say how alike two templates are only if both are taken at one frequency. So the probes
 * below a template's start are taken a little under it, where its neighbours' are too. */
static cs_status measure(const cs_bank_delays *delays, int32_t row, cs_delay_curve *curve) {
    const cs_search_settings *settings = delays->settings;
    const double cutoff = settings->low_frequency_cutoff;
    cs_template templ = cs_bank_template(delays->bank, row);
    if (templ.model->recipe && templ.f_lower > cutoff && !settings->first_version_groups)
        templ.f_lower = cutoff * exp2(floor(STARTS_IN_OCTAVE * log2(templ.f_lower / cutoff)) /
                                      STARTS_IN_OCTAVE);
    return cs_waveform_delays(&templ, cs_search_spectrum(settings), delays->frequencies,
                              CS_DELAY_PROBES, curve->at);
}

static float duration_of(const cs_delay_curve *curve) {
    float sum = 0;
    for (int i = 0; i < CS_DELAY_PROBES; i++)
        sum += curve->at[i];
    return isfinite(sum) ? curve->at[0] - curve->at[CS_DELAY_PROBES - 1] : NAN;
}

typedef struct {
    const cs_bank_delays *delays;
    int64_t first;
} row_range;

static cs_status measure_row(void *context, int64_t index) {
    const row_range *range = context;
    const cs_bank_delays *delays = range->delays;
    const int32_t row = (int32_t)(range->first + index);
    delays->durations[row] = NAN;
    /* A rough template's corners would ring through a short filter. */
    if (!cs_can_group(delays->settings) ||
        cs_bank_resolution(delays->bank, row) > CS_MAX_RESOLUTION)
        return CS_OK;
    cs_delay_curve curve;
    CS_TRY(measure(delays, row, &curve));
    delays->durations[row] = duration_of(&curve);
    if (delays->curves)
        delays->curves[row] = curve;
    return CS_OK;
}

cs_status cs_delays_measure(const cs_search_settings *settings, const cs_bank *bank,
                            cs_bank_share share, cs_bank_delays *delays) {
    *delays = (cs_bank_delays){.settings = settings, .bank = bank, .threads = share.threads};
    const double lowest = settings->low_frequency_cutoff, nyquist = settings->sample_rate / 2.0;
    /* Closer together at the low end, where delays change fastest. */
    for (int i = 0; i < CS_DELAY_PROBES; i++)
        delays->frequencies[i] =
            lowest * pow(nyquist / lowest, pow(i / (CS_DELAY_PROBES - 1.0), 1.5));
    const int64_t size = cs_divide_up(bank->count, share.count);
    CS_TRY(CS_HOST_ARRAY(&delays->pool, delays->durations, size * share.count));
    if (bank->count <= MOST_CURVES_KEPT)
        CS_TRY(CS_HOST_ARRAY(&delays->pool, delays->curves, size * share.count));
    row_range range = {delays, CS_MIN(size * share.rank, bank->count)};
    return cs_for_each(CS_MIN(size, bank->count - range.first), share.threads, measure_row, &range);
}

typedef struct {
    const cs_bank_delays *delays;
    const int32_t *rows;
    cs_delay_curve *curves;
} row_list;

static cs_status measure_listed(void *context, int64_t index) {
    const row_list *list = context;
    return measure(list->delays, list->rows[index], &list->curves[index]);
}

cs_status cs_delays_of_rows(const cs_bank_delays *delays, const int32_t *rows, int32_t count,
                            cs_delay_curve *curves) {
    if (!delays->curves)
        return cs_for_each(count, delays->threads, measure_listed,
                           &(row_list){delays, rows, curves});
    for (int32_t i = 0; i < count; i++)
        curves[i] = delays->curves[rows[i]];
    return CS_OK;
}
