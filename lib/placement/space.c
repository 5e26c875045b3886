#include "lib/placement/space.h"

#include "base/numeric.h"

static const double ROUNDING = 1e-12, UNLIMITED = 1e12;

double cs_chirp_mass_of(double mass1, double mass2) {
    const double product = mass1 * mass2;
    return pow(product * product * product / (mass1 + mass2), 0.2);
}

static double or_unlimited(double limit) {
    return limit > 0 ? limit : UNLIMITED;
}

/* heavy x a + light x b <= c */
typedef struct {
    double a, b, c;
} half_plane;

static bool is_inside(const half_plane *planes, int count, double heavy, double light) {
    for (const half_plane *p = planes; p < planes + count; p++)
        if (p->a * heavy + p->b * light > p->c + ROUNDING * (heavy + light))
            return false;
    return true;
}

/* The masses fill a polygon, and the chirp mass is monotonic along each of its sides. */
static cs_extent chirp_masses_in(const cs_bank_ranges *ranges, const cs_space_part *part) {
    const half_plane planes[] = {{-1, 0, -part->heavy.least},
                                 {1, 0, part->heavy.most},
                                 {0, -1, -part->light.least},
                                 {0, 1, part->light.most},
                                 {-1, -1, -ranges->min_total_mass},
                                 {1, 1, or_unlimited(ranges->max_total_mass)},
                                 {-1, 1, 0},
                                 {1 / or_unlimited(ranges->max_mass_ratio), -1, 0}};
    const int count = CS_COUNT_OF(planes);
    cs_extent extent = {INFINITY, 0};
    for (const half_plane *p = planes; p < planes + count; p++)
        for (const half_plane *q = planes; q < p; q++) {
            const double determinant = p->a * q->b - p->b * q->a;
            if (determinant == 0)
                continue;
            const double heavy = (p->c * q->b - p->b * q->c) / determinant;
            const double light = (p->a * q->c - p->c * q->a) / determinant;
            if (light > 0 && is_inside(planes, count, heavy, light)) {
                extent.least = fmin(extent.least, cs_chirp_mass_of(heavy, light));
                extent.most = fmax(extent.most, cs_chirp_mass_of(heavy, light));
            }
        }
    return extent;
}

static cs_status check_order(const char *name, double least, double most) {
    if (most > 0 && least > most)
        return cs_fail(CS_BAD_INPUT, "--min-%s %g is above --max-%s %g", name, least, name, most);
    return CS_OK;
}

static cs_status refuse_masses(const cs_bank_ranges *r) {
    const double least = r->min_mass1 + r->min_mass2, most = r->max_mass1 + r->max_mass2;
    if (r->min_total_mass > most || or_unlimited(r->max_total_mass) < least)
        return cs_fail(CS_BAD_INPUT,
                       "the ranges hold no binary: --%s-total-mass is %g, but the two masses add "
                       "up to between %g and %g",
                       r->min_total_mass > most ? "min" : "max",
                       r->min_total_mass > most ? r->min_total_mass : r->max_total_mass, least,
                       most);
    return cs_fail(CS_BAD_INPUT,
                   "the ranges hold no binary: all that their masses allow have a ratio above "
                   "--max-mass-ratio %g",
                   r->max_mass_ratio);
}

cs_status cs_space_make(const cs_bank_ranges *ranges, cs_space *space) {
    const cs_bank_ranges *r = ranges;
    CS_TRY(check_order("mass1", r->min_mass1, r->max_mass1));
    CS_TRY(check_order("mass2", r->min_mass2, r->max_mass2));
    CS_TRY(check_order("total-mass", r->min_total_mass, r->max_total_mass));
    CS_TRY(check_order("chirp-mass", r->min_chirp_mass, r->max_chirp_mass));
    *space = (cs_space){.ranges = *r, .chirp_mass = {INFINITY, 0}};
    const cs_extent masses[] = {{r->min_mass1, r->max_mass1}, {r->min_mass2, r->max_mass2}};
    cs_extent allowed = {INFINITY, 0};
    for (int heavy = 0; heavy < 2; heavy++) {
        cs_space_part part = {masses[heavy], masses[!heavy], .second_is_heavier = heavy};
        const cs_extent whole = chirp_masses_in(r, &part);
        allowed = (cs_extent){fmin(allowed.least, whole.least), fmax(allowed.most, whole.most)};
        part.chirp_mass = (cs_extent){fmax(whole.least, r->min_chirp_mass),
                                      fmin(whole.most, or_unlimited(r->max_chirp_mass))};
        if (part.chirp_mass.least > part.chirp_mass.most)
            continue;
        space->parts[space->part_count++] = part;
        space->chirp_mass.least = fmin(space->chirp_mass.least, part.chirp_mass.least);
        space->chirp_mass.most = fmax(space->chirp_mass.most, part.chirp_mass.most);
    }
    if (allowed.most == 0)
        return refuse_masses(r);
    if (space->part_count == 0)
        return cs_fail(CS_BAD_INPUT,
                       "the ranges hold no binary: their masses give chirp masses from %.6g to "
                       "%.6g, which --min-chirp-mass and --max-chirp-mass leave out",
                       allowed.least, allowed.most);
    return CS_OK;
}

/* Of the other body, if one has this mass: the one positive root of a cubic. */
static double companion_of(double mass, double chirp_mass) {
    const double share = chirp_mass / mass, k = share * share * share * share * share;
    const double scale = 2 * sqrt(k / 3), x = 3 / scale; /* q^3 = k (1 + q) */
    return mass * scale * (x < 1 ? cos(acos(x) / 3) : cosh(acosh(x) / 3));
}

