#include "io/text/csv_writer.h"

#include <string.h>

cs_status cs_csv_open(const char *path, const char *header, cs_csv *csv) {
    csv->row_started = false;
    CS_TRY(cs_output_open(path, &csv->output));
    fprintf(csv->output.stream, "%s\n", header);
    return CS_OK;
}

static FILE *next_cell(cs_csv *csv) {
    if (csv->row_started)
        fputc(',', csv->output.stream);
    csv->row_started = true;
    return csv->output.stream;
}

void cs_csv_text(cs_csv *csv, const char *text) {
    FILE *stream = next_cell(csv);
    /* Spreadsheets trim spaces before they look for a formula, and some split at ';' or tabs. */
    const char initial = text[strspn(text, " ")];
    const bool runs = initial && strchr("=+-@\t\r\n", initial);
    const bool quoted = strpbrk(text, ",;\"\t\r\n");
    if (quoted)
        fputc('"', stream);
    if (runs)
        fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted)
        fputc('"', stream);
}

void cs_csv_integer(cs_csv *csv, int64_t value) {
    fprintf(next_cell(csv), "%lld", (long long)value);
}

void cs_csv_real(cs_csv *csv, double value, int digits) {
    fprintf(next_cell(csv), "%.*g", digits, value);
}

void cs_csv_end_row(cs_csv *csv) {
    fputc('\n', csv->output.stream);
    csv->row_started = false;
}

cs_status cs_csv_commit(cs_csv *csv) {
    return cs_output_commit(&csv->output);
}

void cs_csv_discard(cs_csv *csv) {
    cs_output_discard(&csv->output);
}
