/* One binary under every name and in other coordinates. HDF5 is in commands/test_columns.py. */
#include <stdio.h>

#include "base/log.h"
#include "io/parameter_file.h"
#include "lib/waveform/lal_library.h"
#include "tests/support/harness.h"
#include "tests/support/memory_file.h"

static cs_pool pool;
static cs_parameter_table table;
static char said[2048];

static void remember(void *context, const char *line) {
    (void)context;
    snprintf(said, sizeof said, "%s", line);
}

static cs_status read_as(cs_parameter_use use, const char *text) {
    cs_pool_release(&pool);
    *said = '\0';
    return cs_parameter_file_read(&pool, test_file(text), use, 10, &table);
}

static cs_status read_injection(const char *names, const char *values) {
    char text[1024];
    snprintf(text, sizeof text, "model,tc,%s\nTaylorF2,1e9,%s\n", names, values);
    return read_as(CS_FOR_INJECTIONS, text);
}

static double value(cs_parameter parameter) {
    return cs_parameter_or(&table, 0, parameter, 0);
}

static void no_name_stands_for_two_parameters(void **state) {
    (void)state;
    for (cs_parameter parameter = 0; parameter < CS_PARAMETER_COUNT; parameter++) {
        const char *name = CS_PARAMETER_NAME(parameter);
        require(cs_parameter_named(name, CS_FOR_INJECTIONS, NULL) == parameter ||
                    cs_parameter_named(name, CS_FOR_TEMPLATES, NULL) == parameter,
                "%s is taken for another", name);
    }
}

static void masses_and_aligned_spins_are_the_same_in_any_coordinates(void **state) {
    (void)state;
    static const char *const spellings[] = {
        "mass1,mass2,spin1z,spin2z\n30,20,.5,-.25",
        "MASS_1,Mass 2,chi_1,Chi2\n30,20,.5,-.25",
        "m1 [Msun];m2 [Msun];S1z;spin_2z\n30;20;0,5;-0,25",
        "mass1,m1,mass2,primary_mass,chi_1,spin_1z,s2z,mchirp,chi_eff\n30,30,20,9,.5,.5,-.25,9,.2",
        "chirp_mass,mass_ratio,a1,a2,tilt1,tilt2\n21.237175175899,.666666666667,.5,.25,0,3.141593",
        "mchirp,q,spin1_a,spin2_a,spin1z,spin2z\n21.237175175899,1.5,.5,.25,.5,-.25",
        "mtotal,eta,a1,a2,cos_tilt_1,cos_tilt_2\n50,.24,.5,.25,1,-1",
        "total_mass,chirp_mass,s1z,s2z\n50,21.237175175899,.5,-.25",
        "mass_2,q,s1z,s2z\n20,.66666666666667,.5,-.25",
        "mass1,mtotal,s1z,s2z\n30,50,.5,-.25",
        "mass_1_source,mass_2_source,redshift,s1z,s2z\n24,16,.25,.5,-.25",
        "srcmchirp,q,z,s1z,s2z\n10.6185875879493,1.5,1,.5,-.25",
        "mass1,mass2,srcmass1,srcmass2,redshift,s1z,s2z\n30,20,24,16,.25,.5,-.25"};
    for (int i = 0; i < CS_COUNT_OF(spellings); i++) {
        require(read_as(CS_FOR_TEMPLATES, spellings[i]) == CS_OK, "%d: %s", i, cs_error_message());
        const double error = fabs(value(CS_MASS1) - 30) + fabs(value(CS_MASS2) - 20) +
                             fabs(value(CS_SPIN1Z) - 0.5) + fabs(value(CS_SPIN2Z) + 0.25) +
                             fabs(value(CS_SPIN1X)) + fabs(value(CS_SPIN2X));
        require(error < 1e-9 && !*said, "spelling %d is off by %g; %s", i, error, said);
    }
}

static void place_and_time_are_the_same_under_any_names(void **state) {
    (void)state;
    static const char *const spellings[] = {
        "model,tc,ra,dec,inclination,polarization,coa_phase,distance\nX,1e9,1,.5,2,3,4,500",
        "waveform,geocent_end_time,geocent_end_time_ns,longitude,latitude,inclination,polarization,"
        "coa_phase,distance\nX,999999999,1000000000,1,.5,2,3,4,500",
        "waveform_approximant,geocent_time,RA,Dec,theta_jn,psi,phase,luminosity_distance\n"
        "X,1e9,1,.5,2,3,4,500",
        "approximant,waveform,tc,geocent_end_time,geocent_end_time_ns,ra,longitude,sin_dec,iota,"
        "psi,phase,d_lum\nX,XtwoPN,1e9,7,7,1,1,.479425538604203,2,3,4,500",
        "model,time,ra,dec,cos_theta_jn,psi,phase,chirp_distance,m1,m2\n"
        "X,1e9,1,.5,-.416146836547142,3,4,500,1.4,1.4"};
    for (int i = 0; i < CS_COUNT_OF(spellings); i++) {
        require(read_as(CS_FOR_INJECTIONS, spellings[i]) == CS_OK, "%d: %s", i, cs_error_message());
        const double error = fabs(value(CS_GPS_TIME) - 1e9) + fabs(value(CS_RA) - 1) +
                             fabs(value(CS_DEC) - 0.5) + fabs(value(CS_INCLINATION) - 2) +
                             fabs(value(CS_POLARIZATION) - 3) + fabs(value(CS_COA_PHASE) - 4) +
                             fabs(value(CS_DISTANCE) - 500);
        require(error < 1e-9 && !*said, "spelling %d is off by %g; %s", i, error, said);
        assert_string_equal(table.approximants[0], "X");
    }
}

