/* A text file as lines, and a line as cells: the lower half of io/text/table.h. */
#ifndef CS_IO_TEXT_LINES_H
#define CS_IO_TEXT_LINES_H

#include "base/pool.h"

enum { CS_TEXT_MAX_LINE = 16384, CS_TEXT_MAX_CELLS = 512 };

/* Copy it to look ahead. */
typedef struct {
    const char *rest;
    const char *text; /* the current line, after any comment sign; not terminated */
    size_t length;
    int64_t number;
    bool is_comment;
} cs_text_line;

typedef struct {
    char *cells[CS_TEXT_MAX_CELLS];
    int count; /* up to the last cell that is not empty */
    int written_count;
    char storage[CS_TEXT_MAX_LINE + 2];
} cs_text_cells;

/* Loads a whole file, which may be gzipped, and places `line` before its first line. To read a long
 * one in pieces, set line.rest to each block of a cs_text_stream. */
cs_status cs_text_load(cs_pool *pool, const char *path, int64_t max_bytes, cs_text_line *line);

/* Moves to the next line that holds more than blanks and separators; false at the end. */
bool cs_text_next_line(cs_text_line *line);

/* A separator of ' ' stands for any run of blanks and tabs. Returns what is wrong, or NULL. */
const char *cs_text_split(const cs_text_line *line, char separator, cs_text_cells *cells);

#endif
