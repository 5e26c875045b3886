/* The waveforms of a space: each point's model, and the frequency at which it starts. */
#ifndef CS_LIB_PLACEMENT_FAMILY_H
#define CS_LIB_PLACEMENT_FAMILY_H

#include "lib/bank/rules.h"
#include "lib/placement/noise.h"
#include "lib/placement/options.h"

/* Holds pointers into itself, so it is never copied. */
typedef struct {
    cs_space space;
    const cs_match_noise *noise;
    cs_bank_options options;
    cs_bank_rules rules;
    cs_bank owner;     /* of the rules */
    bool is_costly;    /* some waveforms come from LALSimulation */
    bool is_eccentric; /* some are TaylorF2Ecc's */
} cs_family;

/* Checks the ranges, and the waveforms at their corners. Release the family after a failure too. */
cs_status cs_family_make(const cs_placement_options *options, const cs_match_noise *noise,
                         cs_family *family);
void cs_family_release(cs_family *family);

/* Ready to be evaluated, but without its duration. From any thread. */
cs_status cs_family_member(const cs_family *family, const cs_space_point *point,
                           cs_template *templ);

/* The same as it goes into a bank: its own group delay is held to the limit on the length. */
cs_status cs_family_template(const cs_family *family, const cs_space_point *point,
                             cs_template *templ);

/* --approximant, or its default for the ranges. */
cs_texts cs_placement_approximants(const cs_placement_options *options);

#endif
