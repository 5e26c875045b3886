#include "lib/bank/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LEAST_CHISQ_BINS = 2, MAX_TILES = 1000 };
static const char BLANKS[] = " \t\r\n";

/* A copy without blanks at either end. */
static cs_status copy_trimmed(cs_pool *pool, const char *text, size_t length, const char **copy) {
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    const size_t skipped = CS_MIN(strspn(text, BLANKS), length);
    char *letters;
    CS_TRY(CS_HOST_ARRAY(pool, letters, length - skipped + 1));
    *copy = memcpy(letters, text + skipped, length - skipped);
    return CS_OK;
}

static cs_status parse_condition(cs_pool *pool, const char *text, size_t length,
                                 cs_bank_rule *rule) {
    const char *condition;
    CS_TRY(copy_trimmed(pool, text, length, &condition));
    if (*condition == '\0' || strcasecmp(condition, "else") == 0)
        return CS_OK;
    return cs_expression_parse(pool, condition, &rule->condition);
}

static cs_status parse_approximant(cs_pool *pool, bool is_last, cs_bank_rule *rule) {
    const size_t length = strcspn(rule->text, ":");
    const char *condition = rule->text + length + (rule->text[length] == ':');
    CS_TRY(copy_trimmed(pool, rule->text, length, &rule->model_name));
    if (*rule->model_name == '\0' || strchr(condition, ':'))
        return cs_fail(CS_BAD_INPUT, "give each MODEL or MODEL:CONDITION as a value of its own");
    CS_TRY(parse_condition(pool, condition, strlen(condition), rule));
    if (!rule->condition && !is_last)
        return cs_fail(CS_BAD_INPUT, "it takes every template, so it must come last; or give it "
                                     "a condition, as in SPAtmplt:mtotal<4");
    return CS_OK;
}

/* Reads a number, and then `separator` or, where `may_end`, the end of the text. */
static bool take_number(const char **text, char separator, bool may_end, double *number) {
    char *end;
    *number = strtod(*text, &end);
    if (end == *text || !isfinite(*number))
        return false;
    end += strspn(end, BLANKS);
    *text = end + (*end != '\0');
    return *end == separator || (may_end && *end == '\0');
}

static cs_status parse_region(cs_pool *pool, cs_bank_rule *rule, cs_tile_set *set) {
    const char *colon = strchr(rule->text, ':');
    if (!colon)
        return cs_fail(CS_BAD_INPUT, "write CONDITION:Q-OFFSET,..., as in mtotal>30:20-15,20-30");
    CS_TRY(parse_condition(pool, rule->text, colon - rule->text, rule));
    cs_tile *tiles;
    CS_TRY(CS_HOST_ARRAY(pool, tiles, MAX_TILES));
    *set = (cs_tile_set){tiles, 0};
    const char *next = colon + 1;
    do {
        if (set->count == MAX_TILES)
            return cs_fail(CS_BAD_INPUT, "it has more than %d tiles", MAX_TILES);
        cs_tile *tile = &tiles[set->count++];
        if (!take_number(&next, '-', false, &tile->q) ||
            !take_number(&next, ',', true, &tile->offset) || tile->q <= 0 || tile->offset < 0)
            return cs_fail(CS_BAD_INPUT,
                           "tile %d is not Q-OFFSET, such as 20-15, with a quality factor above 0 "
                           "and an offset in Hz",
                           set->count);
    } while (*next != '\0');
    return CS_OK;
}

static cs_status blaming(const char *option, const char *text, cs_status status) {
    if (status != CS_OK)
        cs_error_prefix("--%s '%.200s'", option, text);
    return status;
}

static bool is_zero(const char *text) {
    double number;
    return take_number(&text, '\0', true, &number) && number == 0;
}

