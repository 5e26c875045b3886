/* What PyCBC does to a job's triggers before it writes them: clustering across segments and chunks,
 * then the cuts, then keeping only the loudest. Each step moves what it keeps to the front. */
#ifndef CS_LIB_CLUSTER_THINNING_H
#define CS_LIB_CLUSTER_THINNING_H

#include "lib/bank/templates.h"
#include "lib/cluster/contest.h"

/* For all the triggers of some templates, in order of bank row, then time. Returns how many stay.
 */
int64_t cs_cluster_and_cut(const cs_trigger_cuts *cuts, int32_t cluster_samples,
                           cs_trigger *triggers, int64_t count);

/* For all the triggers of some intervals, in any order, which it does not keep. Of equals, the
 * first by bank row and time wins. */
cs_status cs_keep_loudest(const cs_trigger_rules *rules, const cs_bank *bank, cs_trigger *triggers,
                          int64_t *count);

#endif
