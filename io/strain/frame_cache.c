/* Lists of files. Their rows may hold no number at all, so they are not read as text tables. */
#include <stdlib.h>
#include <string.h>

#include "io/strain/tables.h"
#include "io/text/lines.h"
#include "lib/options/words.h"

enum { MAX_CACHE_BYTES = 1 << 30 };

/* A cache may hold "-" for a time that it does not know. */
static bool lies_outside(const char *start_text, const char *duration_text, cs_span span) {
    const double start = strtod(start_text, NULL), duration = strtod(duration_text, NULL);
    return duration > 0 && start > 0 &&
           (start >= (double)span.end || start + duration <= (double)span.start);
}

static cs_status add_url(cs_pool *pool, const char *url, cs_texts *paths) {
    const char *file = strncmp(url, "file://", 7) == 0 ? strchr(url + 7, '/') : url;
    if (!file || strstr(file, "://"))
        return cs_fail(CS_BAD_INPUT, "%s is not a local file; fetch it first", url);
    return cs_words_add(pool, paths, file, "");
}

static cs_status add_cache_line(cs_pool *pool, const cs_text_line *line, cs_span span,
                                cs_texts *paths) {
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
    return add_url(pool, row.cells[row.count - 1], paths);
}

cs_status cs_frame_cache_read(cs_pool *pool, const char *path, cs_span span, cs_texts *paths) {
    cs_text_line line;
    CS_TRY(cs_text_load(pool, path, MAX_CACHE_BYTES, &line));
    while (cs_text_next_line(&line)) {
        const cs_status status = line.is_comment ? CS_OK : add_cache_line(pool, &line, span, paths);
        if (status != CS_OK) {
            cs_error_prefix("%s, line %lld", path, (long long)line.number);
            return status;
        }
    }
    return CS_OK;
}
