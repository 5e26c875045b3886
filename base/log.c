#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static _Thread_local bool is_muted;
static _Thread_local cs_logger destination;

void cs_note(const char *format, ...) {
    if (is_muted)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (destination.write)
        destination.write(destination.context, text);
    else /* On a terminal, first wipe the progress line. */
        fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", text);
}

void cs_log_mute(bool muted) {
    is_muted = muted;
}

void cs_log_to(cs_logger logger) {
    destination = logger;
}

cs_logger cs_log_destination(void) {
    return destination;
}
