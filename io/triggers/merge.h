/* The triggers of all units as one stream, in memory that does not grow with their number. */
#ifndef CS_IO_TRIGGERS_MERGE_H
#define CS_IO_TRIGGERS_MERGE_H

#include "io/triggers/journal.h"
#include "lib/bank/plan.h"
#include "lib/cluster/thinning.h"

/* Passes every trigger of a complete journal through `thinning`, and finishes that. The journal's
 * units are chunks x the plan's slices. */
cs_status cs_trigger_merge(const cs_journal *journal, const cs_bank_plan *plan,
                           cs_thinning *thinning);

#endif
