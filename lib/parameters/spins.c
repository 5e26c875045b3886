/* Spins and the inclination in LALSimulation's frame, whose z is along the orbital momentum. */
#include "base/numeric.h"
#include "lib/parameters/derive.h"
#include "lib/waveform/lal_library.h"

/* Angles past a turn are most likely degrees. */
static const double TURN = 2 * CS_PI + 1e-3;
/* What is left of an aligned spin in the plane, when its tilt is a rounded pi. */
static const double ROUNDING = 1e-5;

enum { X, Y, Z };

static cs_parameter component(int body, int axis) {
    return (body == 0 ? CS_SPIN1X : CS_SPIN2X) + axis;
}

/* Sets the z component, if there is a spin, and always the size of what lies in the plane. */
static cs_status split_spin(cs_parameter_row *row, int body) {
    const cs_parameter size = CS_SPIN1_SIZE + body, tilt = CS_TILT1 + body;
    const cs_parameter in_plane = CS_SPIN1_IN_PLANE + body, along = component(body, Z);
    double *values = row->values;
    CS_TRY(cs_row_fill_angle(row, tilt, CS_COS_TILT1 + body));
    CS_TRY(cs_row_check(row, tilt, 0, TURN / 2));
    CS_TRY(cs_row_check(row, size, 0, 1));
    const double x = values[component(body, X)], y = values[component(body, Y)];
    if (!isnan(x) || !isnan(y))
        values[in_plane] = hypot(isnan(x) ? 0 : x, isnan(y) ? 0 : y);
    cs_row_fill(row, along, values[size] * cos(values[tilt]));
    if (values[size] > 0 && !cs_row_has(row, along))
        return cs_row_refuse(row, size, "the spin needs a direction; add tilt_%d or spin%dz",
                             body + 1, body + 1);
    if (fabs(values[along]) > values[size] + ROUNDING)
        return cs_row_refuse(row, size, "it is less than the spin's z component");
    cs_row_fill(row, in_plane, values[size] * sin(values[tilt]));
    cs_row_fill(row, in_plane, fabs(values[along] * tan(values[tilt])));
    if (values[size] > fabs(values[along]) + ROUNDING)
        cs_row_fill(row, in_plane, sqrt(pow(values[size], 2) - pow(values[along], 2)));
    if (cs_row_has(row, tilt) && !cs_row_has(row, along))
        return cs_row_refuse(row, tilt, "the spin needs a size; add a_%d", body + 1);
    if (!(fabs(values[in_plane]) > ROUNDING))
        values[in_plane] = 0;
    return CS_OK;
}

static bool lacks_direction(const cs_parameter_row *row, int body) {
    return row->values[CS_SPIN1_IN_PLANE + body] != 0 && !cs_row_has(row, component(body, X)) &&
           !cs_row_has(row, component(body, Y));
}

/* bilby's angles are about the total momentum, which depends on the orbit at f_ref. */
static cs_status turn_from_total_momentum(cs_parameter_row *row) {
    static const cs_parameter needed[] = {CS_THETA_JN, CS_PHI_JL, CS_PHI_12,
                                          CS_F_REF,    CS_MASS1,  CS_MASS2};
    const double *values = row->values;
    for (int i = 0; i < CS_COUNT_OF(needed); i++) {
        const bool is_angle = i < 3;
        if (is_angle ? isnan(values[needed[i]]) : !(values[needed[i]] > 0))
            return cs_row_refuse(row, needed[i],
                                 "a tilted spin needs a value here; or give the spins' x, y and z, "
                                 "and the inclination");
        if (is_angle)
            CS_TRY(cs_row_check(row, needed[i], -TURN, TURN));
    }
    cs_row_fill(row, CS_COA_PHASE, 0);
    cs_lal_spin_angles angles = {.theta_jn = values[CS_THETA_JN],
                                 .phi_jl = values[CS_PHI_JL],
                                 .phi_12 = values[CS_PHI_12],
                                 .f_ref = values[CS_F_REF],
                                 .phase = values[CS_COA_PHASE]};
    for (int body = 0; body < 2; body++) {
        cs_row_fill(row, component(body, Z), 0);
        const double along = values[component(body, Z)], across = values[CS_SPIN1_IN_PLANE + body];
        angles.masses[body] = values[CS_MASS1 + body];
        angles.sizes[body] = CS_MIN(hypot(along, across), 1);
        angles.tilts[body] = atan2(across, along);
    }
    double spins[2][3], inclination;
    const cs_status status = cs_lal_cartesian_spins(&angles, spins, &inclination);
    if (status != CS_OK) {
        cs_parameter_blame(row->table, row->index, CS_THETA_JN);
        return status;
    }
    cs_row_fill(row, CS_INCLINATION, inclination);
    for (int body = 0; body < 2; body++)
        for (int axis = X; axis <= Y; axis++)
            cs_row_fill(row, component(body, axis), spins[body][axis]);
    return CS_OK;
}

cs_status cs_derive_spins(cs_parameter_row *row, cs_parameter_use use) {
    const double *values = row->values;
    CS_TRY(cs_row_fill_angle(row, CS_INCLINATION, CS_COS_INCLINATION));
    CS_TRY(cs_row_fill_angle(row, CS_THETA_JN, CS_COS_THETA_JN));
    for (int body = 0; body < 2; body++) {
        CS_TRY(split_spin(row, body));
        CS_TRY(cs_row_check(row, CS_AZIMUTH1 + body, -TURN, TURN));
        const double across = values[CS_SPIN1_IN_PLANE + body];
        const double azimuth = values[CS_AZIMUTH1 + body];
        if (lacks_direction(row, body) && (!isnan(azimuth) || use == CS_FOR_TEMPLATES)) {
            cs_row_fill(row, component(body, X), isnan(azimuth) ? across : across * cos(azimuth));
            cs_row_fill(row, component(body, Y), across * sin(azimuth));
        }
    }
    const bool is_aligned = values[CS_SPIN1_IN_PLANE] == 0 && values[CS_SPIN2_IN_PLANE] == 0;
    if (is_aligned || use == CS_FOR_TEMPLATES)
        cs_row_fill(row, CS_INCLINATION, values[CS_THETA_JN]);
    const bool lacks_inclination = cs_row_has(row, CS_THETA_JN) && !cs_row_has(row, CS_INCLINATION);
    return lacks_direction(row, 0) || lacks_direction(row, 1) || lacks_inclination
               ? turn_from_total_momentum(row)
               : CS_OK;
}
