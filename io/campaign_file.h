/* A search's injections, from its options. */
#ifndef CS_IO_CAMPAIGN_FILE_H
#define CS_IO_CAMPAIGN_FILE_H

#include "io/strain.h"
#include "lib/simulate/campaign.h"

/* Without an injection file, the campaign is all zeros. Its arrays belong to the pool. */
cs_status cs_campaign_load(cs_pool *pool, const cs_campaign_options *options,
                           const cs_strain_options *strain, const cs_strain_plan *plan, int threads,
                           cs_campaign *campaign);

#endif
