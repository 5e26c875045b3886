#include "lib/options/words.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static const char BLANKS[] = " \t\r\n";

cs_status cs_words_add(cs_pool *pool, cs_texts *words, const char *text, const char *separators) {
    for (;; text++) {
        const int length = (int)strcspn(text, separators);
        /* Only at powers of two, because growing searches the whole pool. */
        if ((words->count & (words->count - 1)) == 0)
            CS_TRY(CS_GROW_HOST_ARRAY(pool, words->items, 2 * words->count + 1));
        CS_TRY(cs_text_format(pool, &words->items[words->count], "%.*s", length, text));
        words->count++;
        text += length;
        if (!*text)
            return CS_OK;
    }
}

static char *write_quoted(char *out, const char *word) {
    bool plain = *word != '\0';
    for (const char *letter = word; *letter; letter++)
        plain = plain && (isalnum((unsigned char)*letter) || strchr("_-+=:,./@%", *letter));
    if (plain)
        return stpcpy(out, word);
    *out++ = '\'';
    for (; *word; word++)
        out = *word == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, word, 1);
    return stpcpy(out, "'");
}

cs_status cs_words_join(cs_pool *pool, cs_texts words, const char **joined) {
    size_t bytes = 1;
    for (int index = 0; index < words.count; index++)
        bytes += 4 * strlen(words.items[index]) + 3;
    char *out;
    CS_TRY(CS_HOST_ARRAY(pool, out, bytes));
    *joined = out;
    for (int index = 0; index < words.count; index++)
        out = write_quoted(stpcpy(out, index ? " " : ""), words.items[index]);
    return CS_OK;
}

/* From just after the opening quote. Returns the end of the word, or NULL if it is not closed. */
static const char *read_quoted(const char *text, char quote, char *out) {
    for (; *text; text++) {
        const bool escaped = strncmp(text, "'\\''", 4) == 0;
        if (*text == quote && !escaped && (!text[1] || strchr(BLANKS, text[1]))) {
            *out = '\0';
            return text + 1;
        }
        *out++ = *text;
        text += escaped ? 3 : 0;
    }
    return NULL;
}

cs_status cs_words_split(cs_pool *pool, const char *text, cs_texts *words) {
    char *word;
    CS_TRY(CS_HOST_ARRAY(pool, word, strlen(text) + 1));
    while (*(text += strspn(text, BLANKS))) {
        const char *end = text + strcspn(text, BLANKS);
        if (*text == '\'' || *text == '"')
            end = read_quoted(text + 1, *text, word);
        else
            *(char *)mempcpy(word, text, end - text) = '\0';
        if (!end)
            return cs_fail(CS_BAD_INPUT, "the quote is not closed in %.200s", text);
        CS_TRY(cs_words_add(pool, words, word, ""));
        text = end;
    }
    return CS_OK;
}

cs_status cs_option_name_tidy(cs_pool *pool, const char *typed, const char **name) {
    char *letters;
    CS_TRY(CS_HOST_ARRAY(pool, letters, strlen(typed) + 1));
    *name = letters;
    for (; *typed; typed++)
        *letters++ = (char)(*typed == '_' ? '-' : tolower((unsigned char)*typed));
    return CS_OK;
}
