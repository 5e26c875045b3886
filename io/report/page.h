/* The report's HTML. Text from files reaches the page only through cs_page_text and its callers. */
#ifndef CS_IO_REPORT_PAGE_H
#define CS_IO_REPORT_PAGE_H

#include <stdint.h>
#include <stdio.h>

#define CS_FORMATS(place) __attribute__((format(printf, place, (place) + 1)))

/* Tables stop here, so that the page stays small. */
enum { CS_PAGE_MAX_ROWS = 100 };

void cs_page_begin(FILE *page, const char *title);
void cs_page_end(FILE *page);

/* Escaped, and cut short if very long. */
void cs_page_text(FILE *page, const char *text);

/* `tag` may carry attributes; the content is text. */
void cs_page_element(FILE *page, const char *tag, const char *format, ...) CS_FORMATS(3);

#define cs_page_cell(page, ...) cs_page_element(page, "td", __VA_ARGS__)
#define cs_page_words(page, text) cs_page_element(page, "td class=words", "%s", text)
#define cs_page_note(page, ...) cs_page_element(page, "p class=note", __VA_ARGS__)

/* A dash for NaN. */
void cs_page_number(FILE *page, int decimals, double value);

/* `headings` are parted by '|'; one that starts with '<' heads a column of words. A table with a
 * `summary` starts folded away. */
void cs_page_table_begin(FILE *page, const char *summary, const char *headings);
void cs_page_row(FILE *page);
void cs_page_table_end(FILE *page, const char *summary, int64_t rows_left_out);

#endif
