/* Parses by precedence climbing. Unlike Python's, & and | bind as loosely as "and" and "or": with
 * the brackets that numpy needs there, the result is the same. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "lib/waveform/expression_tree.h"
#include "lib/waveform/named_frequency.h"

enum { MAX_LENGTH = 2000, MAX_DEPTH = 50, MAX_STEPS = 10000 };
enum { CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER };

typedef struct {
    const char *sign;
    int precedence;
} infix;

/* A sign comes before any that it starts with. */
static const infix INFIXES[] = {{"or", OR},         {"|", OR},          {"and", AND},
                                {"&", AND},         {"<=", COMPARISON}, {"<", COMPARISON},
                                {">=", COMPARISON}, {">", COMPARISON},  {"==", COMPARISON},
                                {"!=", COMPARISON}, {"+", SUM},         {"-", SUM},
                                {"**", POWER},      {"*", PRODUCT},     {"//", PRODUCT},
                                {"/", PRODUCT},     {"%", PRODUCT}};

static const char *const MODULES[] = {"params.", "math.", "numpy.", "np.", "pycbc.", "pnutils."};

typedef struct {
    cs_pool *pool;
    const char *text, *next;
    int depth;
} parser;

typedef const cs_expression *node;

static cs_status parse_from(parser *p, int least_precedence, node *result);

static cs_status expected(const parser *p, const char *what) {
    if (*p->next == '\0')
        return cs_fail(CS_BAD_INPUT, "it ends where %s should follow", what);
    return cs_fail(CS_BAD_INPUT, "expected %s at character %d, before '%.12s'", what,
                   (int)(p->next - p->text) + 1, p->next);
}

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool sees(parser *p, const char *token) {
    p->next += strspn(p->next, " \t\r\n");
    const size_t length = strlen(token);
    return strncmp(p->next, token, length) == 0 &&
           !(length > 0 && in_name(token[length - 1]) && in_name(p->next[length]));
}

static bool takes(parser *p, const char *token) {
    const bool seen = sees(p, token);
    p->next += seen ? strlen(token) : 0;
    return seen;
}

static cs_status add(parser *p, cs_expression content, node *result) {
    cs_expression *added;
    CS_TRY(CS_HOST_ARRAY(p->pool, added, 1));
    *added = content;
    *result = added;
    return CS_OK;
}

static cs_status add_number(parser *p, double number, node *result) {
    return add(p, (cs_expression){CS_NODE_NUMBER, .number = number}, result);
}

/* Operands that the operation does not take are NULL. */
static cs_status add_operation(parser *p, const char *name, node a, node b, node *result) {
    return add(p,
               (cs_expression){CS_NODE_OPERATION, .operation = cs_operation_named(name),
                               .operands = {a, b}, .operand_count = (a != NULL) + (b != NULL)},
               result);
}

static void read_name(parser *p, char name[CS_MAX_NAME]) {
    int length = 0;
    while (in_name(*p->next) && length < CS_MAX_NAME - 1)
        name[length++] = *p->next++;
    name[length] = '\0';
}

static cs_status parse_next_argument(parser *p, node *result) {
    return takes(p, ",") ? parse_from(p, CHOICE, result) : expected(p, "',' and another argument");
}

static cs_status parse_frequency(parser *p, node *result) {
    cs_expression call = {CS_NODE_FREQUENCY, .operand_count = 4};
    if (!takes(p, "'") && !takes(p, "\""))
        return expected(p, "a name in quotes, such as 'fSEOBNRv4Peak',");
    const char quote[] = {p->next[-1], '\0'};
    read_name(p, call.frequency_name);
    if (!takes(p, quote))
        return expected(p, "a closing quote");
    double trial;
    CS_TRY(
        cs_named_frequency(call.frequency_name, &(cs_template){.mass1 = 10, .mass2 = 10}, &trial));
    for (int i = 0; i < call.operand_count; i++)
        CS_TRY(parse_next_argument(p, &call.operands[i]));
    return add(p, call, result);
}

static cs_status parse_arguments(parser *p, const cs_expression_operation *function, node *result) {
    CS_TRY(parse_from(p, CHOICE, result));
    if (function->unary)
        return add_operation(p, function->name, *result, NULL, result);
    const bool takes_many =
        strcmp(function->name, "min") == 0 || strcmp(function->name, "max") == 0;
    do {
        node next = NULL;
        CS_TRY(parse_next_argument(p, &next));
        CS_TRY(add_operation(p, function->name, *result, next, result));
    } while (takes_many && sees(p, ","));
    return CS_OK;
}

static cs_status close_bracket(parser *p) {
    return takes(p, ")") ? CS_OK : expected(p, "')'");
}

