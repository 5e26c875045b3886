/* Places a bank:
 *
 *     cs_placed_bank bank = {0};
 *     status = cs_bank_place(&request, &bank);        // then cs_bank_in_memory(&bank.table)
 *     cs_pool_release(&bank.pool);
 *
 * The bank depends on the options, the noise and the kind of device, but not on the threads. */
#ifndef CS_LIB_PLACEMENT_PLACE_H
#define CS_LIB_PLACEMENT_PLACE_H

#include "lib/bank/source.h"
#include "lib/condition/noise_curve.h"
#include "lib/placement/options.h"

/* Both are called on the caller's thread, and may be NULL. */
typedef struct {
    void (*report)(void *context, double share, int64_t count);
    bool (*should_stop)(void *context);
    void *context;
} cs_placement_watcher;

typedef struct {
    const cs_placement_options *options;
    const cs_noise_curve *noise;
    cs_device_request device;
    cs_placement_watcher watcher;
} cs_placement_request;

/* Templates start at their f_lower: search with --enable-bank-start-frequency. */
typedef struct {
    cs_pool pool;
    cs_named_columns table; /* in order of chirp mass */
    cs_noise_curve noise;   /* as it was used */
} cs_placed_bank;

cs_status cs_bank_place(const cs_placement_request *request, cs_placed_bank *bank);

#endif
