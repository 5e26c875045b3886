#include "lib/placement/space.h"
#include "tests/support/harness.h"

static void assert_within(double value, double least, double most) {
    require(value >= least * (1 - 1e-9) && value <= (most > 0 ? most * (1 + 1e-9) : INFINITY),
            "%.12g is not from %.12g to %.12g", value, least, most);
}

static bool allows(const cs_bank_ranges *r, double mass1, double mass2) {
    const double chirp_mass = cs_chirp_mass_of(mass1, mass2);
    return mass1 + mass2 >= r->min_total_mass && mass1 + mass2 <= r->max_total_mass &&
           chirp_mass >= r->min_chirp_mass && chirp_mass <= r->max_chirp_mass &&
           fmax(mass1 / mass2, mass2 / mass1) <= r->max_mass_ratio;
}

/* Whether some place along the axis of mass ratio gives these masses, in either order. */
static bool is_reached(const cs_space *space, double mass1, double mass2) {
    const cs_extent chirp = space->chirp_mass;
    cs_space_point point = {
        {log(cs_chirp_mass_of(mass1, mass2) / chirp.least) / log(chirp.most / chirp.least)}};
    cs_template binary = {0};
    for (double least = 0, most = 1; most - least > 1e-9;) {
        point.along[CS_AXIS_MASS_RATIO] = (least + most) / 2;
        cs_space_binary(space, &point, &binary);
        *(fmax(binary.mass1, binary.mass2) < fmax(mass1, mass2) ? &least : &most) =
            point.along[CS_AXIS_MASS_RATIO];
    }
    return fabs(fmax(binary.mass1, binary.mass2) - fmax(mass1, mass2)) < 1e-5 &&
           fabs(fmin(binary.mass1, binary.mass2) - fmin(mass1, mass2)) < 1e-5;
}

static void the_cube_fills_any_ranges_and_no_more(void **state) {
    (void)state;
    cs_random random = {2};
    for (int trial = 0; trial < 300; trial++) {
        double u[9];
        for (int i = 0; i < 9; i++)
            u[i] = cs_random_uniform(&random);
        const cs_bank_ranges r = {1 + 9 * u[0],
                                  1 + 9 * u[0] + 20 * u[1],
                                  1 + 9 * u[2],
                                  1 + 9 * u[2] + 20 * u[3],
                                  15 * u[4],
                                  15 + 30 * u[5],
                                  4 * u[6],
                                  4 + 20 * u[7],
                                  .max_mass_ratio = 1 + 9 * u[8]};
        cs_space space;
        const bool holds_some = cs_space_make(&r, &space) == CS_OK;
        for (int i = 0; i < 30; i++) {
            const double mass1 =
                r.min_mass1 + (r.max_mass1 - r.min_mass1) * cs_random_uniform(&random);
            const double mass2 =
                r.min_mass2 + (r.max_mass2 - r.min_mass2) * cs_random_uniform(&random);
            require(!allows(&r, mass1, mass2) || (holds_some && is_reached(&space, mass1, mass2)),
                    "ranges %d leave out %g and %g", trial, mass1, mass2);
            if (!holds_some)
                continue;
            const cs_space_point point = cs_space_draw((cs_extent){0, 1}, &random);
            cs_template b;
            cs_space_binary(&space, &point, &b);
            assert_within(b.mass1, r.min_mass1, r.max_mass1);
            assert_within(b.mass2, r.min_mass2, r.max_mass2);
            assert_within(b.mass1 + b.mass2, r.min_total_mass, r.max_total_mass);
            assert_within(cs_chirp_mass_of(b.mass1, b.mass2), r.min_chirp_mass, r.max_chirp_mass);
            assert_within(b.mass1 / b.mass2, 1 / r.max_mass_ratio, r.max_mass_ratio);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_cube_fills_any_ranges_and_no_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