static double ratio_at_total(double total, double chirp_mass) {
    const double eta = fmin(pow(chirp_mass / total, 5.0 / 3), 0.25), root = sqrt(1 - 4 * eta);
    return (1 + root) * (1 + root) / (4 * eta);
}

/* Of a binary with this chirp mass: the heavier's over the lighter's mass, which may be `mass`. */
static double ratio_at(double mass, double chirp_mass, bool is_heavier) {
    const double equal = chirp_mass * 1.148698354997035; /* 2^(1/5) */
    if (is_heavier ? mass <= equal : mass >= equal)
        return 1;
    const double other = companion_of(mass, chirp_mass);
    return is_heavier ? mass / other : other / mass;
}

static cs_extent log_ratios_in(const cs_bank_ranges *r, const cs_space_part *part, double chirp) {
    double least =
        fmax(ratio_at(part->heavy.least, chirp, true), ratio_at(part->light.most, chirp, false));
    double most =
        fmin(ratio_at(part->heavy.most, chirp, true), ratio_at(part->light.least, chirp, false));
    if (r->min_total_mass > 0)
        least = fmax(least, ratio_at_total(r->min_total_mass, chirp));
    if (r->max_total_mass > 0)
        most = fmin(most, ratio_at_total(r->max_total_mass, chirp));
    most = fmin(most, or_unlimited(r->max_mass_ratio));
    return (cs_extent){log(fmin(least, most)), log(most)};
}

static double clamp(double value, cs_extent extent) {
    return CS_MIN(CS_MAX(value, extent.least), extent.most);
}

static bool is_within(cs_extent inner, cs_extent outer) {
    return inner.least >= outer.least && inner.most <= outer.most;
}

/* Whether all of a part's binaries are in the other part too. */
static bool is_redundant(const cs_space_part *part, const cs_space_part *other) {
    const cs_extent heavy = {CS_MAX(part->heavy.least, part->light.least), part->heavy.most};
    const cs_extent light = {part->light.least, CS_MIN(part->light.most, part->heavy.most)};
    return is_within(heavy, other->heavy) && is_within(light, other->light);
}

/* Picks a part, and a logarithmic mass ratio in it; parts that overlap count once. */
static const cs_space_part *choose_ratio(const cs_space *space, double along, double *chirp_mass,
                                         double *log_ratio) {
    const cs_space_part *first = &space->parts[0], *second = &space->parts[space->part_count - 1];
    const double off_first = fabs(clamp(*chirp_mass, first->chirp_mass) - *chirp_mass);
    const double off_second = fabs(clamp(*chirp_mass, second->chirp_mass) - *chirp_mass);
    if (off_first < off_second || is_redundant(second, first))
        second = first;
    else if (off_second < off_first)
        first = second;
    *chirp_mass = clamp(*chirp_mass, first->chirp_mass);
    const cs_extent a = log_ratios_in(&space->ranges, first, *chirp_mass);
    const cs_extent b = second == first ? a : log_ratios_in(&space->ranges, second, *chirp_mass);
    const double gap = CS_MAX(CS_MAX(a.least, b.least) - CS_MIN(a.most, b.most), 0);
    const double least = CS_MIN(a.least, b.least), most = CS_MAX(a.most, b.most);
    *log_ratio = least + along * (most - least - gap);
    if (*log_ratio > CS_MIN(a.most, b.most) || (gap > 0 && gap == most - least && along > 0.5))
        *log_ratio += gap;
    return fabs(clamp(*log_ratio, a) - *log_ratio) <= fabs(clamp(*log_ratio, b) - *log_ratio)
               ? first
               : second;
}

static double spin_at(const cs_bank_ranges *ranges, double mass, double along) {
    const double most =
        mass < ranges->ns_bh_boundary_mass ? ranges->max_ns_spin_mag : ranges->max_bh_spin_mag;
    return most > 0 ? most * (2 * along - 1) : 0;
}

double cs_space_chirp_mass(const cs_space *space, double along) {
    return space->chirp_mass.least * pow(space->chirp_mass.most / space->chirp_mass.least, along);
}

void cs_space_binary(const cs_space *space, const cs_space_point *point, cs_template *binary) {
    const double *along = point->along;
    double chirp_mass = cs_space_chirp_mass(space, along[CS_AXIS_CHIRP_MASS]), log_ratio = 0;
    const cs_space_part *part =
        choose_ratio(space, along[CS_AXIS_MASS_RATIO], &chirp_mass, &log_ratio);
    const double ratio = exp(log_ratio);
    const double lighter = chirp_mass * exp(0.2 * log(1 + ratio) - 0.6 * log_ratio);
    const double masses[] = {clamp(lighter * ratio, part->heavy), clamp(lighter, part->light)};
    const int first = part->second_is_heavier;
    binary->mass1 = masses[first];
    binary->mass2 = masses[!first];
    binary->spin1z = spin_at(&space->ranges, binary->mass1, along[CS_AXIS_HEAVY_SPIN + first]);
    binary->spin2z = spin_at(&space->ranges, binary->mass2, along[CS_AXIS_HEAVY_SPIN + !first]);
    binary->eccentricity = space->ranges.max_eccentricity * along[CS_AXIS_ECCENTRICITY];
}

cs_space_point cs_space_draw(cs_extent slab, cs_random *random) {
    cs_space_point point;
    for (int axis = 0; axis < CS_AXIS_COUNT; axis++)
        point.along[axis] = cs_random_uniform(random);
    point.along[0] = slab.least + point.along[0] * (slab.most - slab.least);
    return point;
}