static void polar_spins_become_cartesian(void **state) {
    (void)state;
    assert_ok(read_injection("spin1_a,spin1_polar,spin1_azimuthal", ".5,1,2"));
    assert_close(value(CS_SPIN1X), 0.5 * sin(1) * cos(2), 1e-15);
    assert_close(value(CS_SPIN1Y), 0.5 * sin(1) * sin(2), 1e-15);
    assert_close(value(CS_SPIN1Z), 0.5 * cos(1), 1e-15);
}

/* The numbers are LALSimulation 6.2's, called as bilby calls it. */
static void bilbys_angles_become_cartesian_spins_and_an_inclination(void **state) {
    (void)state;
    const cs_status status = read_injection(
        "mass_1,mass_2,a_1,a_2,tilt_1,tilt_2,phi_12,phi_jl,theta_jn,phase,reference_frequency",
        "36,29,.4,.3,.5,1,1.7,.3,.4,1.3,50");
    if (status != CS_OK && strstr(cs_error_message(), "this build has no LALSimulation"))
        skip();
    assert_ok(status);
    const double expected[] = {0.3840971722705623, 0.06932966801290881,  0.1787993642711536,
                               0.3510330247561491, -0.24516381249752392, 0.060177343629478665,
                               0.1620906917604419};
    for (int i = 0; i < CS_COUNT_OF(expected); i++)
        assert_close(value(CS_INCLINATION + i), expected[i], 1e-9);
}

static void what_does_not_fix_the_signal_is_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"mass_1_source,mass_2_source", "24,16", "needs a column redshift"},
        {"mass1,mchirp", "30,20", "one mass and the mass ratio"},
        {"mchirp,mass_ratio", "20,3", "name the column q"},
        {"mchirp,eta", "20,.3", "at most 0.25"},
        {"m1,m2,a_1", "3,2,.5", "needs a direction"},
        {"m1,m2,tilt_2", "3,2,.5", "needs a size"},
        {"m1,m2,a_1,tilt_1", "3,2,.5,30", "column tilt_1, value \"30\""},
        {"m1,m2,a_1,tilt_1,theta_jn,phi_12,phi_jl", "3,2,.5,1,1,1,1", "column f_ref"},
        {"m1,m2,s1x,theta_jn", "3,2,.5,1", "and the inclination"},
        {"m1,m2,chi_eff", "3,2,.5", "give spin1z and spin2z"},
        {"m1,m2,s1z,chi_p", "3,2,.1,.5", "column chi_p"},
        {"m1,m2,lambda_tilde", "3,2,400", "give lambda1 and lambda2"},
        {"m1,m2,mass_2", "3,2,1", "m2 and mass_2 are the same quantity"},
        {"m1,m2,iota (deg)", "3,2,1", "unit"}};
    for (int i = 0; i < CS_COUNT_OF(cases); i++)
        assert_refused(read_injection(cases[i][0], cases[i][1]), cases[i][2]);
    assert_refused(read_as(CS_FOR_TEMPLATES, "mass1,weight\n1,2\n"), "lacks a column named mass2");
    assert_refused(read_as(CS_FOR_INJECTIONS, "tc,m1,m2\n1,2,3\n"), "named model");
}

static void columns_that_are_passed_over_are_named(void **state) {
    (void)state;
    assert_ok(read_as(CS_FOR_TEMPLATES, "m1,m2,spinz1,spin2z,lamda2,tau0,alpha1\n3,2,1,1,1,1,0\n"));
    require(strstr(said, "warning") && strstr(said, "not used: spinz1, lamda2.") &&
                strstr(said, "absent: spin1z, lambda1"),
            "it said: %s", said);
    assert_ok(read_injection("m1,m2,alpha5,H1_snr,eff_dist_h", "3,2,400,9,9"));
    require(strstr(said, "not used: alpha5."), "it said: %s", said);
    assert_ok(read_injection("dquad_mon1,numrel_data,eccentricity_order,dchi3", "0,,-1,.1"));
    assert_string_equal(table.unsupported.name, "dchi3");
    cs_pool_release(&pool);
}

int main(void) {
    cs_log_to((cs_logger){remember, NULL});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_name_stands_for_two_parameters),
        cmocka_unit_test(masses_and_aligned_spins_are_the_same_in_any_coordinates),
        cmocka_unit_test(place_and_time_are_the_same_under_any_names),
        cmocka_unit_test(polar_spins_become_cartesian),
        cmocka_unit_test(bilbys_angles_become_cartesian_spins_and_an_inclination),
        cmocka_unit_test(what_does_not_fix_the_signal_is_refused),
        cmocka_unit_test(columns_that_are_passed_over_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
