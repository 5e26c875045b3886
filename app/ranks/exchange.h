/* Large arrays between ranks: by MPI, or on request by NCCL. */
#ifndef CS_APP_RANKS_EXCHANGE_H
#define CS_APP_RANKS_EXCHANGE_H

#include "app/ranks/hardware.h"
#include "lib/options/search.h"

/* Resolves CS_TRANSPORT_AUTO, and refuses NCCL where it cannot work. */
cs_status cs_exchange_choose(const cs_hardware *hardware, cs_transport *transport);

/* Every rank calls it. The host array `all` holds ranks->count shares of `bytes`; each rank fills
 * in its own and gets the others. If NCCL hangs, it ends the job and does not return. */
cs_status cs_exchange_share(const cs_ranks *ranks, cs_device *device, cs_transport transport,
                            void *all, size_t bytes);

#endif
