/* Host bytes between ranks, of any size. Waiting sleeps, where MPI's own calls would spin. */
#ifndef CS_APP_RANKS_MESSAGES_H
#define CS_APP_RANKS_MESSAGES_H

#include "app/ranks/ranks.h"
#include "lib/pipeline/work_queue.h"

enum { CS_ANY_RANK = -1 };

/* Starts as {0}. It can receive many times, and reuses its memory; release the pool at the end. */
typedef struct {
    cs_pool pool;
    int source;
    size_t bytes;
    char *data; /* aligned to 64 bytes */
} cs_message;

/* To another rank. Messages between two ranks arrive in order. May wait until it is received. */
cs_status cs_ranks_send(int to, const void *data, size_t bytes);

/* `from` is another rank, or CS_ANY_RANK. */
cs_status cs_ranks_receive(int from, cs_message *message);

/* Whether cs_ranks_receive would find a message at once. */
cs_status cs_ranks_probe(int from, bool *waiting);

/* Sleeps between two polls of a wait that began at `since`: the longer the wait, the longer. */
void cs_poll_pause(double since);

/* From rank 0 to a busy rank. It passes other messages, and neither side waits. */
cs_status cs_ranks_interrupt(int to);
bool cs_ranks_take_interruption(void);

/* Every rank calls the rest, in the same order; with one rank they need no MPI. */

/* After a step that only some ranks take, so that a failure ends all of them in good order. Returns
 * this rank's failure, or CS_STOPPED if only another has one. */
cs_status cs_ranks_agree(const cs_ranks *ranks, cs_status status);

/* Each byte becomes the bitwise OR of every rank's. */
cs_status cs_ranks_or(const cs_ranks *ranks, uint8_t *bytes, size_t count);

/* Each value becomes the sum of every rank's, or the largest. */
cs_status cs_ranks_reduce(const cs_ranks *ranks, cs_reduction reduction, int64_t *values,
                          size_t count);

/* Rank r is sent the range sent_to[r] of `sent`, and what it sends fills received_from[r]. */
cs_status cs_ranks_exchange(const cs_ranks *ranks, const void *sent, const cs_byte_range *sent_to,
                            void *received, const cs_byte_range *received_from);

/* From rank 0 to the others. */
cs_status cs_ranks_broadcast(const cs_ranks *ranks, void *data, size_t bytes);

/* `all` holds ranks->count shares of `bytes`; each rank fills in its own and gets the others. */
cs_status cs_ranks_share(const cs_ranks *ranks, void *all, size_t bytes);

#endif
