#include "lib/options/value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "lib/options/words.h"

/* The word's position among "a|b|c", or -1. *spelling is where it starts there. */
static int find_choice(const char *choices, const char *word, const char **spelling) {
    for (int position = 0;; position++) {
        const size_t length = strcspn(choices, "|");
        *spelling = choices;
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return position;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

static cs_status choose(const char *choices, cs_pool *pool, const char **word, unsigned *position) {
    const char *spelling;
    const int found = find_choice(choices, *word, &spelling);
    if (found < 0)
        return cs_fail(CS_BAD_INPUT, "'%s' is not one of %s", *word, choices);
    *position = found;
    return cs_text_format(pool, word, "%.*s", (int)strlen(*word), spelling);
}

static cs_status check_range(const cs_option *option, const char *word, double value) {
    const double least = option->range.least, most = option->range.most;
    if (!option->range.checked ||
        (value <= most && (option->range.excludes_least ? value > least : value >= least)))
        return CS_OK;
    const char *bound = option->range.excludes_least ? "above" : "at least";
    if (isinf(most))
        return cs_fail(CS_BAD_INPUT, "%s is out of range; it must be %s %.15g", word, bound, least);
    return cs_fail(CS_BAD_INPUT, "%s is out of range; it must be %s %.15g and at most %.15g", word,
                   bound, least, most);
}

static bool is_blank(const char *text) {
    return text[strspn(text, " \t\r")] == '\0';
}

static cs_status read_real(const cs_option *option, const char *word, double *value) {
    char *end;
    *value = strtod(word, &end);
    if (end == word || !is_blank(end))
        return cs_fail(CS_BAD_INPUT, "'%s' is not a number%s", word,
                       strchr(word, ',') ? "; use a point for decimals, and no commas" : "");
    if (!isfinite(*value))
        return cs_fail(CS_BAD_INPUT, "'%s' is not a finite number", word);
    return check_range(option, word, *value);
}

static cs_status convert_real(const cs_option *option, cs_pool *pool, const char **word,
                              double *value) {
    CS_TRY(read_real(option, *word, value));
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, *value);
        if (strtod(text, NULL) == *value)
            break;
    }
    return cs_text_format(pool, word, "%s", text);
}

static cs_status convert_integer(const cs_option *option, cs_pool *pool, const char **word,
                                 void *field) {
    double real;
    CS_TRY(read_real(option, *word, &real));
    if (real != floor(real))
        return cs_fail(CS_BAD_INPUT, "%s is not a whole number", *word);
    char *end;
    errno = 0;
    int64_t value = strtoll(*word, &end, 10);
    const bool plain_digits = is_blank(end) && errno == 0;
    if (option->type == CS_OPTION_INT ? fabs(real) > INT_MAX : !plain_digits && fabs(real) > 0x1p53)
        return cs_fail(CS_BAD_INPUT, "%s is too large", *word);
    if (!plain_digits)
        value = (int64_t)real;
    if (option->type == CS_OPTION_INT)
        *(int *)field = (int)value;
    else
        *(int64_t *)field = value;
    return cs_text_format(pool, word, "%" PRId64, value);
}

/* K, M, G and T are powers of 1024, as for Slurm; KB, MB, GB and TB are powers of 1000. */
static cs_status convert_bytes(const cs_option *option, cs_pool *pool, const char **word,
                               size_t *bytes) {
    char *end;
    double value = strtod(*word, &end);
    const char *spelling;
    const int unit = find_choice("|K|M|G|T|B|KiB|MiB|GiB|TiB|bytes|KB|MB|GB|TB",
                                 end + strspn(end, " "), &spelling);
    const int power = unit % 5;
    value *= pow(unit >= 10 ? 1000 : 1024, power);
    if (end == *word || unit < 0 || !(value == 0 || (value >= 1 && value < 0x1p62)))
        return cs_fail(CS_BAD_INPUT, "'%s' is not a size such as 512M or 1.5G", *word);
    CS_TRY(check_range(option, *word, value));
    *bytes = (size_t)value;
    return cs_text_format(pool, word, "%zu", *bytes);
}

static cs_status convert_flag(const char **word, bool *value) {
    const char *spelling;
    const int position = find_choice("false|true|no|yes|off|on|0|1", *word, &spelling);
    if (position < 0)
        return cs_fail(CS_BAD_INPUT, "'%s' is neither true nor false", *word);
    *value = position % 2;
    *word = *value ? "true" : "false";
    return CS_OK;
}

/* Replaces *word with its one standard spelling. */
static cs_status convert_word(const cs_option *option, cs_pool *pool, const char **word,
                              void *field) {
    unsigned position;
    if (is_blank(*word))
        return cs_fail(CS_BAD_INPUT, "the value is empty");
    switch (option->type) {
    case CS_OPTION_FLAG:
        return convert_flag(word, field);
    case CS_OPTION_CHOICE:
        return choose(option->choices, pool, word, field);
    case CS_OPTION_BYTES:
        return convert_bytes(option, pool, word, field);
    case CS_OPTION_REAL:
    case CS_OPTION_REALS:
        return convert_real(option, pool, word, field);
    case CS_OPTION_INT:
    case CS_OPTION_INT64:
        CS_TRY(convert_integer(option, pool, word, field));
        return option->choices ? choose(option->choices, pool, word, &position) : CS_OK;
    default:
        if (option->choices)
            CS_TRY(choose(option->choices, pool, word, &position));
        *(const char **)field = *word;
        return CS_OK;
    }
}

cs_status cs_option_convert(const cs_option *option, cs_texts words, cs_pool *pool, void *field,
                            const char **resolved) {
    if (!cs_option_is_list(option)) {
        if (words.count != 1)
            return cs_fail(CS_BAD_INPUT, "takes one value, not %d", words.count);
        *resolved = words.items[0];
        return convert_word(option, pool, resolved, field);
    }
    double *numbers;
    cs_texts spelt = {.count = words.count};
    CS_TRY(CS_HOST_ARRAY(pool, numbers, words.count));
    CS_TRY(CS_HOST_ARRAY(pool, spelt.items, words.count));
    const bool numeric = option->type == CS_OPTION_REALS;
    for (int index = 0; index < words.count; index++) {
        const char **word = &spelt.items[index];
        *word = words.items[index];
        CS_TRY(convert_word(option, pool, word, numeric ? (void *)&numbers[index] : (void *)word));
    }
    if (numeric)
        *(cs_reals *)field = (cs_reals){numbers, words.count};
    else
        *(cs_texts *)field = spelt;
    return cs_words_join(pool, spelt, resolved);
}
