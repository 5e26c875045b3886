#include "tests/support/harness.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "io/text/table.h"
#include "io/text/value.h"
#include "lib/gps_time.h"
#include "tests/support/memory_file.h"

enum { START, WIDTH, HASH, MODEL };
static const cs_text_column columns[] = {{"start|gps_start", CS_TEXT_TIME, true},
                                         {"width", CS_TEXT_NUMBER, true},
                                         {"hash", CS_TEXT_INTEGER, false},
                                         {"model", CS_TEXT_WORD, false}};
static const cs_text_schema format = {columns, 4, "start width|- start width -", .max_rows = 3};

static cs_pool pool;
static cs_text_table table;

static cs_status read_bytes(const cs_text_schema *as, const void *bytes, size_t size) {
    cs_pool_release(&pool);
    return cs_text_table_read(&pool, test_file_of_bytes(bytes, size), as, &table);
}

static cs_status read_as(const cs_text_schema *as, const char *text) {
    return read_bytes(as, text, strlen(text));
}

static size_t gzip(const char *text, unsigned char *packed, size_t room) {
    z_stream packer = {.next_in = (unsigned char *)text,
                       .avail_in = (unsigned)strlen(text),
                       .next_out = packed,
                       .avail_out = (unsigned)room};
    require(deflateInit2(&packer, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK &&
                deflate(&packer, Z_FINISH) == Z_STREAM_END && deflateEnd(&packer) == Z_OK,
            "cannot pack");
    return packer.total_out;
}

static void gzipped_tables_are_read_whole_or_refused(void **state) {
    (void)state;
    enum { ROWS = 100000 };
    static char text[16 * ROWS];
    static unsigned char packed[sizeof text];
    char *end = stpcpy(text, "\xEF\xBB\xBF");
    for (int row = 0; row < ROWS; row++)
        end += sprintf(end, "%d 0.25\r\n", 100000 + row);
    const cs_text_schema long_table = {columns, 4, "start width", .max_rows = ROWS + 1};
    const size_t size = gzip(text, packed, sizeof packed);
    const size_t appended = size + gzip("7 1", packed + size, sizeof packed - size);
    assert_ok(read_bytes(&long_table, packed, appended));
    assert_int_equal(table.row_count, ROWS + 1);
    for (int row = 0; row < ROWS; row++)
        require(table.columns[START].numbers[row] == 100000 + row && table.lines[row] == row + 1,
                "row %d is misread", row);
    assert_refused(read_bytes(&format, packed, size), "once it is unpacked");
    assert_refused(read_bytes(&long_table, packed, size - 1), "cut short");
    packed[size - 6] ^= 1;
    assert_refused(read_bytes(&long_table, packed, size), "damaged");
}

static void every_spelling_gives_the_same_table(void **state) {
    (void)state;
    static const char *const spellings[] = {
        "start,width\n1126259462.5,0.25\n1126259470,2\n",
        "\xEF\xBB\xBFWIDTH (s) ; GPS start\r\n0,25;1126259462,5\r\n;\r\n2;1126259470",
        "Gates of run 3,,\n,,\nstart,width,\n1126259462.5,.25,\n1126259470,2e0,\n",
        "start,note,width\n1126259462.5,\"a, \"\"b\"\"\",0.25\n1126259470,,2\n",
        "sep=;\r\"start\";\"width\"\r\"1126259462.5\";\"0.25\"\r\"1126259470\";\"2\"\r",
        "\tstart\twidth\n0\t1126259462.5\t0.25\n1\t1126259470\t2\n",
        "start\t\twidth\n1126259462.5\t0.25\n1126259470\t\t2\n",
        "# width start\n2.5e-01 1.1262594625e+09\n2 1126259470\n",
        "# width,start\n2.5D-01 1126259462.5\n2 1126259470\n",
        "# start and width of gates\n  1126259462.5 \t 0.25  # loud\n\n% old\n1126259470 2\n",
        "My gates\n1126259462.5, 0.25\n1126259470, 2\n",
        "1126259462.5;0,25\n1126259470;2\n",
        "1126259462,5 0,25\n1126259470 2\n",
        "1126259462,5\t0,25\n1126259470\t2\n",
        "```\n0 1126259462.5 0.25 9\n1 1126259470 2 9\n```\n",
        "2015-09-14 09:50:45.5 0.25\n2015-09-14T11:50:53+02:00 2\n",
        "start,width\n14 Sep 2015 09:50:45.5 UTC,0.25\n14.09.2015 9:50:53 AM,2\n"};
    for (size_t i = 0; i < sizeof spellings / sizeof spellings[0]; i++) {
        require(read_as(&format, spellings[i]) == CS_OK, "%zu: %s", i, cs_error_message());
        const double *starts = table.columns[START].numbers, *widths = table.columns[WIDTH].numbers;
        require(table.row_count == 2 && starts[0] == 1126259462.5 && starts[1] == 1126259470 &&
                    widths[0] == 0.25 && widths[1] == 2,
                "spelling %zu is misread", i);
        assert_null(table.columns[HASH].integers);
    }
}

static void integers_and_words_are_kept_whole(void **state) {
    (void)state;
    assert_ok(read_as(&format, "start,width,hash,model\n1,2,-5296217040737561734, Taylor F2 \n\n"
                               "3,4,12.0,\n"));
    assert_true(table.columns[HASH].integers[0] == -5296217040737561734);
    assert_int_equal(table.columns[HASH].integers[1], 12);
    assert_string_equal(table.columns[MODEL].words[0], "Taylor F2");
    assert_string_equal(table.columns[MODEL].words[1], "");
    assert_refused(cs_text_table_refuse(&table, 1, WIDTH, "at most %d", 3),
                   "line 4, column width, value \"4\": at most 3");
}

static void faults_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"start,width\n1,nan\n", "line 2, column width, value \"nan\": it is not a number"},
        {"start,width\n1,1e999\n", "too large"},
        {"start,width\n1,\n", "the cell is empty"},
        {"start,width\n#N/A,2\n", "not a time"},
        {"start,width\n1,2,5\n", "2 columns, but this line 3"},
        {"start,width\n1\n", "2 columns, but this line 1"},
        {"start,width\n1,\"2\n", "quote is not closed"},
        {"start;width\n1;1,234\n", "decimals or thousands"},
        {"start;width\n1,5;1.234\n", "its point could mark"},
        {"start;width\n1,5;1,234\n2.5;1\n", "its comma could mark"},
        {"start,width\n01/02/2015,1\n", "either order"},
        {"start,width\n2015-02-30,1\n", "not a time"},
        {"start,width,hash\n1,2,-5.29622E+18\n", "lost to rounding"},
        {"start,width,hash\n1,2,9223372036854775808\n", "64-bit"},
        {"start,width [ms]\n1,2\n", "unit"},
        {"start,duration\n1,2\n", "lacks a column named width"},
        {"start,gps_start,width\n1,2,3\n", "both give start"},
        {"model,start,width\nTotal,1,2\n", "totals"},
        {"x1 2\n3 4\n", "line 1, column start"},
        {"1 2\nstart width\n3 4\n", "line 2, column start"},
        {"1 2 3\n", "has 3 columns"},
        {"nothing here\n", "no rows of numbers"},
        {"1 2\n1 2\n1 2\n1 2\n", "more than the 3 rows"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_refused(read_as(&format, cases[i][0]), cases[i][1]);
    const cs_text_schema with_header = {columns, 4, NULL, .max_rows = 3};
    assert_refused(read_as(&with_header, "1,2\n"), "no header");
    assert_refused(read_as(&with_header, ""), "is empty");
    assert_refused(cs_text_table_read(&pool, "/dev/zero", &format, &table), "not plain text");
    assert_refused(cs_text_table_read(&pool, "/", &format, &table), "directory");
}

