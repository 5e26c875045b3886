/* The one list of a binary's parameters, under PyCBC's, LIGO_LW's and bilby's names. */
#ifndef CS_LIB_PARAMETERS_NAMES_H
#define CS_LIB_PARAMETERS_NAMES_H

#include <stdbool.h>

/* A second body's parameter directly follows the first's, except in the hashed ones. */
typedef enum {
    /* In the order in which PyCBC hashes them. */
    CS_MASS1,
    CS_MASS2,
    CS_INCLINATION,
    CS_SPIN1X,
    CS_SPIN1Y,
    CS_SPIN1Z,
    CS_SPIN2X,
    CS_SPIN2Y,
    CS_SPIN2Z,

    CS_LAMBDA1,
    CS_LAMBDA2,
    CS_ECCENTRICITY,
    CS_MEAN_ANOMALY,
    CS_ASCENDING_NODE,
    CS_COA_PHASE,
    CS_F_LOWER,
    CS_F_FINAL,
    CS_F_REF,
    CS_PHASE_ORDER,
    CS_SPIN_ORDER,
    CS_AMPLITUDE_ORDER,
    CS_TIDAL_ORDER,
    CS_TEMPLATE_DURATION,

    CS_GPS_TIME,
    CS_RA,
    CS_DEC,
    CS_POLARIZATION,
    CS_DISTANCE,
    CS_EFFECTIVE_DISTANCE,
    CS_OPTIMAL_SNR,
    CS_SNR_FROM_27,
    CS_GLITCH_FREQUENCY,
    CS_GLITCH_SIGMA_MS,

    /* Other coordinates, from which those above are derived where they are absent. */
    CS_TOTAL_MASS,
    CS_CHIRP_MASS,
    CS_SOURCE_MASS1,
    CS_SOURCE_MASS2,
    CS_SOURCE_TOTAL_MASS,
    CS_SOURCE_CHIRP_MASS,
    CS_REDSHIFT,
    CS_ETA,
    CS_Q,
    CS_MASS_RATIO,
    CS_SPIN1_SIZE,
    CS_SPIN2_SIZE,
    CS_TILT1,
    CS_TILT2,
    CS_COS_TILT1,
    CS_COS_TILT2,
    CS_SPIN1_IN_PLANE,
    CS_SPIN2_IN_PLANE,
    CS_AZIMUTH1,
    CS_AZIMUTH2,
    CS_PHI_12,
    CS_PHI_JL,
    CS_THETA_JN,
    CS_COS_THETA_JN,
    CS_COS_INCLINATION,
    CS_SIN_DEC,
    CS_CHIRP_DISTANCE,
    CS_GPS_SECONDS,
    CS_GPS_NANOSECONDS,

    /* Summaries, which cannot stand in for their parts. */
    CS_CHI_EFF,
    CS_CHI_P,
    CS_LAMBDA_TILDE,

    CS_NUMBER_PARAMETERS,
    CS_TEMPLATE_HASH = CS_NUMBER_PARAMETERS,
    CS_APPROXIMANT,
    CS_DETECTOR_NAME,
    CS_MODE_ARRAY,
    CS_KEPT_PARAMETERS,

    /* Each of these stands for many columns. */
    CS_UNSUPPORTED_TEXT = CS_KEPT_PARAMETERS, /* would change the signal, unless it is empty */
    CS_UNSUPPORTED_NUMBER,                    /* the same, unless it is 0 */
    CS_UNSUPPORTED_ORDER,                     /* the same, unless it is -1 */
    CS_PRIVATE_USE, /* LIGO_LW's spare columns, which each pipeline uses its way */
    CS_PARAMETER_COUNT,

    CS_BOOKKEEPING = CS_PARAMETER_COUNT, /* known to have no effect */
    CS_UNKNOWN_COLUMN
} cs_parameter;

typedef enum { CS_FOR_TEMPLATES, CS_FOR_INJECTIONS } cs_parameter_use;

enum { CS_PARAMETER_NAME_BYTES = 32 };

/* What a column of that name holds, in any letter case and counting only letters and digits. If
 * *yields is set, the name counts only where the parameter has no better one; it may be NULL. */
cs_parameter cs_parameter_named(const char *name, cs_parameter_use use, bool *yields);

/* The name that messages use, which lasts until the enclosing block ends. */
#define CS_PARAMETER_NAME(parameter)                                                               \
    cs_parameter_name(parameter, (char[CS_PARAMETER_NAME_BYTES]){0})
const char *cs_parameter_name(cs_parameter parameter, char name[CS_PARAMETER_NAME_BYTES]);

/* The names of a column that is needed beside those that are present, or NULL. */
const char *cs_parameters_lack(const bool present[CS_PARAMETER_COUNT], cs_parameter_use use);

#endif
