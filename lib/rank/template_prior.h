/* How likely each template is to be the one that best matches a detectable signal. */
#ifndef CS_LIB_RANK_TEMPLATE_PRIOR_H
#define CS_LIB_RANK_TEMPLATE_PRIOR_H

#include "lib/bank/templates.h"
#include "lib/simulate/injection.h"

/* The population holds sources as they occur in a volume, so only their masses and aligned spins
 * count. Without any, detections are taken to be even in log chirp mass, with a mild preference for
 * equal masses and small spins. The priors sum to 1, none is 0, and threads change nothing. */
cs_status cs_template_prior(const cs_bank *bank, cs_injections population, int threads,
                            float *log_prior);

#endif
