/* Failures: a status travels up, and its message waits in the failing thread. */
#ifndef CS_BASE_ERROR_H
#define CS_BASE_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the program's exit statuses. */
typedef enum { CS_OK = 0, CS_FAILED = 1, CS_BAD_INPUT = 2, CS_STOPPED = 75 } cs_status;

void cs_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts context, such as a file's name, and a colon before the waiting message. */
void cs_error_prefix(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *cs_error_message(void);

/* return cs_fail(CS_BAD_INPUT, "%s: ...", path); a macro, so that analysers see the status. */
#define cs_fail(status, ...) (cs_error_set(__VA_ARGS__), (cs_status)(status))

/* Passes a failure up. Keep what needs releasing in a caller, usually in a cs_pool. */
#define CS_TRY(call)                                                                               \
    do {                                                                                           \
        const cs_status tried_ = (call);                                                           \
        if (tried_ != CS_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#ifdef __cplusplus
}
#endif
#endif
