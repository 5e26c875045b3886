/* Ends the job when a host is lost. MPI itself waits a quarter of an hour, or for ever, for one
 * that is cut off or frozen. */
#ifndef CS_APP_RANKS_WATCH_H
#define CS_APP_RANKS_WATCH_H

#include "app/ranks/ranks.h"

/* Every rank calls both. Between them, once any rank has been silent for ranks->timeout, the others
 * exit with ranks->stopped_status, whatever they are doing. It needs MPI_THREAD_MULTIPLE. */
cs_status cs_watch_start(const cs_ranks *ranks);

/* Does nothing unless the watch was started. */
void cs_watch_end(void);

#endif
