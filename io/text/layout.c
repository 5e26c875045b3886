#include "io/text/layout.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/text/value.h"

enum { LINES_ABOVE_HEADER = 1000, MAX_NAME_BYTES = 64 };

int cs_text_column_named(const cs_text_schema *format, const char *text, size_t length) {
    if (format->column_named) {
        char name[MAX_NAME_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        return length < sizeof name ? format->column_named(name) : -1;
    }
    for (int column = 0; column < format->column_count; column++)
        if (cs_name_is_one_of(text, length, format->columns[column].names))
            return column;
    return -1;
}

int cs_text_column_headed(const cs_text_schema *format, const char *cell, size_t *length) {
    const int whole = cs_text_column_named(format, cell, *length = strlen(cell));
    if (whole >= 0 || !strpbrk(cell, "(["))
        return whole;
    size_t bare = strcspn(cell, "([");
    while (bare > 0 && cell[bare - 1] == ' ')
        bare--;
    const int column = cs_text_column_named(format, cell, bare);
    *length = column >= 0 ? bare : *length;
    return column;
}

/* The names of a column that is needed, or NULL. */
static const char *find_missing(const cs_text_schema *format, const bool *present) {
    if (format->lacks)
        return format->lacks(present);
    for (int column = 0; column < format->column_count; column++)
        if (format->columns[column].required && !present[column])
            return format->columns[column].names;
    return NULL;
}

/* One line, read as a header. */
typedef struct {
    cs_text_layout layout;
    int named_count;
    const char *missing;
    int repeated, in_other_unit; /* columns; -1: none */
} header;

static header read_header(const cs_text_schema *format, const cs_text_line *line, char separator,
                          cs_text_cells *cells) {
    header result = {{.separator = separator, .header_separator = separator, .before_data = *line},
                     0,
                     NULL,
                     -1,
                     -1};
    bool present[CS_TEXT_MAX_COLUMNS] = {false};
    memset(result.layout.cell_of, -1, sizeof result.layout.cell_of);
    result.layout.cell_count = cs_text_split(line, separator, cells) ? 0 : cells->count;
    for (int cell = 0; cell < result.layout.cell_count; cell++) {
        size_t length = 0;
        const int column = cs_text_column_headed(format, cells->cells[cell], &length);
        if (column < 0)
            continue;
        const char *unit = cells->cells[cell] + length;
        if (cs_name_is_one_of(unit, strlen(unit),
                              "ns|ms|min|h|days|khz|mhz|pc|kpc|gpc|deg|degree|degrees|kg"))
            result.in_other_unit = column;
        if (present[column] && !format->column_named)
            result.repeated = column;
        present[column] = true;
        result.layout.cell_of[column] = cell;
        result.named_count++;
    }
    result.missing = find_missing(format, present);
    return result;
}

static header best_header(const cs_text_schema *format, const cs_text_line *line,
                          cs_text_cells *cells) {
    /* Several tabs in a row line columns up; they do not stand for columns without names. */
    const char *separators = memmem(line->text, line->length, "\t\t", 2) ? ";, \t" : ";,\t ";
    header best = read_header(format, line, separators[0], cells);
    for (int i = 1; separators[i]; i++) {
        const header other = read_header(format, line, separators[i], cells);
        if (other.named_count > best.named_count)
            best = other;
    }
    return best;
}

static int count_values(const cs_text_cells *cells, int *others) {
    int values = 0;
    *others = 0;
    for (int i = 0; i < cells->count; i++) {
        double value = 0;
        cs_decimal_mark mark = CS_MARK_NONE;
        if (!cs_text_to_number(cells->cells[i], &value, &mark) ||
            !cs_text_to_time(cells->cells[i], &value, &mark))
            values++;
        else if (*cells->cells[i])
            (*others)++;
    }
    return values;
}

/* The separator that makes most sense of a line as data. Returns whether it looks like data. */
static bool guess_separator(const cs_text_line *line, cs_text_cells *cells,
                            cs_text_layout *layout) {
    int best_values = -1, best_others = 0;
    for (const char *separator = ";, \t"; *separator; separator++) {
        int others = 0;
        cs_text_split(line, *separator, cells);
        const int values = count_values(cells, &others);
        if (best_values < 0 || 2 * values - others > 2 * best_values - best_others) {
            best_values = values;
            best_others = others;
            layout->separator = *separator;
            layout->cell_count = cells->count;
        }
    }
    return best_values > 0 && best_values >= best_others;
}

/* numpy writes the header as a comment. One counts if it fits the row that follows. */
static bool fit_comment_to_data(cs_text_layout *layout, cs_text_cells *cells) {
    cs_text_line line = layout->before_data;
    while (cs_text_next_line(&line) && line.is_comment)
        continue;
    if (line.is_comment)
        return true;
    cs_text_layout data = *layout;
    const bool is_data = guess_separator(&line, cells, &data);
    if (data.cell_count == layout->cell_count) {
        layout->separator = data.separator;
        return is_data;
    }
    return layout->separator != ' ' && !cs_text_split(&line, layout->separator, cells) &&
           cells->written_count == layout->cell_count && is_data;
}

static cs_status accept_header(const cs_text_table *table, const header *found,
                               cs_text_layout *layout) {
    const cs_text_column *columns = table->format->columns;
    const long long line = found->layout.before_data.number;
    if (found->missing)
        return cs_fail(CS_BAD_INPUT, "%s, line %lld: the header lacks a column named %s",
                       table->path, line, found->missing);
    if (found->repeated >= 0)
        return cs_fail(CS_BAD_INPUT, "%s, line %lld: two columns both give %.*s; remove one",
                       table->path, line, CS_TEXT_NAME(&columns[found->repeated]));
    if (found->in_other_unit >= 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s, line %lld: column %.*s is in a unit that is not converted; use "
                       "seconds, hertz, radians, megaparsecs and solar masses",
                       table->path, line, CS_TEXT_NAME(&columns[found->in_other_unit]));
    *layout = found->layout;
    return CS_OK;
}

/* Returns its number of cells. */
static int apply_order(const cs_text_schema *format, const char *order, cs_text_layout *layout) {
    memset(layout->cell_of, -1, sizeof layout->cell_of);
    int cell = 0;
    for (; *order && *order != '|'; cell++) {
        const size_t length = strcspn(order, " |");
        const int column = cs_text_column_named(format, order, length);
        if (column >= 0)
            layout->cell_of[column] = cell;
        order += length + strspn(order + length, " ");
    }
    return cell;
}

static cs_status lay_out_without_header(const cs_text_table *table, cs_text_line line,
                                        const header *partial, cs_text_cells *cells,
                                        cs_text_layout *layout) {
    const char *orders = table->format->layouts;
    bool has_text = false, has_data = false;
    while (!has_data) {
        layout->before_data = line;
        if (!cs_text_next_line(&line))
            break;
        has_text |= !line.is_comment;
        has_data = !line.is_comment && guess_separator(&line, cells, layout);
    }
    if (!has_data && has_text)
        return cs_fail(CS_BAD_INPUT,
                       "%s has no rows of numbers in plain digits; the columns should be: %s",
                       table->path, orders);
    if (!has_data) {
        layout->cell_count = apply_order(table->format, orders, layout);
        return CS_OK;
    }
    /* "start,duration" is no title: it says that the columns are not the usual ones. */
    if (partial->named_count > 0 && partial->layout.cell_count == layout->cell_count &&
        partial->layout.before_data.number == layout->before_data.number)
        return accept_header(table, partial, layout);
    for (const char *order = orders; *order; order += strspn(order, "|")) {
        if (apply_order(table->format, order, layout) == layout->cell_count)
            return CS_OK;
        order += strcspn(order, "|");
    }
    return cs_fail(CS_BAD_INPUT,
                   "%s, line %lld has %d column%s; name them in a header, or give: %s", table->path,
                   (long long)line.number, layout->cell_count, layout->cell_count == 1 ? "" : "s",
                   orders);
}

cs_status cs_text_find_layout(const cs_text_table *table, cs_text_line start, cs_text_cells *cells,
                              cs_text_layout *layout) {
    const cs_text_schema *format = table->format;
    header partial = {0};
    cs_text_line line = start;
    for (int i = 0, rows = 0; i < LINES_ABOVE_HEADER && cs_text_next_line(&line); i++) {
        header found = best_header(format, &line, cells);
        if (found.named_count > 0 && !found.missing &&
            (!line.is_comment || fit_comment_to_data(&found.layout, cells)))
            return accept_header(table, &found, layout);
        if (!line.is_comment && found.missing && found.named_count >= partial.named_count)
            partial = found;
        /* What lies above a header is passed over, so a header must not come after data. */
        int others = 0;
        if (!line.is_comment && guess_separator(&line, cells, layout) &&
            !cs_text_split(&line, layout->separator, cells))
            rows += count_values(cells, &others) > 1 && others == 0;
        if (rows > 0)
            break;
    }
    if (format->layouts)
        return lay_out_without_header(table, start, &partial, cells, layout);
    if (partial.named_count > 0)
        return accept_header(table, &partial, layout);
    const char *missing = find_missing(format, (const bool[CS_TEXT_MAX_COLUMNS]){false});
    const char *needed = missing ? missing : "";
    return cs_fail(CS_BAD_INPUT, "%s %s: a line must name the columns, such as %.*s", table->path,
                   line.number ? "has no header" : "is empty", (int)strcspn(needed, "|"), needed);
}
