#include "lib/rank/sensitivity.h"

#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"

static const double days_a_year = 365.25;
static const double ifar_days[CS_SENSITIVITY_POINTS] = {
    1 / 24.0, 3 / 24.0, 8 / 24.0, 1,       3,       10,       30,       100,
    365.25,   1095.75,  3652.5,   10957.5, 36525.0, 109575.0, 365250.0, 3652500.0};

/* The distance is reach x scale, of which only the reach was drawn. */
typedef struct {
    double reach, scale, ifar_years;
} placed;

static int by_reach(const void *left, const void *right) {
    const double a = ((const placed *)left)->reach, b = ((const placed *)right)->reach;
    return (a > b) - (a < b);
}

/* Chirp distances make the distance grow as the chirp mass to the power 5/6. */
static double mass_exponent(const cs_injection_outcome *outcomes, int64_t count) {
    double mean = 0, covariance = 0, variance = 0;
    for (int64_t i = 0; i < count; i++)
        mean += log(outcomes[i].chirp_mass) / (double)count;
    for (int64_t i = 0; i < count; i++) {
        const double deviation = log(outcomes[i].chirp_mass) - mean;
        covariance += deviation * log(outcomes[i].distance);
        variance += deviation * deviation;
    }
    return variance > 1e-12 && covariance > 5.0 / 12 * variance ? 5.0 / 6 : 0;
}

static void place(const cs_injection_outcome *outcomes, int64_t count, placed *all) {
    bool by_snr = true;
    for (int64_t i = 0; i < count; i++)
        by_snr &= outcomes[i].snr > 0;
    const double exponent = mass_exponent(outcomes, count);
    for (int64_t i = 0; i < count; i++) {
        const cs_injection_outcome *in = &outcomes[i];
        const double reach = by_snr ? 1 / in->snr : in->distance / pow(in->chirp_mass, exponent);
        all[i] = (placed){reach, in->distance / reach, in->ifar_years};
    }
    qsort(all, count, sizeof *all, by_reach);
}

/* Injections that are equally far share a shell, and the last shell takes any remainder. */
static int64_t shell_end(const placed *all, int64_t count, int64_t first) {
    const int64_t size = (int64_t)ceil(sqrt((double)count));
    int64_t end = first + 2 * size > count ? count : first + size;
    while (end < count && all[end].reach < all[end - 1].reach * (1 + 1e-9))
        end++;
    return end;
}

static cs_sensitivity_point measure(const placed *all, int64_t count, double ifar_years,
                                    double years) {
    cs_sensitivity_point point = {.ifar_years = ifar_years};
    double volume = 0, variance = 0, inner = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        end = shell_end(all, count, first);
        const double outer = (all[end - 1].reach + all[CS_MIN(end, count - 1)].reach) / 2;
        const double shell = 4 * CS_PI / 3 * (pow(outer, 3) - pow(inner, 3));
        const double size = (double)(end - first);
        double found = 0, sum = 0, squares = 0;
        for (const placed *in = all + first; in < all + end; in++)
            if (in->ifar_years >= ifar_years) {
                found++;
                sum += shell * pow(in->scale, 3);
                squares += pow(shell * pow(in->scale, 3), 2);
            }
        volume += sum / size;
        variance += fmax(0, squares - sum * sum / size) / (size * fmax(size - 1, 1));
        point.found += (int64_t)found;
        point.is_bound = found > 0.1 * size;
        inner = outer;
    }
    /* The shells' edges are drawn too; that counts most where nearly all are found. */
    variance += point.found ? pow(volume / (double)point.found, 2) : 0;
    point.distance = cbrt(volume / (4 * CS_PI / 3));
    point.distance_error = volume > 0 ? point.distance * sqrt(variance) / (3 * volume) : 0;
    point.volume_time = volume / 1e9 * years;
    point.volume_time_error = sqrt(variance) / 1e9 * years;
    return point;
}

cs_status cs_sensitivity_measure(const cs_injection_outcome *outcomes, int64_t count,
                                 double analysed_seconds, cs_sensitivity *curve) {
    *curve = (cs_sensitivity){0};
    if (count < CS_SENSITIVITY_LEAST_INJECTIONS)
        return CS_OK;
    cs_pool pool = {0};
    placed *all = NULL;
    CS_TRY(CS_HOST_ARRAY(&pool, all, count));
    place(outcomes, count, all);
    const bool is_spread = all[count - 1].reach > 1.01 * all[0].reach;
    for (int i = 0; i < CS_SENSITIVITY_POINTS && is_spread; i++) {
        const cs_sensitivity_point point = measure(all, count, ifar_days[i] / days_a_year,
                                                   analysed_seconds / (86400 * days_a_year));
        if (point.found > 0)
            curve->points[curve->count++] = point;
    }
    cs_pool_release(&pool);
    return CS_OK;
}
