#include "io/report/page.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 600 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n<style>\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:#1d2733;background:#fff;max-width:1120px;"
    "margin:0 auto;padding:24px 20px 48px}\n"
    "h1{font-size:26px;margin:0;overflow-wrap:anywhere}\n"
    "h2{font-size:19px;margin:32px 0 10px;padding-bottom:4px;border-bottom:1px solid #d9dee5}\n"
    "h3{font-size:15px;margin:18px 0 4px}\n"
    ".note,figcaption{color:#566372;font-size:13px;margin:4px 0;overflow-wrap:anywhere}\n"
    ".cards{display:flex;flex-wrap:wrap;gap:12px;margin:16px 0}\n"
    ".cards div{flex:1 1 auto;background:#f2f5f9;border-radius:8px;padding:10px 14px}\n"
    ".cards b{display:block;font-size:19px;white-space:nowrap}\n"
    ".cards span{color:#566372;font-size:13px}\n"
    ".table{overflow-x:auto}\n"
    "table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;width:100%}\n"
    "th,td{padding:4px 8px;text-align:right;border-bottom:1px solid #e8ecf1}\n"
    "td{white-space:nowrap}\nth{color:#566372;font-weight:600;vertical-align:bottom}\n"
    ".words{text-align:left;white-space:normal;overflow-wrap:anywhere;min-width:6em}\n"
    "summary{cursor:pointer;color:#0a62a8;margin:6px 0}\n"
    "figure{display:inline-block;vertical-align:top;margin:10px 0;width:100%}\n"
    "@media(min-width:760px){figure.half{width:48%;margin-right:1%}}\n"
    "img{width:100%;height:auto}\n</style>\n";

void cs_page_begin(FILE *page, const char *title) {
    fputs(head, page);
    cs_page_element(page, "title", "%s", title);
    fputs("</head><body>\n", page);
    cs_page_element(page, "h1", "%s", title);
}

void cs_page_end(FILE *page) {
    fputs("</body></html>\n", page);
}

void cs_page_text(FILE *page, const char *text) {
    size_t length = strnlen(text, MAX_TEXT_BYTES);
    while (length > 0 && (text[length] & 0xc0) == 0x80) /* not inside a UTF-8 character */
        length--;
    for (size_t i = 0; i < length; i++)
        if (strchr("<>&\"'", text[i]))
            fprintf(page, "&#%d;", text[i]);
        else
            fputc(text[i], page);
    if (text[length])
        fputs("…", page);
}

void cs_page_element(FILE *page, const char *tag, const char *format, ...) {
    char text[MAX_TEXT_BYTES + 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(page, "<%s>", tag);
    cs_page_text(page, text);
    fprintf(page, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void cs_page_number(FILE *page, int decimals, double value) {
    if (isnan(value))
        cs_page_cell(page, "–");
    else
        cs_page_cell(page, "%.*f", decimals, value);
}

void cs_page_table_begin(FILE *page, const char *summary, const char *headings) {
    if (summary) {
        fputs("\n<details>", page);
        cs_page_element(page, "summary", "%s", summary);
    }
    fputs("<div class=table><table><tr>", page);
    while (*headings) {
        const int is_words = *headings == '<', length = (int)strcspn(headings, "|");
        cs_page_element(page, is_words ? "th class=words" : "th", "%.*s", length - is_words,
                        headings + is_words);
        headings += length + (headings[length] == '|');
    }
}

void cs_page_row(FILE *page) {
    fputs("</tr>\n<tr>", page);
}

void cs_page_table_end(FILE *page, const char *summary, int64_t rows_left_out) {
    fputs("</tr></table></div>\n", page);
    if (rows_left_out > 0)
        cs_page_note(page, "%lld more rows are not shown.", (long long)rows_left_out);
    if (summary)
        fputs("</details>\n", page);
}
