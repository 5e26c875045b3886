/* CSV (RFC 4180) in which text stays text in a spreadsheet. Write errors surface in the commit.
 *
 *     cs_csv csv = {0};
 *     CS_TRY(cs_csv_open(path, "name,ms", &csv));
 *     cs_csv_text(&csv, name); cs_csv_real(&csv, ms, 6); cs_csv_end_row(&csv);
 *     return cs_csv_commit(&csv); */
#ifndef CS_IO_TEXT_CSV_WRITER_H
#define CS_IO_TEXT_CSV_WRITER_H

#include <stdint.h>

#include "io/output_file.h"

typedef struct {
    cs_output_file output;
    bool row_started;
} cs_csv;

/* `header` is the first line, without its end. */
cs_status cs_csv_open(const char *path, const char *header, cs_csv *csv);

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. */
void cs_csv_text(cs_csv *csv, const char *text);
void cs_csv_integer(cs_csv *csv, int64_t value);
/* 9 significant digits give back a float exactly, and 17 a double or a GPS time. */
void cs_csv_real(cs_csv *csv, double value, int digits);
void cs_csv_end_row(cs_csv *csv);

/* Releases everything, whether or not it succeeds. */
cs_status cs_csv_commit(cs_csv *csv);

/* Removes what was not committed. Safe at any time. */
void cs_csv_discard(cs_csv *csv);

#endif
