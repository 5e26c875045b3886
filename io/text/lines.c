#include "io/text/lines.h"

#include <ctype.h>
#include <string.h>

#include "base/numeric.h"
#include "io/text/stream.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

cs_status cs_text_load(cs_pool *pool, const char *path, int64_t max_bytes, cs_text_line *line) {
    *line = (cs_text_line){0};
    cs_text_stream stream = {0};
    cs_status status = cs_text_stream_open(path, max_bytes, &stream);
    if (status == CS_OK)
        status = cs_text_stream_rest(&stream, pool, &line->rest);
    cs_text_stream_close(&stream);
    return status;
}

/* A spreadsheet's error values look like comments, and passing over them would lose a row. */
static bool starts_comment(const char *text) {
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"};
    if (*text != '#')
        return false;
    for (int i = 0; i < CS_COUNT_OF(errors); i++)
        if (starts_with(text, errors[i]))
            return false;
    return true;
}

bool cs_text_next_line(cs_text_line *line) {
    while (*line->rest) {
        const char *start = line->rest, *end = start + strcspn(start, "\r\n");
        line->rest = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
        line->number++;
        const char *first = start + strspn(start, " \t");
        line->is_comment = starts_comment(first) || *first == '%';
        line->text = line->is_comment ? first + strspn(first, "#% ") : start;
        line->length = end - line->text;
        const bool is_empty = strspn(line->text, " \t,;\"") >= line->length;
        if (!is_empty && !starts_with(first, "```"))
            return true;
    }
    return false;
}

static bool is_padding(char c, char separator) {
    return c == ' ' || (c == '\t' && separator != '\t');
}

static bool ends_cell(char c, char separator) {
    return c == separator || (separator == ' ' && c == '\t');
}

/* The clock time after a date, or the unit after a name, is no cell of its own. */
static bool continues_cell(const char *at, const char *end) {
    if (end - at < 4 || at[0] != ' ')
        return false;
    const bool is_clock = isdigit((unsigned char)at[1]) && (at[2] == ':' || at[3] == ':');
    return is_clock || at[1] == '(' || at[1] == '[';
}

/* Returns where the cell ends, or NULL if its quote is never closed. */
static const char *copy_cell(const char *at, const char *end, char separator, char **out) {
    const char *cell = *out;
    if (at < end && *at == '"') {
        for (at++;; at++) {
            if (at == end)
                return NULL;
            if (*at == '"' && (++at == end || *at != '"'))
                break;
            if (*out > cell || *at != ' ')
                *(*out)++ = *at;
        }
    }
    for (; at < end; at++) {
        if (ends_cell(*at, separator) && !continues_cell(at, end))
            break;
        if (is_padding(*at, separator) && starts_comment(at + 1)) {
            at = end;
            break;
        }
        *(*out)++ = *at;
    }
    while (*out > cell && is_padding((*out)[-1], ' '))
        (*out)--;
    *(*out)++ = '\0';
    return at;
}

const char *cs_text_split(const cs_text_line *line, char separator, cs_text_cells *cells) {
    cells->count = cells->written_count = 0;
    if (line->length > CS_TEXT_MAX_LINE)
        return "the line is longer than 16384 characters";
    char *out = cells->storage;
    const char *end = line->text + line->length;
    for (const char *at = line->text; at <= end; at++) {
        while (at < end && is_padding(*at, separator))
            at++;
        const bool after_blank = at > line->text && is_padding(at[-1], ' ');
        if ((at == end && separator == ' ') || (at < end && after_blank && starts_comment(at)))
            break;
        if (cells->written_count == CS_TEXT_MAX_CELLS)
            return "the line has more than 512 cells";
        const char *cell = cells->cells[cells->written_count++] = out;
        if (!(at = copy_cell(at, end, separator, &out)))
            return "a quote is not closed on this line";
        if (*cell)
            cells->count = cells->written_count;
    }
    return NULL;
}
