/* Lines for the user, on standard error. */
#ifndef CS_BASE_LOG_H
#define CS_BASE_LOG_H

#include <stdbool.h>

void cs_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define cs_warn(...) cs_note("warning: " __VA_ARGS__)

/* For the calling thread: work that every rank repeats should speak once. */
void cs_log_mute(bool muted);

#endif
