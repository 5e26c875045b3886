#include "lib/placement/census.h"

#include "lib/placement/chart.h"
#include "lib/placement/parallel.h"

enum { POINTS = 16, COSTLY_POINTS = 3 };

/* The spacing of templates, over the distance at the minimal match; fitted to placed banks. */
static const double SPACING = 1.05;

typedef struct {
    const cs_family *family;
    double spacing; /* radians */
    cs_census *census;
} counting;

/* The size that the bank would have if it were everywhere as it is at this point. */
static cs_status size_at(const counting *job, const cs_cell_grid *grid, cs_space_point point,
                         double *size) {
    cs_template templ;
    cs_match_sketch sketch;
    cs_chart chart;
    CS_TRY(cs_family_member(job->family, &point, &templ));
    CS_TRY(cs_match_sketch_make(grid, &templ, &sketch));
    CS_TRY(cs_chart_make(job->family, grid, point, &sketch, &chart));
    *size = cs_chart_volume(&chart, job->spacing);
    return CS_OK;
}

static cs_status count_bin(void *context, int64_t bin) {
    const counting *job = context;
    const cs_extent slab = {(double)bin / CS_CENSUS_BINS, (double)(bin + 1) / CS_CENSUS_BINS};
    const int points = job->family->is_costly ? COSTLY_POINTS : POINTS;
    cs_cell_grid grid;
    CS_TRY(cs_cell_grid_of_slab(job->family, slab, &grid));
    cs_random random = cs_random_stream(0, (uint64_t)bin);
    double sum = 0;
    for (int i = 0; i < points; i++) {
        cs_space_point point = cs_space_draw(slab, &random);
        point.along[CS_AXIS_MASS_RATIO] = (i + point.along[CS_AXIS_MASS_RATIO]) / points;
        double size = 0;
        CS_TRY(size_at(job, &grid, point, &size));
        sum += size;
    }
    job->census->counts[bin] = sum / (points * CS_CENSUS_BINS);
    return CS_OK;
}

cs_status cs_census_take(const cs_family *family, double min_match, int threads,
                         cs_census *census) {
    counting job = {family, SPACING * sqrt(2 * (1 - min_match)), census};
    CS_TRY(cs_for_each(CS_CENSUS_BINS, threads, count_bin, &job));
    census->total = 0;
    for (int bin = 0; bin < CS_CENSUS_BINS; bin++)
        census->total += census->counts[bin];
    return CS_OK;
}

double cs_census_quantile(const cs_census *census, double share) {
    double left = share * census->total;
    for (int bin = 0; bin < CS_CENSUS_BINS && share < 1; bin++) {
        if (left < census->counts[bin])
            return (bin + left / census->counts[bin]) / CS_CENSUS_BINS;
        left -= census->counts[bin];
    }
    return 1;
}
