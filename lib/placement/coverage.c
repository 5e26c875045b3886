#include "lib/placement/coverage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void summarise(double *factors, double min_match, cs_coverage_row *row) {
    qsort(factors, (size_t)row->count, sizeof *factors, ascending);
    row->worst = factors[0];
    row->median = (factors[(row->count - 1) / 2] + factors[row->count / 2]) / 2;
    for (int64_t i = 0; i < row->count; i++) {
        row->reaching += factors[i] >= min_match;
        row->nearly_reaching += factors[i] >= cs_near_match(min_match);
        row->volume += pow(factors[i], 3);
    }
    row->reaching /= (double)row->count;
    row->nearly_reaching /= (double)row->count;
    row->volume /= (double)row->count;
}

cs_status cs_coverage_table(const cs_coverage *coverage,
                            cs_coverage_row rows[CS_COVERAGE_BINS + 1]) {
    const cs_fitted_signal *signals = coverage->signals;
    double least = INFINITY, most = 0, *factors;
    for (int64_t i = 0; i < coverage->count; i++) {
        least = fmin(least, signals[i].chirp_mass);
        most = fmax(most, signals[i].chirp_mass);
    }
    cs_pool pool = {0};
    CS_TRY(CS_HOST_ARRAY(&pool, factors, coverage->count));
    for (int bin = 0; bin <= CS_COVERAGE_BINS; bin++) {
        const bool is_all = bin == CS_COVERAGE_BINS, is_last = bin >= CS_COVERAGE_BINS - 1;
        cs_coverage_row *row = &rows[bin];
        const double from =
            is_all ? least : least * pow(most / least, 1.0 * bin / CS_COVERAGE_BINS);
        const double to =
            is_last ? most : least * pow(most / least, (bin + 1.0) / CS_COVERAGE_BINS);
        *row = (cs_coverage_row){.label = "all"};
        if (!is_all)
            snprintf(row->label, sizeof row->label, "%.5g to %.5g", from, to);
        for (int64_t i = 0; i < coverage->count; i++)
            if (signals[i].chirp_mass >= from && (is_last || signals[i].chirp_mass < to))
                factors[row->count++] = signals[i].fitting_factor;
        if (row->count > 0)
            summarise(factors, coverage->min_match, row);
    }
    cs_pool_release(&pool);
    return CS_OK;
}
