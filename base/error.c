#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 2048 };
static _Thread_local char message[MESSAGE_BYTES];

void cs_error_set(const char *format, ...) {
    char text[MESSAGE_BYTES]; /* The arguments may include the waiting message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s", text);
}

void cs_error_prefix(const char *format, ...) {
    char context[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    cs_error_set("%s: %s", context, message);
}

const char *cs_error_message(void) {
    return message;
}
