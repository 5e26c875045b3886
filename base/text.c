#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

static bool same_name(const char *a, size_t a_length, const char *b, size_t b_length) {
    const char *a_end = a + a_length, *b_end = b + b_length;
    for (;; a++, b++) {
        while (a < a_end && !isalnum((unsigned char)*a))
            a++;
        while (b < b_end && !isalnum((unsigned char)*b))
            b++;
        if (a == a_end || b == b_end)
            return a == a_end && b == b_end;
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
    }
}

bool cs_name_is_one_of(const char *text, size_t length, const char *names) {
    while (*names) {
        const size_t name_length = strcspn(names, "|");
        if (same_name(text, length, names, name_length))
            return true;
        names += name_length + (names[name_length] == '|');
    }
    return false;
}
