#include "lib/condition/empty_bands.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/numeric.h"

/* Hz. A detector on the ground is near its best here, so its noise is nowhere far below the level
 * that it has here. At higher frequencies, GEO's falls by less than f^-4. */
static const double BEST_FROM = 100, BEST_TO = 300, LEAST_TOP = 60;

/* Relative to that level: an empty band reaches below EMPTY or SHALLOW, and ends at EDGE. */
static const double EMPTY = 1e-2, SHALLOW = 0.1, EDGE = 0.5, CLOSED = 1e10;

static int compare_floats(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static double median_between(cs_psd_band psd, double low, double high) {
    float picks[63];
    for (int i = 0; i < CS_COUNT_OF(picks); i++) {
        const double frequency = low + (high - low) * i / CS_COUNT_OF(picks);
        const float value = psd.values[(int64_t)(frequency / psd.delta_f)];
        picks[i] = isnan(value) ? 0 : value;
    }
    qsort(picks, CS_COUNT_OF(picks), sizeof *picks, compare_floats);
    return picks[CS_COUNT_OF(picks) / 2];
}

/* The lower octave stands in where a low-pass filter has emptied the best band itself. */
static double usual_level(cs_psd_band psd, double top) {
    const double shrink = fmin(top / BEST_TO, 1), from = shrink * BEST_FROM;
    const double best = median_between(psd, from, shrink * BEST_TO);
    const double below = shrink < 1 ? 0 : median_between(psd, from / 2, from);
    return best < 1e-4 * below ? below : best;
}

/* Templates are strongest at low frequencies, so there even a shallow dip of the strain matters. */
static bool is_empty(cs_psd_band psd, int64_t bin, double level) {
    if (!(psd.values[bin] < SHALLOW * level))
        return false;
    const double frequency = (double)bin * psd.delta_f;
    const double rise = psd.periodograms > 0 ? fmax(BEST_FROM / frequency, 1) : 1;
    return psd.values[bin] < EMPTY * level * pow(rise, 3) * pow(fmin(BEST_TO / frequency, 1), 4);
}

cs_empty_bands cs_close_empty_bands(cs_psd_band psd) {
    cs_empty_bands found = {0};
    const double top = (double)(psd.end - 1) * psd.delta_f;
    const double level = top >= LEAST_TOP ? usual_level(psd, top) : 0;
    /* With few periodograms, single bins fall that low by chance. */
    const int64_t least_run = psd.periodograms > 0 ? CS_MAX(32 / psd.periodograms, 2) : 1;
    for (int64_t bin = psd.first, run = 0; bin < psd.end && isnormal(level); bin++) {
        run = is_empty(psd, bin, level) ? run + 1 : 0;
        if (run < least_run)
            continue;
        int64_t first = bin, end = bin;
        while (first > 0 && psd.values[first - 1] < EDGE * level)
            first--;
        while (end < psd.end && psd.values[end] < EDGE * level)
            end++;
        for (int64_t k = first; k < end; k++)
            psd.values[k] = (float)fmin(CLOSED * level, 1e30);
        first = CS_MAX(first, psd.first);
        if (found.count++ == 0 || (double)(end - first) * psd.delta_f > found.high - found.low) {
            found.low = (double)first * psd.delta_f;
            found.high = fmin((double)end * psd.delta_f, top);
        }
        bin = end;
        run = 0;
    }
    return found;
}

void cs_warn_of_empty_bands(const char *subject, cs_empty_bands bands) {
    char others[48] = "";
    if (bands.count > 1)
        snprintf(others, sizeof others, " and in %d more band%s", bands.count - 1,
                 bands.count > 2 ? "s" : "");
    if (bands.count > 0)
        cs_warn("%s has next to no noise from %.4g to %.4g Hz%s, as after a filter; those "
                "frequencies are not searched",
                subject, bands.low, bands.high, others);
}
