#include "lib/placement/census.h"

#include <string.h>

#include "lib/parallel.h"
#include "lib/placement/chart.h"

enum { POINTS = 16, COSTLY_POINTS = 3 };

/* The spacing of templates, over the distance at the minimal match; fitted to placed banks. */
static const double SPACING = 1.05;

typedef struct {
    const cs_family *family;
    double spacing; /* radians */
    cs_census *census;
} counting;

/* Adds the sizes that the bank and its section would have, if they were everywhere as they are at
 * this point. */
static cs_status add_sizes(const counting *job, const cs_cell_grid *grid, cs_space_point point,
                           double *size, double *section) {
    cs_template templ;
    cs_match_sketch sketch;
    cs_chart chart;
    CS_TRY(cs_family_member(job->family, &point, &templ));
    CS_TRY(cs_match_sketch_make(grid, &templ, &sketch));
    CS_TRY(cs_chart_make(job->family, grid, point, &sketch, &chart));
    *size += cs_chart_volume(&chart, job->spacing);
    memset(chart.slopes[CS_AXIS_CHIRP_MASS], 0, sizeof *chart.slopes);
    *section += cs_chart_volume(&chart, job->spacing);
    return CS_OK;
}

static cs_status count_bin(void *context, int64_t bin) {
    const counting *job = context;
    const cs_extent slab = {(double)bin / CS_CENSUS_BINS, (double)(bin + 1) / CS_CENSUS_BINS};
    const int points = job->family->is_costly ? COSTLY_POINTS : POINTS;
    cs_cell_grid grid;
    CS_TRY(cs_cell_grid_of_slab(job->family, slab, &grid));
    cs_random random = cs_random_stream(0, (uint64_t)bin);
    double size = 0, section = 0;
    for (int i = 0; i < points; i++) {
        cs_space_point point = cs_space_draw(slab, &random);
        point.along[CS_AXIS_MASS_RATIO] = (i + point.along[CS_AXIS_MASS_RATIO]) / points;
        CS_TRY(add_sizes(job, &grid, point, &size, &section));
    }
    job->census->counts[bin] = size / (points * CS_CENSUS_BINS);
    job->census->sections[bin] = section / points;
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
