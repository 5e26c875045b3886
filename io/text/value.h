/* Numbers and times as people write them. Each function returns what is wrong, or NULL. */
#ifndef CS_IO_TEXT_VALUE_H
#define CS_IO_TEXT_VALUE_H

#include <stdint.h>

typedef enum {
    CS_MARK_NONE,
    CS_MARK_POINT,
    CS_MARK_COMMA,
    /* As in 1.234 and 1,234: read as decimal marks, though they could mark thousands. */
    CS_MARK_DOUBTFUL_POINT,
    CS_MARK_DOUBTFUL_COMMA,
    CS_MARK_COUNT
} cs_decimal_mark;

const char *cs_text_to_number(const char *text, double *value, cs_decimal_mark *mark);

const char *cs_text_to_integer(const char *text, int64_t *value);

/* GPS seconds, or a date with an optional time of day, in UTC unless it gives an offset. */
const char *cs_text_to_time(const char *text, double *gps, cs_decimal_mark *mark);

#endif
