/* The triggers of all units as one stream, in memory that does not grow with their number. */
#ifndef CS_LIB_PIPELINE_MERGE_H
#define CS_LIB_PIPELINE_MERGE_H

#include "lib/bank/plan.h"
#include "lib/cluster/thinning.h"
#include "lib/pipeline/unit_store.h"

/* Passes every trigger of a complete store through `thinning`, and finishes that. The store's
 * units are chunks x the plan's slices. */
cs_status cs_trigger_merge(const cs_unit_store *store, const cs_bank_plan *plan,
                           cs_thinning *thinning);

#endif