static void tables_may_be_empty(void **state) {
    (void)state;
    static const char *const spellings[] = {"", "# nothing\n", "start,width\n"};
    for (int i = 0; i < 3; i++) {
        assert_ok(read_as(&format, spellings[i]));
        assert_int_equal(table.row_count, 0);
        assert_non_null(table.columns[START].numbers);
    }
    cs_pool_release(&pool);
}

static void leap_seconds_are_counted(void **state) {
    (void)state;
    static const char *const dates[] = {"2016-12-31T23:59:59Z", "2016-12-31 23:59:60", "2017/1/1"};
    for (int i = 0; i < 3; i++) {
        double gps = 0;
        cs_decimal_mark mark;
        assert_null(cs_text_to_time(dates[i], &gps, &mark));
        assert_close(gps, 1167264016 + i, 0);
    }
    char text[CS_UTC_TEXT_SIZE];
    cs_gps_to_utc_text(1167264018, text);
    assert_string_equal(text, "2017-01-01T00:00:00");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_spelling_gives_the_same_table),
                                       cmocka_unit_test(gzipped_tables_are_read_whole_or_refused),
                                       cmocka_unit_test(integers_and_words_are_kept_whole),
                                       cmocka_unit_test(faults_are_named),
                                       cmocka_unit_test(tables_may_be_empty),
                                       cmocka_unit_test(leap_seconds_are_counted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
