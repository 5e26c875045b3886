/* Requests to stop early: USR1, TERM, or a time limit. */
#ifndef CS_APP_RANKS_STOP_REQUEST_H
#define CS_APP_RANKS_STOP_REQUEST_H

#include <stdbool.h>

/* From now on the signals only make a request. So does cs_now() passing the deadline. */
void cs_stop_listen(double deadline);

/* From any thread. */
bool cs_stop_requested(void);

#endif
