/* A search's injections, from its options. */
#ifndef CS_IO_INJECTION_CAMPAIGN_H
#define CS_IO_INJECTION_CAMPAIGN_H

#include "lib/simulate/campaign.h"
#include "lib/strain/strain.h"

/* Without an injection file, the campaign is all zeros. Release its pool after a failure too. */
cs_status cs_campaign_load(const cs_campaign_options *options, const cs_strain_options *strain,
                           const cs_strain_plan *plan, int threads, cs_campaign *campaign);

#endif
