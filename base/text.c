#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

cs_status cs_text_format(cs_pool *pool, const char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *written;
    CS_TRY(CS_HOST_ARRAY(pool, written, bytes));
    va_start(arguments, format);
    vsnprintf(written, bytes, format, arguments);
    va_end(arguments);
    *text = written;
    return CS_OK;
}
