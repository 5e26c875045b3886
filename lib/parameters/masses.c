/* Where a row does not tell the bodies apart, the first is the heavier, as in PyCBC and bilby. */
#include "base/numeric.h"
#include "lib/parameters/derive.h"

/* Each is NaN if it is not known. */
typedef struct {
    double first, second, total, chirp;
} masses;

static cs_status ratio_of_eta(const cs_parameter_row *row, cs_parameter blamed, double eta,
                              double *ratio) {
    /* Equal masses come out a little above a quarter, once they are rounded. */
    if (eta <= 0 || eta > 0.25 * (1 + 1e-5))
        return cs_row_refuse(row, blamed,
                             "it gives a symmetric mass ratio of %g, which must be above 0 and at "
                             "most 0.25",
                             eta);
    const double asymmetry = sqrt(eta > 0.25 ? 0 : 1 - 4 * eta);
    *ratio = (1 - asymmetry) / (1 + asymmetry);
    return CS_OK;
}

/* The second mass over the first, or NaN. */
static cs_status find_ratio(const cs_parameter_row *row, masses given, double *ratio) {
    if (cs_row_has(row, CS_MASS_RATIO)) {
        *ratio = row->values[CS_MASS_RATIO];
        if (*ratio <= 0 || *ratio > 1)
            return cs_row_refuse(row, CS_MASS_RATIO,
                                 "as in bilby, it is mass2 / mass1, above 0 and at most 1; name "
                                 "the column q if it is mass1 / mass2");
        return CS_OK;
    }
    if (cs_row_has(row, CS_Q)) { /* PyCBC's is at least 1, and LALInference's at most 1 */
        *ratio = CS_MIN(row->values[CS_Q], 1 / row->values[CS_Q]);
        return cs_row_check(row, CS_Q, 1e-9, 1e9);
    }
    if (cs_row_has(row, CS_ETA))
        return ratio_of_eta(row, CS_ETA, row->values[CS_ETA], ratio);
    return ratio_of_eta(row, cs_row_has(row, CS_CHIRP_MASS) ? CS_CHIRP_MASS : CS_SOURCE_CHIRP_MASS,
                        pow(given.chirp / given.total, 5.0 / 3), ratio);
}

static double first_known(double a, double b) {
    return isnan(a) ? b : a;
}

/* In the detector's frame. */
static masses masses_of(const cs_parameter_row *row, double stretch) {
    const double *given = row->values;
    return (masses){first_known(given[CS_MASS1], stretch * given[CS_SOURCE_MASS1]),
                    first_known(given[CS_MASS2], stretch * given[CS_SOURCE_MASS2]),
                    first_known(given[CS_TOTAL_MASS], stretch * given[CS_SOURCE_TOTAL_MASS]),
                    first_known(given[CS_CHIRP_MASS], stretch * given[CS_SOURCE_CHIRP_MASS])};
}

static cs_status complete(const cs_parameter_row *row, masses *known) {
    known->first = first_known(known->first, known->total - known->second);
    known->second = first_known(known->second, known->total - known->first);
    if (!isnan(known->first + known->second))
        return CS_OK;
    double ratio = NAN;
    CS_TRY(find_ratio(row, *known, &ratio));
    const double eta = ratio / ((1 + ratio) * (1 + ratio));
    const double total = first_known(known->chirp * pow(eta, -0.6), known->total);
    known->first =
        first_known(known->first, first_known(known->second / ratio, total / (1 + ratio)));
    known->second = first_known(known->second, known->first * ratio);
    return CS_OK;
}

cs_status cs_derive_masses(cs_parameter_row *row) {
    if (cs_row_has(row, CS_MASS1) && cs_row_has(row, CS_MASS2))
        return CS_OK;
    CS_TRY(cs_row_check(row, CS_REDSHIFT, 0, 1000));
    masses known = masses_of(row, 1 + row->values[CS_REDSHIFT]);
    CS_TRY(complete(row, &known));
    row->values[CS_MASS1] = known.first;
    row->values[CS_MASS2] = known.second;
    if (!isnan(known.first + known.second))
        return CS_OK;
    for (cs_parameter mass = CS_SOURCE_MASS1; mass <= CS_SOURCE_CHIRP_MASS; mass++)
        if (cs_row_has(row, mass) && !cs_row_has(row, CS_REDSHIFT))
            return cs_row_refuse(row, mass,
                                 "a mass in the source's frame needs a column redshift, since no "
                                 "cosmology is assumed; or give mass1 and mass2, as detected");
    for (cs_parameter mass = CS_TOTAL_MASS; mass <= CS_MASS_RATIO; mass++)
        if (cs_row_has(row, mass) && mass != CS_REDSHIFT)
            return cs_row_refuse(row, mass, "give mass1 and mass2, or one mass and the mass ratio");
    return CS_OK; /* a glitch has no masses */
}
