#include "lib/parameters/names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"

typedef struct {
    const char *names;
    const char *lesser_names; /* these yield to `names`: files hold both, with different values */
    const char *bank_names;   /* lesser names, in a bank alone */
    bool not_in_banks, not_in_injections;
} spelling;

#define OF_INJECTIONS .not_in_banks = true

static const spelling spellings[CS_PARAMETER_COUNT] = {
    [CS_MASS1] = {.names = "mass1|m1|mass1_det|mass1_detector|m1_det",
                  .lesser_names = "primary_mass"},
    [CS_MASS2] = {.names = "mass2|m2|mass2_det|mass2_detector|m2_det",
                  .lesser_names = "secondary_mass"},
    [CS_INCLINATION] = {.names = "inclination|iota|incl|inc", .bank_names = "alpha3"},
    [CS_SPIN1X] = {.names = "spin1x|s1x|chi1x|a1x"},
    [CS_SPIN1Y] = {.names = "spin1y|s1y|chi1y|a1y"},
    [CS_SPIN1Z] = {.names = "spin1z|s1z|chi1z|a1z", .lesser_names = "chi1|spin1|spin_pz"},
    [CS_SPIN2X] = {.names = "spin2x|s2x|chi2x|a2x"},
    [CS_SPIN2Y] = {.names = "spin2y|s2y|chi2y|a2y"},
    [CS_SPIN2Z] = {.names = "spin2z|s2z|chi2z|a2z", .lesser_names = "chi2|spin2|spin_sz"},
    [CS_LAMBDA1] = {.names = "lambda1"},
    [CS_LAMBDA2] = {.names = "lambda2"},
    [CS_ECCENTRICITY] = {.names = "eccentricity|ecc"},
    [CS_MEAN_ANOMALY] = {.names = "mean_per_ano|mean_anomaly|rel_anomaly"},
    [CS_ASCENDING_NODE] = {.names = "long_asc_nodes"},
    [CS_COA_PHASE] = {.names = "coa_phase", .lesser_names = "phase|phi_ref|phi_orb|phi_c"},
    [CS_F_LOWER] = {.names = "f_lower|f_low|f_min|minimum_frequency|f22_start",
                    .lesser_names = "f_start|low_frequency_cutoff",
                    .bank_names = "alpha6"},
    [CS_F_FINAL] = {.names = "f_final", .lesser_names = "f_max|f_upper|maximum_frequency"},
    [CS_F_REF] = {.names = "f_ref|reference_frequency|f22_ref_spin"},
    [CS_PHASE_ORDER] = {.names = "phase_order|pn_phase_order"},
    [CS_SPIN_ORDER] = {.names = "spin_order|pn_spin_order"},
    [CS_AMPLITUDE_ORDER] = {.names = "amplitude_order|pn_amplitude_order",
                            .lesser_names = "amp_order"},
    [CS_TIDAL_ORDER] = {.names = "tidal_order|pn_tidal_order"},
    [CS_TEMPLATE_DURATION] = {.names = "template_duration", .not_in_injections = true},

    [CS_GPS_TIME] = {.names = "gps_time|tc|geocent_time|time_geocent", OF_INJECTIONS},
    [CS_RA] = {.names = "ra|right_ascension", .lesser_names = "longitude", OF_INJECTIONS},
    [CS_DEC] = {.names = "dec|declination", .lesser_names = "latitude", OF_INJECTIONS},
    [CS_POLARIZATION] = {.names = "polarization|polarisation",
                         .lesser_names = "psi|pol",
                         OF_INJECTIONS},
    [CS_DISTANCE] = {.names = "distance|distance_mpc|luminosity_distance|d_lum|dist|d_l",
                     OF_INJECTIONS},
    [CS_EFFECTIVE_DISTANCE] = {.names = "effective_distance_mpc|effective_distance|eff_distance",
                               OF_INJECTIONS},
    [CS_OPTIMAL_SNR] = {.names = "snr",
                        .lesser_names = "optimal_snr|network_optimal_snr|optimal_snr_net",
                        OF_INJECTIONS},
    [CS_SNR_FROM_27] = {.names = "optimal_snr_from_27hz", OF_INJECTIONS},
    [CS_GLITCH_FREQUENCY] = {.names = "glitch_frequency_hz", OF_INJECTIONS},
    [CS_GLITCH_SIGMA_MS] = {.names = "glitch_gaussian_sigma_ms", OF_INJECTIONS},

    [CS_TOTAL_MASS] = {.names = "mtotal|total_mass|mtot"},
    [CS_CHIRP_MASS] = {.names = "mchirp|chirp_mass|mc"},
    [CS_SOURCE_MASS1] = {.names = "srcmass1|mass1_source|m1_source|mass1_src"},
    [CS_SOURCE_MASS2] = {.names = "srcmass2|mass2_source|m2_source|mass2_src"},
    [CS_SOURCE_TOTAL_MASS] = {.names = "srcmtotal|total_mass_source|mtotal_source"},
    [CS_SOURCE_CHIRP_MASS] = {.names = "srcmchirp|chirp_mass_source|mchirp_source|mc_source"},
    [CS_REDSHIFT] = {.names = "redshift", .lesser_names = "z"},
    [CS_ETA] = {.names = "eta|symmetric_mass_ratio"},
    [CS_Q] = {.names = "q"},
    [CS_MASS_RATIO] = {.names = "mass_ratio"},
    [CS_SPIN1_SIZE] = {.names = "spin1_a|a_1|spin1_magnitude"},
    [CS_SPIN2_SIZE] = {.names = "spin2_a|a_2|spin2_magnitude"},
    [CS_TILT1] = {.names = "tilt_1|spin1_polar|spin1_polar_angle"},
    [CS_TILT2] = {.names = "tilt_2|spin2_polar|spin2_polar_angle"},
    [CS_COS_TILT1] = {.names = "cos_tilt_1"},
    [CS_COS_TILT2] = {.names = "cos_tilt_2"},
    [CS_SPIN1_IN_PLANE] = {.names = "chi_1_in_plane"},
    [CS_SPIN2_IN_PLANE] = {.names = "chi_2_in_plane"},
    [CS_AZIMUTH1] = {.names = "spin1_azimuthal|spin1_azimuthal_angle|phi_1"},
    [CS_AZIMUTH2] = {.names = "spin2_azimuthal|spin2_azimuthal_angle|phi_2"},
    [CS_PHI_12] = {.names = "phi_12"},
    [CS_PHI_JL] = {.names = "phi_jl"},
    [CS_THETA_JN] = {.names = "theta_jn"},
    [CS_COS_THETA_JN] = {.names = "cos_theta_jn"},
    [CS_COS_INCLINATION] = {.names = "cos_iota|cos_inclination"},
    [CS_SIN_DEC] = {.names = "sin_dec", OF_INJECTIONS},
    [CS_CHIRP_DISTANCE] = {.names = "chirp_distance", OF_INJECTIONS},
    [CS_GPS_SECONDS] = {.names = "geocent_end_time",
                        .lesser_names = "time|end_time",
                        OF_INJECTIONS},
    [CS_GPS_NANOSECONDS] = {.names = "geocent_end_time_ns",
                            .lesser_names = "time_ns|end_time_ns",
                            OF_INJECTIONS},

    [CS_CHI_EFF] = {.names = "chi_eff", .lesser_names = "chi"},
    [CS_CHI_P] = {.names = "chi_p"},
    [CS_LAMBDA_TILDE] = {.names = "lambda_tilde"},

    [CS_TEMPLATE_HASH] = {.names = "template_hash",
                          .lesser_names = "hash",
                          .not_in_injections = true},
    [CS_APPROXIMANT] = {.names = "approximant|waveform_approximant|cbc_model",
                        .lesser_names = "model|waveform"},
    [CS_DETECTOR_NAME] = {.names = "detector|ifo", OF_INJECTIONS},
    [CS_MODE_ARRAY] = {.names = "mode_array"},

    [CS_UNSUPPORTED_TEXT] = {.names = "numrel_data|f_final_func"},
    [CS_UNSUPPORTED_NUMBER] =
        {.names = "dquad_mon1|dquad_mon2|lambda_octu1|lambda_octu2|quadfmode1|quadfmode2|"
                  "octufmode1|octufmode2|frame_axis|modes_choice|"
                  "side_bands|dchi0|dchi1|dchi2|dchi3|dchi4|dchi5|dchi5l|dchi6|dchi6l|dchi7|"
                  "dalpha1|dalpha2|dalpha3|dalpha4|dalpha5|dbeta1|dbeta2|dbeta3"},
    [CS_UNSUPPORTED_ORDER] = {.names = "eccentricity_order"},
    [CS_PRIVATE_USE] =
        {.names = "alpha|alpha1|alpha2|alpha3|alpha4|alpha5|alpha6|beta|kappa|theta0|phi0"},
};

