#include "io/config_source.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/lines.h"

enum { MAX_FILE_BYTES = 4 << 20, MAX_GROWTH = 5, MAX_SETTINGS = 2000, MAX_COMMAS = 200000 };

static const char no_break_space[] = "\xc2\xa0";

typedef struct {
    const char *path, *start, *next;
    char *out;
    int line, settings, commas;
    int depth;           /* of brackets */
    bool wants_value;    /* after an equals sign, or a bracket or comma of a list */
    bool follows_string; /* to which libconfig joins another */
} scanner;

static cs_status refuse(const scanner *scan, const char *problem) {
    return cs_fail(CS_BAD_INPUT, "%s:%d: %s", scan->path, scan->line, problem);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool starts_comment(const char *text) {
    return *text == '#' || starts_with(text, "//") || starts_with(text, "/*");
}

/* Copies a line's end, in any system's spelling, and drops anything else. */
static void skip_character(scanner *scan) {
    const char character = *scan->next++;
    if (character == '\n' || (character == '\r' && *scan->next != '\n')) {
        *scan->out++ = '\n';
        scan->line++;
    }
}

static cs_status skip_comment(scanner *scan) {
    if (!starts_with(scan->next, "/*")) {
        scan->next += strcspn(scan->next, "\r\n");
        return CS_OK;
    }
    const char *end = strstr(scan->next + 2, "*/");
    bool closed = end != NULL;
    for (const char *inner = scan->next + 2; closed && inner < end; inner++)
        closed = !(isspace((unsigned char)inner[0]) && starts_with(inner + 1, "/*"));
    if (!closed)
        return refuse(scan, "this comment is not closed; end it with */");
    while (scan->next < end + 2)
        skip_character(scan);
    return CS_OK;
}

static cs_status copy_string(scanner *scan) {
    if (!scan->wants_value && !scan->follows_string)
        return refuse(scan, "write name = \"text\"; or, for a list, name = [\"a\", \"b\"];");
    const char *end = scan->next + 1;
    while (*end && !strchr("\"\r\n", *end))
        end += end[0] == '\\' && (end[1] == '"' || end[1] == '\\') ? 2 : 1;
    if (*end != '"')
        return refuse(scan, "a quotation mark is not closed on this line");
    scan->out = mempcpy(scan->out, scan->next, end + 1 - scan->next);
    scan->next = end + 1;
    scan->follows_string = true;
    scan->wants_value = false;
    return CS_OK;
}

static cs_status quote_bare_value(scanner *scan) {
    const char *word = scan->next;
    if (*word == '\'' || (unsigned char)*word >= 0x80)
        return refuse(scan, "put text between straight double quotes, \"like this\"");
    while (*scan->next && !strchr(" \t\r\n;,])\"\\", *scan->next) && !starts_comment(scan->next) &&
           !starts_with(scan->next, no_break_space))
        scan->next++;
    /* libconfig would join this to a string that follows; and a path is no place for a comment. */
    const bool joins = scan->next[strspn(scan->next, " \t\r\n")] == '"';
    if (scan->next == word || joins || (*scan->next == '/' && !isdigit((unsigned char)*word)))
        return refuse(scan, "put each text between double quotes, and commas between items");
    char *digits_end;
    (void)strtoll(word, &digits_end, 0);
    const bool long_suffix =
        digits_end > word && digits_end + strspn(digits_end, "L") == scan->next;
    const char *end = long_suffix ? digits_end : scan->next;
    scan->out += sprintf(scan->out, "\"%.*s\"", (int)(end - word), word);
    scan->wants_value = false;
    return CS_OK;
}

static void copy_punctuation(scanner *scan) {
    const char character = *scan->next++;
    if (character == '[' || character == '(')
        scan->depth++;
    if ((character == ']' || character == ')') && scan->depth > 0) {
        scan->depth--;
        char *last = scan->out - 1;
        while (isspace((unsigned char)*last))
            last--;
        if (*last == ',')
            *last = ' ';
    }
    scan->follows_string = false;
    scan->settings += character == '=' || character == ':';
    scan->commas += character == ',';
    scan->wants_value = strchr("=:[(", character) || (character == ',' && scan->depth > 0);
    *scan->out++ = character;
}

static cs_status scan_token(scanner *scan) {
    const char character = *scan->next;
    if (isspace((unsigned char)character)) {
        *scan->out++ = ' ';
        skip_character(scan);
    } else if (starts_with(scan->next, no_break_space)) {
        *scan->out++ = ' ';
        scan->next += strlen(no_break_space);
    } else if (starts_comment(scan->next)) {
        return skip_comment(scan);
    } else if (character == '"') {
        return copy_string(scan);
    } else if (starts_with(scan->next, "@include")) {
        scan->out += sprintf(scan->out, CS_INCLUDE_KEY "%td=", scan->next - scan->start);
        scan->next += strlen("@include");
        scan->settings++;
        scan->wants_value = true;
    } else if (scan->wants_value && !strchr("[](){};,", character)) {
        return quote_bare_value(scan);
    } else {
        copy_punctuation(scan);
    }
    return CS_OK;
}

cs_status cs_config_source(const char *path, cs_pool *pool, const char **source) {
    cs_text_line file;
    const cs_status status = cs_text_load(pool, path, MAX_FILE_BYTES, &file);
    if (status != CS_OK)
        return cs_fail(status, "the configuration file: %s", cs_error_message());
    const char *text = file.rest;
    char *prepared;
    CS_TRY(CS_HOST_ARRAY(pool, prepared, MAX_GROWTH * strlen(text) + 1));
    scanner scan = {.path = path, .start = text, .next = text, .out = prepared, .line = 1};
    while (*scan.next)
        CS_TRY(scan_token(&scan));
    if (scan.settings > MAX_SETTINGS || scan.commas > MAX_COMMAS)
        return cs_fail(CS_BAD_INPUT,
                       "%s: a configuration file may have at most %d settings and %d list items",
                       path, MAX_SETTINGS, MAX_COMMAS);
    cs_pool_drop(pool, text);
    *source = prepared;
    return CS_OK;
}
