/* A function on a thread of its own, whose failure surfaces in the thread that waits for it. */
#ifndef CS_BASE_TASK_H
#define CS_BASE_TASK_H

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/log.h"

/* Starts as {0}. */
typedef struct {
    cs_status (*work)(void *context);
    void *context;
    cs_logger logger;
    locale_t locale;
    pthread_t thread;
    bool running;
    cs_status status;
    char message[2048];
} cs_task;

cs_status cs_task_start(cs_task *task, cs_status (*work)(void *context), void *context);

/* Leaves the task's status in the task, and this thread's waiting message alone. Safe at any time.
 */
void cs_task_join(cs_task *task);

/* Joins, and fails as the task did. */
cs_status cs_task_result(cs_task *task);

#endif
