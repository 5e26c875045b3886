/* The options that differ from template to template, parsed. */
#ifndef CS_LIB_BANK_RULES_H
#define CS_LIB_BANK_RULES_H

#include "lib/bank/bank.h"
#include "lib/waveform/expression.h"

typedef struct {
    const char *text;
    const cs_expression *condition; /* NULL: always */
    const char *model_name;         /* for --approximant */
} cs_bank_rule;

typedef struct {
    const cs_bank_options *options;
    cs_bank_rule *approximants, *regions;
    const cs_expression *chisq_bins; /* NULL: none */
} cs_bank_rules;

/* Also fills the bank's tile sets, one for each region. Everything belongs to the bank's pool. */
cs_status cs_bank_rules_parse(const cs_bank_options *options, cs_bank *bank, cs_bank_rules *rules);

/* The first --approximant whose condition the template meets. */
cs_status cs_bank_rules_approximant(const cs_bank_rules *rules, const cs_template *templ,
                                    const char **model_name);

/* Sets chisq_bins and tile_set. */
cs_status cs_bank_rules_vetoes(const cs_bank_rules *rules, cs_template *templ);

#endif
