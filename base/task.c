#include "base/task.h"

#include <stdio.h>
#include <string.h>

static void *run(void *argument) {
    cs_task *task = argument;
    cs_log_to(task->logger);
    uselocale(task->locale);
    task->status = task->work(task->context);
    snprintf(task->message, sizeof task->message, "%s", cs_error_message());
    return NULL;
}

cs_status cs_task_start(cs_task *task, cs_status (*work)(void *context), void *context) {
    *task = (cs_task){.work = work,
                      .context = context,
                      .logger = cs_log_destination(),
                      .locale = uselocale(NULL)};
    const int error = pthread_create(&task->thread, NULL, run, task);
    task->running = error == 0;
    return error ? cs_fail(CS_FAILED, "cannot start a thread: %s", strerror(error)) : CS_OK;
}

void cs_task_join(cs_task *task) {
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}

cs_status cs_task_result(cs_task *task) {
    cs_task_join(task);
    return task->status == CS_OK ? CS_OK : cs_fail(task->status, "%s", task->message);
}
