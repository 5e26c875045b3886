#include "io/text/layout.h"

#include <ctype.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/text/value.h"

enum { LINES_ABOVE_HEADER = 1000 };

static int column_named(const cs_text_schema *format, const char *text, size_t length) {
    for (int column = 0; column < format->column_count; column++)
        if (cs_name_is_one_of(text, length, format->columns[column].names))
            return column;
    return -1;
}

/* One line, read as a header. */
typedef struct {
    cs_text_layout layout;
    int named_count;
    int missing, repeated, in_other_unit; /* columns; -1: none */
} header;

static header read_header(const cs_text_schema *format, const cs_text_line *line, char separator,
                          cs_text_cells *cells) {
    header result = {{.separator = separator, .before_data = *line}, 0, -1, -1, -1};
    int *cell_of = result.layout.cell_of;
    memset(cell_of, -1, sizeof result.layout.cell_of);
    result.layout.cell_count = cs_text_split(line, separator, cells) ? 0 : cells->count;
    for (int cell = 0; cell < result.layout.cell_count; cell++) {
        const char *name = cells->cells[cell], *unit = name + strcspn(name, "([");
        int column = column_named(format, name, strlen(name));
        if (column < 0 && (column = column_named(format, name, unit - name)) >= 0 &&
            cs_name_is_one_of(unit, strlen(unit),
                              "ns|ms|min|h|days|khz|mhz|pc|kpc|gpc|deg|degrees|kg"))
            result.in_other_unit = column;
        if (column < 0)
            continue;
        if (cell_of[column] >= 0)
            result.repeated = column;
        cell_of[column] = cell;
        result.named_count++;
    }
    for (int column = format->column_count - 1; column >= 0; column--)
        if (format->columns[column].required && cell_of[column] < 0)
            result.missing = column;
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
    if (found->missing >= 0)
        return cs_fail(CS_BAD_INPUT, "%s, line %lld: the header lacks a column named %s",
                       table->path, line, columns[found->missing].names);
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

static bool apply_order(const cs_text_schema *format, const char *order, cs_text_layout *layout) {
    memset(layout->cell_of, -1, sizeof layout->cell_of);
    int cell = 0;
    for (; *order && *order != '|'; cell++) {
        const size_t length = strcspn(order, " |");
        const int column = column_named(format, order, length);
        if (column >= 0)
            layout->cell_of[column] = cell;
        order += length + strspn(order + length, " ");
    }
    return cell == layout->cell_count;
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
        apply_order(table->format, orders, layout);
        return CS_OK;
    }
    /* "start,duration" is no title: it says that the columns are not the usual ones. */
    if (partial->named_count > 0 && partial->layout.cell_count == layout->cell_count &&
        partial->layout.before_data.number == layout->before_data.number)
        return accept_header(table, partial, layout);
    for (const char *order = orders; *order; order += strspn(order, "|")) {
        if (apply_order(table->format, order, layout))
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
        if (found.named_count > 0 && found.missing < 0 &&
            (!line.is_comment || fit_comment_to_data(&found.layout, cells)))
            return accept_header(table, &found, layout);
        if (!line.is_comment && found.missing >= 0 && found.named_count >= partial.named_count)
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
    int required = 0;
    while (required + 1 < format->column_count && !format->columns[required].required)
        required++;
    return cs_fail(CS_BAD_INPUT, "%s %s: a line must name the columns, such as %.*s", table->path,
                   line.number ? "has no header" : "is empty",
                   CS_TEXT_NAME(&format->columns[required]));
}
