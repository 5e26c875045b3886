/* The workloads of `bench search`. */
#ifndef CS_APP_BENCH_SEARCH_CASES_H
#define CS_APP_BENCH_SEARCH_CASES_H

#include "lib/options/options.h"

/* A list of them ends with a name of NULL. */
typedef struct {
    const char *name, *value;
} cs_setting;

typedef enum { CS_BANK_AS_GIVEN, CS_BANK_SHUFFLED, CS_BANK_WITH_BLACK_HOLES } cs_bank_change;

typedef struct {
    const char *name;
    const cs_setting *ranges;     /* of the bank that is placed where none is given */
    const cs_setting *options[4]; /* of the search; a later list overrides an earlier */
    const cs_setting *glitches;   /* of `simulate`, or NULL */
    double snr_threshold;         /* 0: each that the user names */
    cs_bank_change bank_change;
    bool observed;              /* its noise is like O3's, or the user's; else the design curve */
    bool cuts_across_templates; /* so a sample of the bank gives other triggers than the whole */
} cs_search_case;

#define CS_SEARCH_CASE_NAMES                                                                       \
    "production|production-quiet|low|subsolar|quiet|wide|shuffled|mixed|stress|raw-stress"

extern const cs_search_case cs_search_cases[];
extern const int cs_search_case_count;

/* `settings` may be NULL. */
cs_status cs_set_all(cs_options *options, const cs_setting *settings);
cs_status cs_set_number(cs_options *options, const char *name, double value);

#endif
