#include "lib/placement/chart.h"

#include "lib/waveform/model.h"

enum { AXES = CS_AXIS_COUNT, NODES = CS_SKETCH_NODES, MOVE_STEPS = 4 };

static const double STEP = 1e-4;

/* Radians for a move across the whole space. It holds back moves along directions that hardly
 * change the phase, which are long and curved. */
static const double STIFFNESS = 0.5;

static double dot(const double *a, const double *b) {
    double sum = 0;
    for (int n = 0; n < NODES; n++)
        sum += a[n] * b[n];
    return sum;
}

static void to_coordinates(const cs_chart *chart, const double *turns, double *coordinates) {
    const cs_ruler *ruler = &chart->ruler;
    double level = 0, tilt = 0;
    for (int n = 0; n < NODES; n++) {
        level += turns[n] * ruler->weights[n];
        tilt += turns[n] * ruler->levers[n];
    }
    for (int n = 0; n < NODES; n++)
        coordinates[n] =
            CS_TURN * sqrtf(ruler->weights[n]) *
            (turns[n] - level * ruler->per_weight -
             tilt * ruler->per_inertia * (chart->grid->cells.axis.nodes[n] - ruler->mean_hertz));
}

/* The turns at the nodes, less the origin's. */
static cs_status locate(const cs_chart *chart, const cs_space_point *point, cs_template *templ,
                        double *turns) {
    const cs_cell_grid *grid = chart->grid;
    cs_wave_value values[NODES];
    CS_TRY(cs_family_member(chart->family, point, templ));
    CS_TRY(templ->model->evaluate(templ, grid->noise->spectrum, grid->at_nodes, NODES, values));
    for (int n = 0; n < NODES; n++)
        turns[n] = values[n].turns - chart->turns[n];
    return CS_OK;
}

static bool has_extent(const cs_bank_ranges *ranges, int axis) {
    if (axis == CS_AXIS_ECCENTRICITY)
        return ranges->max_eccentricity > 0;
    return axis < CS_AXIS_HEAVY_SPIN || ranges->max_ns_spin_mag + ranges->max_bh_spin_mag > 0;
}

cs_status cs_chart_make(const cs_family *family, const cs_cell_grid *grid, cs_space_point origin,
                        const cs_match_sketch *sketch, cs_chart *chart) {
    *chart = (cs_chart){.family = family, .grid = grid, .origin = origin};
    cs_ruler_make(sketch, grid->cells.axis.nodes, &chart->ruler);
    cs_template here, there;
    CS_TRY(locate(chart, &origin, &here, chart->turns));
    for (int axis = 0; axis < AXES; axis++) {
        if (!has_extent(&family->space.ranges, axis))
            continue;
        const double step = origin.along[axis] < 0.5 ? STEP : -STEP;
        double turns[NODES];
        cs_space_point point = origin;
        point.along[axis] += step;
        CS_TRY(locate(chart, &point, &there, turns));
        /* The model, or the kind of a body, can change within the step. */
        if (here.model != there.model ||
            fabs(here.spin1z + here.spin2z - there.spin1z - there.spin2z) > 3 * STEP)
            continue;
        for (int n = 0; n < NODES; n++)
            turns[n] /= step;
        to_coordinates(chart, turns, chart->slopes[axis]);
    }
    return CS_OK;
}

/* Cholesky's lower factor of the metric with these terms added to its diagonal. */
static void factorise(const cs_chart *chart, const double added[AXES], double lower[AXES][AXES]) {
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j <= i; j++) {
            double sum = dot(chart->slopes[i], chart->slopes[j]);
            for (int k = 0; k < j; k++)
                sum -= lower[i][k] * lower[j][k];
            lower[i][j] = i == j ? sqrt(CS_MAX(sum, 0) + added[i]) : sum / lower[j][j];
        }
}

static void solve(double lower[AXES][AXES], double x[AXES]) {
    for (int i = 0; i < AXES; i++) {
        for (int k = 0; k < i; k++)
            x[i] -= lower[i][k] * x[k];
        x[i] /= lower[i][i];
    }
    for (int i = AXES - 1; i >= 0; i--) {
        for (int k = i + 1; k < AXES; k++)
            x[i] -= lower[k][i] * x[k];
        x[i] /= lower[i][i];
    }
}

double cs_chart_volume(const cs_chart *chart, double side) {
    double added[AXES], lower[AXES][AXES], volume = 1;
    for (int axis = 0; axis < AXES; axis++)
        added[axis] = side * side;
    factorise(chart, added, lower);
    for (int axis = 0; axis < AXES; axis++)
        volume *= lower[axis][axis] / side;
    return volume;
}

/* One damped Gauss-Newton step. An axis that it would leave is pinned to its end. */
static void step_towards(const cs_chart *chart, cs_extent slab, const double *missing,
                         cs_space_point *point) {
    static const double PINNED = 1e20;
    double added[AXES], anchors[AXES], lower[AXES][AXES], step[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        added[axis] = STIFFNESS * STIFFNESS;
        anchors[axis] = chart->origin.along[axis];
    }
    cs_space_point next = *point;
    for (bool pins = true; pins;) {
        for (int axis = 0; axis < AXES; axis++)
            step[axis] = dot(chart->slopes[axis], missing) +
                         added[axis] * (anchors[axis] - point->along[axis]);
        factorise(chart, added, lower);
        solve(lower, step);
        pins = false;
        for (int axis = 0; axis < AXES; axis++) {
            const cs_extent range = axis == CS_AXIS_CHIRP_MASS ? slab : (cs_extent){0, 1};
            const double wanted = point->along[axis] + step[axis];
            next.along[axis] = fmin(fmax(wanted, range.least), range.most);
            if (next.along[axis] != wanted && added[axis] != PINNED) {
                added[axis] = PINNED;
                anchors[axis] = next.along[axis];
                pins = true;
            }
        }
    }
    *point = next;
}

cs_status cs_chart_move(const cs_chart *chart, cs_extent slab, const double turns[CS_SKETCH_NODES],
                        cs_space_point *point) {
    double missing[NODES], moved[NODES];
    to_coordinates(chart, turns, missing);
    const double whole = dot(missing, missing);
    double least = whole;
    cs_space_point trial = *point = chart->origin;
    for (int step = 0; step < MOVE_STEPS; step++) {
        cs_template templ;
        step_towards(chart, slab, missing, &trial);
        CS_TRY(locate(chart, &trial, &templ, moved));
        for (int n = 0; n < NODES; n++)
            moved[n] = turns[n] - moved[n];
        to_coordinates(chart, moved, missing);
        const double left = dot(missing, missing), gain = least - left;
        if (gain > 0) {
            least = left;
            *point = trial;
        }
        if (left < 0.1 * whole || fabs(gain) < 0.05 * whole)
            break;
    }
    return CS_OK;
}
