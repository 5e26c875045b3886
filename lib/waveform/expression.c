/* What the names in an expression mean. */
#include <string.h>

#include "lib/waveform/binary.h"
#include "lib/waveform/expression_tree.h"
#include "lib/waveform/named_frequency.h"

// clang-format off
static double mass1(const cs_template *t) { return t->mass1; }
static double mass2(const cs_template *t) { return t->mass2; }
static double spin1z(const cs_template *t) { return t->spin1z; }
static double spin2z(const cs_template *t) { return t->spin2z; }
static double lambda1(const cs_template *t) { return t->lambda1; }
static double lambda2(const cs_template *t) { return t->lambda2; }
static double f_lower(const cs_template *t) { return t->f_reference; }
static double duration(const cs_template *t) { return t->duration; }
static double heavier(const cs_template *t) { return fmax(t->mass1, t->mass2); }
static double lighter(const cs_template *t) { return fmin(t->mass1, t->mass2); }
static double mass_ratio(const cs_template *t) { return heavier(t) / lighter(t); }
static double heavier_spin(const cs_template *t) { return t->mass1 < t->mass2 ? t->spin2z : t->spin1z; }
static double lighter_spin(const cs_template *t) { return t->mass1 < t->mass2 ? t->spin1z : t->spin2z; }
static double spin1_size(const cs_template *t) { return fabs(t->spin1z); }
static double spin2_size(const cs_template *t) { return fabs(t->spin2z); }

static double negative(double a) { return -a; }
static double untrue(double a) { return a == 0; }
static double sum(double a, double b) { return a + b; }
static double difference(double a, double b) { return a - b; }
static double product(double a, double b) { return a * b; }
static double quotient(double a, double b) { return a / b; }
static double whole_quotient(double a, double b) { return floor(a / b); }
static double modulo(double a, double b) { return a - b * floor(a / b); }
static double less(double a, double b) { return a < b; }
static double at_most(double a, double b) { return a <= b; }
static double greater(double a, double b) { return a > b; }
static double at_least(double a, double b) { return a >= b; }
static double equal(double a, double b) { return a == b; }
static double unequal(double a, double b) { return a != b; }
static double both(double a, double b) { return a != 0 ? b : a; }
static double either(double a, double b) { return a != 0 ? a : b; }
// clang-format on

static double chirp_mass(const cs_template *t) {
    return cs_total_mass(t) * pow(cs_symmetric_ratio(t), 0.6);
}

static double chi_eff(const cs_template *t) {
    return (t->mass1 * t->spin1z + t->mass2 * t->spin2z) / cs_total_mass(t);
}

static double isco_of_mass(double mass) {
    return cs_isco_frequency(&(cs_template){.mass1 = mass});
}

static const cs_expression_operation OPERATIONS[] = {
    {"mass1", .parameter = mass1},
    {"mass2", .parameter = mass2},
    {"spin1z", .parameter = spin1z},
    {"spin2z", .parameter = spin2z},
    {"lambda1", .parameter = lambda1},
    {"lambda2", .parameter = lambda2},
    {"f_lower", .parameter = f_lower},
    {"template_duration", .parameter = duration},
    {"chirp_length", .parameter = duration},
    {"mtotal", .parameter = cs_total_mass},
    {"mchirp", .parameter = chirp_mass},
    {"eta", .parameter = cs_symmetric_ratio},
    {"q", .parameter = mass_ratio},
    {"chi_eff", .parameter = chi_eff},
    {"primary_mass", .parameter = heavier},
    {"secondary_mass", .parameter = lighter},
    {"spin_pz", .parameter = heavier_spin},
    {"spin_sz", .parameter = lighter_spin},
    {"spin1_a", .parameter = spin1_size},
    {"spin2_a", .parameter = spin2_size},

    {"abs", .unary = fabs},
    {"fabs", .unary = fabs},
    {"sqrt", .unary = sqrt},
    {"cbrt", .unary = cbrt},
    {"exp", .unary = exp},
    {"log", .unary = log},
    {"log2", .unary = log2},
    {"log10", .unary = log10},
    {"sin", .unary = sin},
    {"cos", .unary = cos},
    {"tan", .unary = tan},
    {"tanh", .unary = tanh},
    {"floor", .unary = floor},
    {"ceil", .unary = ceil},
    {"int", .unary = trunc},
    {"round", .unary = nearbyint},
    {"f_SchwarzISCO", .unary = isco_of_mass},
    {"negative", .unary = negative},
    {"not", .unary = untrue},

    {"min", .binary = fmin},
    {"max", .binary = fmax},
    {"minimum", .binary = fmin},
    {"maximum", .binary = fmax},
    {"pow", .binary = pow},
    {"power", .binary = pow},
    {"**", .binary = pow},
    {"+", .binary = sum},
    {"-", .binary = difference},
    {"*", .binary = product},
    {"/", .binary = quotient},
    {"//", .binary = whole_quotient},
    {"%", .binary = modulo},
    {"<", .binary = less},
    {"<=", .binary = at_most},
    {">", .binary = greater},
    {">=", .binary = at_least},
    {"==", .binary = equal},
    {"!=", .binary = unequal},
    {"and", .binary = both},
    {"&", .binary = both},
    {"or", .binary = either},
    {"|", .binary = either},
};

const cs_expression_operation *cs_operation_named(const char *name) {
    for (int i = 0; i < CS_COUNT_OF(OPERATIONS); i++)
        if (strcmp(name, OPERATIONS[i].name) == 0)
            return &OPERATIONS[i];
    return NULL;
}

static double operate(const cs_expression_operation *operation, const cs_template *templ,
                      const double *x) {
    if (operation->parameter)
        return operation->parameter(templ);
    if (isnan(x[0]) || isnan(x[1]))
        return NAN;
    return operation->unary ? operation->unary(x[0]) : operation->binary(x[0], x[1]);
}

cs_status cs_expression_evaluate(const cs_expression *expression, const cs_template *templ,
                                 double *value) {
    double x[CS_MAX_OPERANDS] = {0};
    for (int i = 0; i < expression->operand_count; i++)
        CS_TRY(cs_expression_evaluate(expression->operands[i], templ, &x[i]));
    switch (expression->kind) {
    case CS_NODE_NUMBER:
        *value = expression->number;
        break;
    case CS_NODE_OPERATION:
        *value = operate(expression->operation, templ, x);
        break;
    case CS_NODE_CHOICE:
        *value = isnan(x[1]) ? NAN : x[x[1] != 0 ? 0 : 2];
        break;
    case CS_NODE_FREQUENCY:
        return cs_named_frequency(
            expression->frequency_name,
            &(cs_template){.mass1 = x[0], .mass2 = x[1], .spin1z = x[2], .spin2z = x[3]}, value);
    }
    return CS_OK;
}
