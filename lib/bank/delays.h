/* What grouping knows of each template: its group delay at a few frequencies. */
#ifndef CS_LIB_BANK_DELAYS_H
#define CS_LIB_BANK_DELAYS_H

#include "lib/bank/bank.h"

enum { CS_DELAY_PROBES = 16 };

/* In seconds, from the lowest frequency up. */
typedef struct {
    float at[CS_DELAY_PROBES];
} cs_delay_curve;

typedef struct {
    cs_pool pool;
    const cs_search_settings *settings;
    const cs_bank *bank;
    int threads;
    double frequencies[CS_DELAY_PROBES];
    float *durations; /* between the outermost probes; NaN for a template that joins no group */
    cs_delay_curve *curves; /* NULL for a large bank, where they would take gigabytes */
} cs_bank_delays;

/* The arrays hold share.count equal shares, of which this fills in the rank's. The caller releases
 * delays->pool, even on failure. */
cs_status cs_delays_measure(const cs_search_settings *settings, const cs_bank *bank,
                            cs_bank_share share, cs_bank_delays *delays);

/* The curves of some rows, which are measured again unless they were kept. */
cs_status cs_delays_of_rows(const cs_bank_delays *delays, const int32_t *rows, int32_t count,
                            cs_delay_curve *curves);

#endif