/* What LIGO_LW's tables, PyCBC's files and our own carry beside the parameters. */
static const char *const bookkeeping[] = {"",
                                          "*_id",
                                          "Gamma[0-9]",
                                          "tau[0-9]",
                                          "ttotal",
                                          "psi[03]",
                                          "amplitude",
                                          "*chisq*",
                                          "channel",
                                          "search",
                                          "sigmasq",
                                          "*_duration",
                                          "*end_time*",
                                          "impulse_time*",
                                          "eff_dist_?",
                                          "source",
                                          "taper",
                                          "bandpass",
                                          "numrel_mode_m??",
                                          "[HLVKIG]1_time",
                                          "[HLVKIG]1_*snr",
                                          "injtype",
                                          "static_args",
                                          "cmd",
                                          "compressed_waveforms"};

static bool is_among(const char *name, const char *names) {
    return names && cs_name_is_one_of(name, strlen(name), names);
}

cs_parameter cs_parameter_named(const char *name, cs_parameter_use use, bool *yields) {
    const bool in_bank = use == CS_FOR_TEMPLATES;
    for (cs_parameter parameter = 0; parameter < CS_PARAMETER_COUNT; parameter++) {
        const spelling *known = &spellings[parameter];
        const bool is_lesser =
            is_among(name, known->lesser_names) || (in_bank && is_among(name, known->bank_names));
        if (!is_lesser && !is_among(name, known->names))
            continue;
        if (yields)
            *yields = is_lesser;
        return (in_bank ? known->not_in_banks : known->not_in_injections) ? CS_BOOKKEEPING
                                                                          : parameter;
    }
    for (int i = 0; i < CS_COUNT_OF(bookkeeping); i++)
        if (fnmatch(bookkeeping[i], name, FNM_CASEFOLD) == 0)
            return CS_BOOKKEEPING;
    return CS_UNKNOWN_COLUMN;
}

const char *cs_parameter_name(cs_parameter parameter, char name[CS_PARAMETER_NAME_BYTES]) {
    const char *names = spellings[parameter].names;
    snprintf(name, CS_PARAMETER_NAME_BYTES, "%.*s", (int)strcspn(names, "|"), names);
    return name;
}

const char *cs_parameters_lack(const bool present[CS_PARAMETER_COUNT], cs_parameter_use use) {
    if (use == CS_FOR_INJECTIONS) {
        if (!present[CS_GPS_TIME] && !present[CS_GPS_SECONDS])
            return "gps_time|tc|geocent_time|geocent_end_time";
        return present[CS_APPROXIMANT] ? NULL : "model|approximant|waveform";
    }
    int masses = present[CS_MASS1] + present[CS_MASS2];
    for (cs_parameter parameter = CS_TOTAL_MASS; parameter <= CS_MASS_RATIO; parameter++)
        masses += present[parameter] && parameter != CS_REDSHIFT;
    if (masses >= 2)
        return NULL;
    return present[CS_MASS1] ? "mass2|m2" : "mass1|m1";
}
