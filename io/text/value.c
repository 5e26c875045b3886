#include "io/text/value.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/numeric.h"
#include "lib/gps_time.h"

#define DIGITS "0123456789"

static cs_decimal_mark classify(const char *text, const char *mark) {
    const char *digits = text + strspn(text, "+-");
    const bool like_thousands = mark - digits >= 1 && mark - digits <= 3 && *digits != '0' &&
                                strspn(mark + 1, DIGITS) == 3 && !mark[4];
    if (*mark == '.')
        return like_thousands ? CS_MARK_DOUBTFUL_POINT : CS_MARK_POINT;
    return like_thousands ? CS_MARK_DOUBTFUL_COMMA : CS_MARK_COMMA;
}

const char *cs_text_to_number(const char *text, double *value, cs_decimal_mark *mark) {
    static const char not_a_number[] =
        "it is not a number; use plain digits, with no unit and no marks between thousands, or "
        "put # before a line that is not data";
    static const char typeset_minus[] = "\xE2\x88\x92";
    const bool negated = strncmp(text, typeset_minus, 3) == 0;
    text += negated ? 3 : 0;
    char plain[128];
    const size_t length = strlen(text);
    if (length == 0 || length >= sizeof plain || strspn(text, DIGITS "+-.,eEdD") < length)
        return not_a_number;
    memcpy(plain, text, length + 1);
    char *comma = strchr(plain, ','), *fortran_exponent = strpbrk(plain, "dD"), *end = NULL;
    const char *point = strchr(plain, '.');
    *mark = point ? classify(plain, point) : CS_MARK_NONE;
    if (comma && strspn(comma + 1, DIGITS) > 0) {
        *mark = classify(plain, comma);
        *comma = '.';
    }
    if (fortran_exponent)
        *fortran_exponent = 'e';
    *value = negated ? -strtod(plain, &end) : strtod(plain, &end);
    if (*end)
        return not_a_number;
    return isfinite(*value) ? NULL : "it is too large a number";
}

const char *cs_text_to_integer(const char *text, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end > text && !*end)
        return errno ? "it does not fit a signed 64-bit integer" : NULL;
    double number = 0;
    cs_decimal_mark mark = CS_MARK_NONE;
    if (cs_text_to_number(text, &number, &mark) || number != floor(number) ||
        mark == CS_MARK_DOUBTFUL_COMMA)
        return "it is not a whole number";
    if (fabs(number) > 0x1p53)
        return "its last digits were lost to rounding; save the column as text, with every digit";
    *value = (int64_t)number;
    return NULL;
}

static const char *parse_first(const char *text, const char *const *formats, int count,
                               struct tm *calendar) {
    for (int i = 0; i < count; i++) {
        struct tm parsed = *calendar;
        const char *rest = strptime(text, formats[i], &parsed);
        if (rest && parsed.tm_year >= 80) {
            *calendar = parsed;
            return rest;
        }
    }
    return NULL;
}

static bool parse_date(const char *text, double *gps) {
    static const char *const dates[] = {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y",
                                        "%d-%b-%Y", "%b %d %Y", "%b %d, %Y"};
    static const char *const clocks[] = {"T%T", "T%R", " %I:%M:%S %p", " %I:%M %p", " %T", " %R"};
    struct tm calendar = {0};
    const char *rest = parse_first(text, dates, CS_COUNT_OF(dates), &calendar);
    if (!rest)
        return false;
    struct tm midnight = calendar;
    const time_t day_start = timegm(&midnight);
    if (midnight.tm_mday != calendar.tm_mday)
        return false;

    double fraction = 0;
    const char *after_clock = parse_first(rest, clocks, CS_COUNT_OF(clocks), &calendar);
    if (after_clock) {
        rest = after_clock;
        if (*rest == '.' || *rest == ',') {
            const size_t digits = strspn(++rest, DIGITS);
            for (size_t i = digits; i > 0; i--)
                fraction = (fraction + (rest[i - 1] - '0')) / 10;
            rest += digits;
        }
    }
    rest += strspn(rest, " ");
    if (*rest && strcasecmp(rest, "UTC") != 0 && strcasecmp(rest, "GMT") != 0) {
        rest = strptime(rest, "%z", &calendar);
        if (!rest || *rest)
            return false;
    }
    /* Seconds are added last, so that 23:59:60 is the leap second. */
    const double minute =
        (double)day_start + calendar.tm_hour * 3600 + calendar.tm_min * 60 - calendar.tm_gmtoff;
    *gps = cs_gps_from_unix(minute) + calendar.tm_sec + fraction;
    return true;
}

const char *cs_text_to_time(const char *text, double *gps, cs_decimal_mark *mark) {
    if (!cs_text_to_number(text, gps, mark))
        return fabs(*gps) < 1e11 ? NULL : "it is too large for a GPS time in seconds";
    *mark = CS_MARK_NONE;
    if (parse_date(text, gps))
        return NULL;
    if (strspn(text, DIGITS) <= 2 && text[strspn(text, DIGITS)] == '/')
        return "its day and month could be in either order; write it like 2015-09-14 09:50:45";
    return "it is not a time; give GPS seconds in plain digits or a date like 2015-09-14 "
           "09:50:45, or put # before a line that is not data";
}
