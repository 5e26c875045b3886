#include <string.h>

#include "base/numeric.h"
#include "lib/waveform/expression.h"
#include "tests/support/harness.h"

static cs_pool pool;
static const cs_template templ = {
    .mass1 = 10, .mass2 = 30, .spin1z = 0.5, .spin2z = -0.2, .f_reference = 25, .duration = NAN};

static cs_status evaluate(const char *text, double *value) {
    const cs_expression *expression;
    cs_status status = cs_expression_parse(&pool, text, &expression);
    if (status == CS_OK)
        status = cs_expression_evaluate(expression, &templ, value);
    cs_pool_release(&pool);
    return status;
}

/* The values are Python's and PyCBC 2.10's. */
static void expressions_mean_what_they_do_in_pycbc(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {" 16 ", 16},
        {"1 + 2*3 - 8/4/2", 6},
        {"-2**2 + 2**-1 + 2**3**2", 508.5},
        {"-7 // 2 + -7 % 3 + .5e1", 3},
        {"10./math.sqrt((params.mass1+params.mass2)/100.)", 15.8113883008},
        {"mchirp", 14.6507800258},
        {"q + eta + chi_eff + f_lower", 28.1625},
        {"primary_mass - secondary_mass + spin_pz + spin2_a", 20},
        {"int(min(max(0.4*mtotal, 11, 3), 15.7))", 15},
        {"numpy.log10(100) + round(2.5) + floor(pi)", 7},
        {"(mtotal > 4) & (mchirp <= 5)", 0},
        {"(mtotal < 4) | ~(spin1z == 0)", 1},
        {"not mass1 > 20 and mass2 != 3", 1},
        {"4 < mass1 < 8", 0},
        {"4 < mass1 <= 10 < mass2", 1},
        {"8 if mtotal > 50 else 12 if mtotal > 30 else 16", 12},
        {"get_freq('fSEOBNRv4Peak',params.mass1,params.mass2,params.spin1z,params.spin2z)",
         260.181140161},
        {"get_freq('fSEOBNRv4Peak', 100, 1.2, 0.7, 0.1)", 123.90947493},
        {"pycbc.pnutils.get_freq(\"fSEOBNRv2Peak\", mass1, mass2, spin1z, spin2z)", 258.44910958},
        {"get_freq('fSEOBNRv2Peak', 100, 1.2, 0.7, 0.1)", 124.815689804},
        {"get_freq('fIMRPhenomDPeak', mass1, mass2, spin1z, spin2z)", 332.456787342},
        {"get_freq('fSchwarzISCO', mass1, mass2, 0, 0) + f_SchwarzISCO(mtotal)", 219.858738032},
    };
    for (int i = 0; i < CS_COUNT_OF(cases); i++) {
        double value = NAN;
        assert_ok(evaluate(cases[i].text, &value));
        require(fabs(value - cases[i].value) <= 1e-7 * fabs(cases[i].value), "%s gives %.12g",
                cases[i].text, value);
    }
}

static void other_frequencies_come_from_lalsimulation(void **state) {
    (void)state;
    double value = NAN;
    const cs_status status = evaluate("get_freq('fSEOBNRv4RD', 10, 30, 0.5, -0.2)", &value);
    if (status == CS_OK)
        assert_close(value, 379.13461183, 1e-6);
    else
        assert_refused(status, "install conda-forge's liblalsimulation");
}

static void a_missing_value_is_never_hidden(void **state) {
    (void)state;
    static const char *const texts[] = {"template_duration > 1", "max(sqrt(-1), 4)",
                                        "1 if log(-1) < 0 else 2"};
    for (int i = 0; i < CS_COUNT_OF(texts); i++) {
        double value = 0;
        assert_ok(evaluate(texts[i], &value));
        assert_true(isnan(value));
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "it ends where a number"},
        {"mtotl < 4", "'mtotl' is not a known"},
        {"(1 + 2", "')' should follow"},
        {"mass1 mass2", "an operator at character 7"},
        {"mass1 = 2", "an operator at character 7"},
        {"mass1 ^ 2", "** for a power"},
        {"sqrt 4", "expected '('"},
        {"sqrt(4, 5)", "expected ')'"},
        {"max(4)", "another argument"},
        {"1 if mass1", "'else'"},
        {"get_freq(fSchwarzISCO, 1, 1, 0, 0)", "a name in quotes"},
        {"get_freq('fNone', 1, 1, 0, 0)", "the frequency 'fNone'"},
        {"get_freq('fSchwarzISCO', 1, 1)", "another argument"},
    };
    double value;
    for (int i = 0; i < CS_COUNT_OF(cases); i++)
        assert_refused(evaluate(cases[i][0], &value), cases[i][1]);
}

static void outsize_expressions_are_refused(void **state) {
    (void)state;
    char text[3000] = {0};
    double value;
    memset(text, '(', 500);
    assert_refused(evaluate(text, &value), "nested");
    memset(text, '1', sizeof text - 1);
    assert_refused(evaluate(text, &value), "characters");
    char *end = text;
    for (int i = 0; i < 20; i++)
        end = stpcpy(end, "1<(");
    end = stpcpy(end, "1");
    for (int i = 0; i < 20; i++)
        end = stpcpy(end, ")<1");
    assert_refused(evaluate(text, &value), "steps");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_mean_what_they_do_in_pycbc),
        cmocka_unit_test(other_frequencies_come_from_lalsimulation),
        cmocka_unit_test(a_missing_value_is_never_hidden),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(outsize_expressions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