cs_status cs_bank_rules_parse(const cs_bank_options *options, cs_bank *bank, cs_bank_rules *rules) {
    cs_pool *pool = &bank->pool;
    *rules = (cs_bank_rules){.options = options};
    CS_TRY(CS_HOST_ARRAY(pool, rules->approximants, options->approximants.count));
    for (int i = 0; i < options->approximants.count; i++) {
        cs_bank_rule *rule = &rules->approximants[i];
        rule->text = options->approximants.items[i];
        CS_TRY(blaming("approximant", rule->text,
                       parse_approximant(pool, i == options->approximants.count - 1, rule)));
    }
    if (options->chisq_bins && !is_zero(options->chisq_bins))
        CS_TRY(blaming("chisq-bins", options->chisq_bins,
                       cs_expression_parse(pool, options->chisq_bins, &rules->chisq_bins)));

    bank->tile_set_count = options->sgchisq_locations.count;
    if (bank->tile_set_count > CS_MAX_TILE_SETS)
        return cs_fail(CS_BAD_INPUT, "--sgchisq-locations has more than %d regions",
                       CS_MAX_TILE_SETS);
    if (bank->tile_set_count > 0 && !rules->chisq_bins)
        return cs_fail(CS_BAD_INPUT, "--sgchisq-locations places its tiles by the bins of the "
                                     "power chi-squared; add --chisq-bins");
    CS_TRY(CS_HOST_ARRAY(pool, rules->regions, bank->tile_set_count));
    CS_TRY(CS_HOST_ARRAY(pool, bank->tile_sets, bank->tile_set_count));
    for (int i = 0; i < bank->tile_set_count; i++) {
        cs_bank_rule *rule = &rules->regions[i];
        rule->text = options->sgchisq_locations.items[i];
        CS_TRY(blaming("sgchisq-locations", rule->text,
                       parse_region(pool, rule, &bank->tile_sets[i])));
    }
    return CS_OK;
}

static cs_status test_rule(const cs_bank_rule *rule, const cs_template *templ, bool *holds) {
    double value = 1;
    if (rule->condition)
        CS_TRY(cs_expression_evaluate(rule->condition, templ, &value));
    *holds = value != 0;
    return isnan(value) ? cs_fail(CS_BAD_INPUT, "the condition has no value for this template")
                        : CS_OK;
}

cs_status cs_bank_rules_approximant(const cs_bank_rules *rules, const cs_template *templ,
                                    const char **model_name) {
    for (int i = 0; i < rules->options->approximants.count; i++) {
        const cs_bank_rule *rule = &rules->approximants[i];
        bool holds = false;
        CS_TRY(blaming("approximant", rule->text, test_rule(rule, templ, &holds)));
        *model_name = rule->model_name;
        if (holds)
            return CS_OK;
    }
    return cs_fail(CS_BAD_INPUT, "it meets no condition of --approximant; end with MODEL:else");
}

static cs_status count_bins(const cs_bank_rules *rules, cs_template *templ) {
    double count;
    CS_TRY(cs_expression_evaluate(rules->chisq_bins, templ, &count));
    if (!(count >= LEAST_CHISQ_BINS && count < CS_MAX_CHISQ_BINS + 1))
        return cs_fail(
            CS_BAD_INPUT,
            "it gives %g bins, and must give from %d to %d; bound it with max() or min()", count,
            LEAST_CHISQ_BINS, CS_MAX_CHISQ_BINS);
    templ->chisq_bins = (int32_t)count;
    return CS_OK;
}

cs_status cs_bank_rules_vetoes(const cs_bank_rules *rules, cs_template *templ) {
    templ->chisq_bins = 0;
    if (rules->chisq_bins)
        CS_TRY(blaming("chisq-bins", rules->options->chisq_bins, count_bins(rules, templ)));
    /* As in PyCBC, the last region that holds a template counts. */
    templ->tile_set = -1;
    for (int i = 0; i < rules->options->sgchisq_locations.count; i++) {
        const cs_bank_rule *rule = &rules->regions[i];
        bool holds = false;
        CS_TRY(blaming("sgchisq-locations", rule->text, test_rule(rule, templ, &holds)));
        templ->tile_set = holds ? i : templ->tile_set;
    }
    return CS_OK;
}
