/* Large arrays between ranks: by NCCL where every rank has its own GPU, else by MPI. */
#ifndef CS_APP_RANKS_EXCHANGE_H
#define CS_APP_RANKS_EXCHANGE_H

#include "app/ranks/hardware.h"
#include "lib/options/search.h"

/* Resolves CS_TRANSPORT_AUTO, and refuses NCCL where it cannot work. */
cs_status cs_exchange_choose(const cs_hardware *hardware, cs_transport *transport);

/* Every rank calls it. The host array `all` holds ranks->count shares of `bytes`; each rank fills
 * in its own and gets the others. */
cs_status cs_exchange_share(const cs_ranks *ranks, cs_device *device, cs_transport transport,
                            void *all, size_t bytes);

#endif