static cs_status parse_name(parser *p, node *result) {
    for (int i = 0; i < CS_COUNT_OF(MODULES); i++)
        takes(p, MODULES[i]);
    char name[CS_MAX_NAME];
    read_name(p, name);
    if (strcmp(name, "pi") == 0 || strcmp(name, "e") == 0)
        return add_number(p, name[0] == 'p' ? CS_PI : M_E, result);
    const cs_expression_operation *operation = cs_operation_named(name);
    if (!operation && strcmp(name, "get_freq") != 0)
        return cs_fail(CS_BAD_INPUT,
                       "'%s' is not a known parameter or function, such as mass1, spin1z, mtotal, "
                       "mchirp, chi_eff, sqrt, max or get_freq",
                       name);
    if (operation && operation->parameter)
        return add_operation(p, name, NULL, NULL, result);
    if (!takes(p, "("))
        return expected(p, "'('");
    CS_TRY(operation ? parse_arguments(p, operation, result) : parse_frequency(p, result));
    return close_bracket(p);
}

static cs_status parse_operand(parser *p, node *result) {
    static const struct {
        const char *sign, *operation;
        int precedence;
    } prefixes[] = {{"-", "negative", SIGN}, {"~", "not", SIGN}, {"not", "not", NOT}};
    for (int i = 0; i < CS_COUNT_OF(prefixes); i++) {
        if (takes(p, prefixes[i].sign)) {
            CS_TRY(parse_from(p, prefixes[i].precedence, result));
            return add_operation(p, prefixes[i].operation, *result, NULL, result);
        }
    }
    if (takes(p, "+"))
        return parse_from(p, SIGN, result);
    if (takes(p, "(")) {
        CS_TRY(parse_from(p, CHOICE, result));
        return close_bracket(p);
    }
    if (isdigit((unsigned char)p->next[*p->next == '.'])) {
        char *end;
        const double number = strtod(p->next, &end);
        p->next = end;
        return add_number(p, number, result);
    }
    return in_name(*p->next) ? parse_name(p, result) : expected(p, "a number, a name or '('");
}

static const infix *next_infix(parser *p) {
    for (int i = 0; i < CS_COUNT_OF(INFIXES); i++)
        if (sees(p, INFIXES[i].sign))
            return &INFIXES[i];
    return NULL;
}

static cs_status parse_infixes(parser *p, int least_precedence, node *left) {
    node compared = NULL; /* b, after a < b: Python reads a < b < c as a < b and b < c */
    for (const infix *op; (op = next_infix(p)) && op->precedence >= least_precedence;) {
        takes(p, op->sign);
        node right = NULL, link = NULL;
        CS_TRY(parse_from(p, op->precedence == POWER ? SIGN : op->precedence + 1, &right));
        if (compared && op->precedence == COMPARISON) {
            CS_TRY(add_operation(p, op->sign, compared, right, &link));
            CS_TRY(add_operation(p, "and", *left, link, left));
        } else {
            CS_TRY(add_operation(p, op->sign, *left, right, left));
        }
        compared = op->precedence == COMPARISON ? right : NULL;
    }
    return CS_OK;
}

static cs_status parse_choice(parser *p, node *result) {
    cs_expression choice = {CS_NODE_CHOICE, .operands = {*result}, .operand_count = 3};
    CS_TRY(parse_from(p, OR, &choice.operands[1]));
    if (!takes(p, "else"))
        return expected(p, "'else'");
    CS_TRY(parse_from(p, CHOICE, &choice.operands[2]));
    return add(p, choice, result);
}

static cs_status parse_from(parser *p, int least_precedence, node *result) {
    if (++p->depth > MAX_DEPTH)
        return cs_fail(CS_BAD_INPUT, "it is nested more than %d deep; simplify it", MAX_DEPTH);
    CS_TRY(parse_operand(p, result));
    CS_TRY(parse_infixes(p, least_precedence, result));
    if (least_precedence == CHOICE && takes(p, "if"))
        CS_TRY(parse_choice(p, result));
    p->depth--;
    return CS_OK;
}

/* Chained comparisons share operands, so a short text can take exponential time to evaluate. */
static int steps_left(node expression, int steps) {
    for (int i = 0; i < expression->operand_count && steps > 0; i++)
        steps = steps_left(expression->operands[i], steps - 1);
    return steps;
}

cs_status cs_expression_parse(cs_pool *pool, const char *text, const cs_expression **expression) {
    if (strlen(text) > MAX_LENGTH)
        return cs_fail(CS_BAD_INPUT, "it has more than %d characters; simplify it", MAX_LENGTH);
    parser p = {pool, text, text, 0};
    CS_TRY(parse_from(&p, CHOICE, expression));
    if (*p.next == '^')
        return expected(&p, "** for a power");
    if (*p.next != '\0')
        return expected(&p, "an operator");
    if (steps_left(*expression, MAX_STEPS) == 0)
        return cs_fail(CS_BAD_INPUT, "it takes more than %d steps; simplify it", MAX_STEPS);
    return CS_OK;
}
