/* Lines for the user: on standard error, unless the thread has a logger. */
#ifndef CS_BASE_LOG_H
#define CS_BASE_LOG_H

#include <stdbool.h>

void cs_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define cs_warn(...) cs_note("warning: " __VA_ARGS__)

/* For the calling thread: work that every rank repeats should speak once. */
void cs_log_mute(bool muted);

/* {0} is standard error. A cs_task starts with the logger of the thread that starts it. */
typedef struct {
    void (*write)(void *context, const char *line);
    void *context;
} cs_logger;

/* Both are for the calling thread. */
void cs_log_to(cs_logger logger);
cs_logger cs_log_destination(void);

#endif
