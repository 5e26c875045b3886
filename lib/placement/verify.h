/* The coverage of a bank, for given signals or for random ones from ranges. */
#ifndef CS_LIB_PLACEMENT_VERIFY_H
#define CS_LIB_PLACEMENT_VERIFY_H

#include "lib/bank/source.h"
#include "lib/placement/coverage.h"
#include "lib/placement/fitting.h"
#include "lib/placement/options.h"

typedef struct {
    const cs_verify_options *options;
    const cs_noise_curve *noise;
    cs_bank_source bank;
    /* With neither, signals are drawn uniformly from the cube of lib/placement/space.h. */
    cs_waveforms signals;
    cs_bank_source signal_table;
    cs_device_request device;
} cs_verify_request;

/* The coverage's signals belong to the pool. */
cs_status cs_bank_verify(const cs_verify_request *request, cs_pool *pool, cs_coverage *coverage);

#endif
