/* Lists of files. Their rows may hold no number at all, so they are not read as text tables. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "io/strain/tables.h"
#include "io/text/lines.h"
#include "lib/options/words.h"

enum { MAX_CACHE_BYTES = 1 << 30 };

/* A cache may hold "-" for a time that it does not know. */
static bool lies_outside(const char *start_text, const char *duration_text, cs_span span) {
    char *after_start = NULL;
    const double start = strtod(start_text, &after_start), duration = strtod(duration_text, NULL);
    return after_start > start_text && duration > 0 &&
           (start >= (double)span.end || start + duration <= (double)span.start);
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* With its colon; 0 for a plain path. */
static size_t scheme_length(const char *url) {
    size_t length = 0;
    while (isalnum((unsigned char)url[length]) || (url[length] && strchr("+.-", url[length])))
        length++;
    const bool has_scheme = url[length] == ':' &&
                            (url[length + 1] == '/' || strncasecmp(url, "file:", length + 1) == 0);
    return has_scheme && length > 0 ? length + 1 : 0;
}

static bool is_remote(const char *url) {
    return scheme_length(url) > 0 && strncasecmp(url, "file:", 5) != 0;
}

/* Without a query or a fragment, and with %20 and the like turned back. */
static cs_status decode(cs_pool *pool, const char *text, const char **decoded) {
    char *out = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, out, strlen(text) + 1));
    *decoded = out;
    for (; *text && *text != '?' && *text != '#'; text++)
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out++ = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    return CS_OK;
}

/* LAL ignores the host, and writes paths as they are; other programs encode them. */
static cs_status path_of(cs_pool *pool, const char *url, const char **path) {
    *path = url;
    if (exists(url))
        return CS_OK;
    const char *decoded = NULL;
    *path += scheme_length(url);
    if (strncmp(*path, "//", 2) == 0 && strchr(*path + 2, '/'))
        *path = strchr(*path + 2, '/');
    CS_TRY(decode(pool, *path, &decoded));
    if (!exists(*path) && exists(decoded))
        *path = decoded;
    return CS_OK;
}

static const char *file_name(const char *url) {
    const char *slash = strrchr(url, '/');
    return slash ? slash + 1 : url;
}

static int by_file_name(const void *left, const void *right) {
    return strcmp(file_name(*(const char *const *)left), file_name(*(const char *const *)right));
}

/* Data-finding servers list each copy of a file, and other hosts' disks may be mounted here. */
cs_status cs_urls_to_paths(cs_pool *pool, cs_texts *urls) {
    const char **local = NULL;
    int local_count = 0, kept = 0;
    CS_TRY(CS_HOST_ARRAY(pool, local, urls->count));
    for (int i = 0; i < urls->count; i++)
        if (!is_remote(urls->items[i]))
            local[local_count++] = urls->items[i];
    qsort((void *)local, local_count, sizeof *local, by_file_name);
    for (int i = 0; i < urls->count; i++) {
        const char *url = urls->items[i], *path = NULL;
        if (is_remote(url) && bsearch(&url, local, local_count, sizeof *local, by_file_name))
            continue;
        CS_TRY(path_of(pool, url, &path));
        if (is_remote(url) && !exists(path))
            return cs_fail(CS_BAD_INPUT, "%s is not a local file; fetch it first", url);
        urls->items[kept++] = path;
    }
    urls->count = kept;
    return CS_OK;
}

/* A relative path starts from the working folder, as in LAL, or else from the cache's own. */
static cs_status add_url(cs_pool *pool, const char *cache, const char *url, cs_texts *urls) {
    const char *beside = NULL;
    if (url[0] != '/' && scheme_length(url) == 0 && !exists(url))
        CS_TRY(
            cs_text_format(pool, &beside, "%.*s%s", (int)(file_name(cache) - cache), cache, url));
    return cs_words_add(pool, urls, beside && exists(beside) ? beside : url, "");
}

static cs_status add_cache_line(cs_pool *pool, const char *cache, const cs_text_line *line,
                                cs_span span, cs_texts *urls) {
    enum { OBSERVATORY, DESCRIPTION, START, DURATION, URL, COLUMNS };
    cs_text_cells row;
    const char *fault = cs_text_split(line, ' ', &row);
    if (fault)
        return cs_fail(CS_BAD_INPUT, "%s", fault);
    if (row.count != 1 && row.count != COLUMNS)
        return cs_fail(CS_BAD_INPUT,
                       "it has %d columns; give one path a line, in quotes if it has blanks, or "
                       "LAL's five: observatory description start duration URL",
                       row.count);
    if (row.count == COLUMNS && lies_outside(row.cells[START], row.cells[DURATION], span))
        return CS_OK;
    return add_url(pool, cache, row.cells[row.count - 1], urls);
}

cs_status cs_frame_cache_read(cs_pool *pool, const char *path, cs_span span, cs_texts *urls) {
    cs_text_line line;
    CS_TRY(cs_text_load(pool, path, MAX_CACHE_BYTES, &line));
    while (cs_text_next_line(&line)) {
        const cs_status status =
            line.is_comment ? CS_OK : add_cache_line(pool, path, &line, span, urls);
        if (status != CS_OK) {
            cs_error_prefix("%s, line %lld", path, (long long)line.number);
            return status;
        }
    }
    return CS_OK;
}
