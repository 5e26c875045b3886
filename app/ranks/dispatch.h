/* Ranks report a finished unit and draw the next. Rank 0 searches like the others, while a second
 * thread there answers them. Between start and end, nothing else may communicate. */
#ifndef CS_APP_RANKS_DISPATCH_H
#define CS_APP_RANKS_DISPATCH_H

#include "app/ranks/ranks.h"
#include "lib/pipeline/coordinator.h"

typedef struct cs_dispatch cs_dispatch;

/* The coordinator is used on rank 0 only, from either of its threads. */
cs_status cs_dispatch_start(const cs_ranks *ranks, cs_coordinator *coordinator,
                            cs_dispatch **dispatch);

/* `finished` is NULL the first time. The chunk is CS_NO_CHUNK when this rank has no more to do;
 * CS_STOPPED says that the job ends early. */
cs_status cs_dispatch_next(cs_dispatch *dispatch, const cs_unit_report *finished,
                           cs_assignment *next);

/* Whether to give up the unit in hand: some rank has failed or was asked to stop. */
bool cs_dispatch_stopping(cs_dispatch *dispatch);

/* Takes how this rank's work ended, and frees the dispatch. Returns CS_OK only if every rank's
 * ended well, and all units are stored; CS_STOPPED if another rank's did not. */
cs_status cs_dispatch_end(cs_dispatch *dispatch, cs_status status);

#endif
