/* Ranks as threads of this process, for what uses lib/pipeline/team.h. */
#ifndef CS_TESTS_SUPPORT_THREAD_TEAM_H
#define CS_TESTS_SUPPORT_THREAD_TEAM_H

#include "lib/pipeline/team.h"

enum { MOST_TEAM_RANKS = 8 };

/* Gives each rank's status. `work` must not assert, as only the first thread may. */
void run_team(int count, cs_status (*work)(void *context, const cs_work_queue *queue),
              void *context, cs_status statuses[MOST_TEAM_RANKS]);

#endif
