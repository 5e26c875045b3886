/* LIGO_LW's syntax and limits. Files from its own writers are in oracle/test_ligolw.py. */
#include <stdio.h>

#include "io/ligolw.h"
#include "io/parameter_file.h"
#include "tests/support/harness.h"
#include "tests/support/memory_file.h"

#define HEAD "<?xml version='1.0'?>\n<!DOCTYPE LIGO_LW SYSTEM \"ligolw_dtd.txt\">\n<LIGO_LW>\n"
#define COLUMN(name, type) "<Column Name=\"" name "\" Type=\"" type "\"/>"
#define TABLE(name, columns, rows)                                                                 \
    "<Table Name=\"" name "\">" columns "<Stream Delimiter=\",\" Type=\"Local\">\n" rows           \
    "</Stream></Table>"
#define MASSES COLUMN("mass1", "real_4") COLUMN("mass2", "real_4")
#define BANK(rows) HEAD TABLE("sngl_inspiral:table", MASSES, rows) "</LIGO_LW>"

static cs_pool pool;
static cs_parameter_table table;

static cs_status read_as(cs_parameter_use use, const char *text) {
    cs_pool_release(&pool);
    return cs_parameter_file_read(&pool, test_file(text), use, 50000, &table);
}

static void old_and_new_banks_hold_floats_with_f_lower_in_alpha6(void **state) {
    (void)state;
    static const char *const files[] = {
        HEAD TABLE("sngl_inspiral:table",
                   COLUMN("process:process_id", "int_8s") MASSES COLUMN("alpha6", "real_4")
                       COLUMN("spin1z", "real_4"),
                   "0,1.4,1.3,27,,\n0,9,8,20,.5\n") "</LIGO_LW>",
        HEAD "<!-- old --><LIGO_LW>" TABLE("process:table", COLUMN("comment", "lstring"), "\"\"")
            TABLE(
                "sngl_inspiralgroup:sngl_inspiral:table",
                COLUMN("sngl_inspiralgroup:sngl_inspiral:event_id", "ilwd:char")
                    MASSES COLUMN("sngl_inspiral:alpha6", "real_4") COLUMN("spin1z", "real_4")
                        COLUMN("search", "lstring"),
                "\"sngl_inspiral:event_id:0\", 1.4e+00 ,1.3,27,0,\"a, \\\"b\\\" &amp; c\\\\\",\r\n"
                "\"sngl_inspiral:event_id:1\",9,8,20,0.5,,") "</LIGO_LW></LIGO_LW>"};
    for (int i = 0; i < CS_COUNT_OF(files); i++) {
        assert_ok(read_as(CS_FOR_TEMPLATES, files[i]));
        assert_int_equal(table.count, 2);
        assert_true(table.holds_floats);
        assert_close(table.numbers[CS_MASS1][0], 1.4F, 0);
        assert_close(table.numbers[CS_F_LOWER][1], 20, 0);
        assert_close(cs_parameter_or(&table, 0, CS_SPIN1Z, 0), 0, 0);
        assert_close(table.numbers[CS_SPIN1Z][1], 0.5, 0);
        assert_int_equal(table.lines[1], 6 + i);
    }
}

static char long_text[3 << 20];

static void a_long_table_on_one_line_is_read_whole(void **state) {
    (void)state;
    char *end = stpcpy(long_text, HEAD "<Table Name='sim_inspiral'>" COLUMN("waveform", "lstring")
                                      COLUMN("geocent_end_time", "int_4s")
                                          COLUMN("geocent_end_time_ns", "int_4s") "<Stream>");
    for (int row = 0; row < 50000; row++)
        end += sprintf(end, "\"a model with the number %d\",%d,250000000,", row, row);
    stpcpy(end, "</Stream></Table></LIGO_LW>");
    assert_ok(read_as(CS_FOR_INJECTIONS, long_text));
    assert_int_equal(table.count, 50000);
    for (int row = 0; row < 50000; row++) {
        char model[64];
        snprintf(model, sizeof model, "a model with the number %d", row);
        assert_string_equal(table.approximants[row], model);
        assert_close(table.numbers[CS_GPS_TIME][row], row + 0.25, 0);
    }
    stpcpy(end, "\"one more\",1,1</Stream></Table></LIGO_LW>");
    assert_refused(read_as(CS_FOR_INJECTIONS, long_text), "more than the 50000 rows");
}

static void faults_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {BANK("1,2,\n3,x"), "line 6: column mass2, value \"x\""},
        {BANK("1,nan"), "not a finite number"},
        {BANK("1,2,\n3"), "its last row 1 values"},
        {BANK("1,2\n3,4"), "a ',' is missing after the value of mass2"},
        {BANK("1,\"2"), "quote is not closed"},
        {BANK("1,2&half;"), "&half; is not known"},
        {BANK("1,2<b>5</b>"), "holds the element <b>"},
        {HEAD TABLE("sngl_inspiral", MASSES, "1,2"), "cut short"},
        {HEAD TABLE("sngl_inspiral", MASSES, "1,2") "</Table>", "damaged"},
        {HEAD TABLE("sngl_inspiral", "", "1,2") "</LIGO_LW>", "no Column"},
        {HEAD TABLE("sim_inspiral", MASSES, "1,2") "</LIGO_LW>", "has no sngl_inspiral table"},
        {HEAD TABLE("sngl_inspiral", MASSES, "") TABLE("sngl_inspiral", MASSES, ""), "a second"},
        {HEAD "<Table Name='sngl_inspiral'><Stream Type='Remote'>", "of Type \"Local\""},
        {"<!DOCTYPE LIGO_LW [<!ENTITY a 'b'>]><LIGO_LW/>", "declarations"},
        {"<!DOCTYPE html><html/>", "not LIGO_LW"}};
    for (int i = 0; i < CS_COUNT_OF(cases); i++)
        assert_refused(read_as(CS_FOR_TEMPLATES, cases[i][0]), cases[i][1]);
}

static const char *repeated(const char *start, const char *part, int count) {
    char *end = stpcpy(long_text, start);
    while (count-- > 0)
        end = stpcpy(end, part);
    return long_text;
}

static void limits_are_kept(void **state) {
    (void)state;
#define OPEN HEAD "<Table Name='sngl_inspiral'>"
    const cs_parameter_use use = CS_FOR_TEMPLATES;
    assert_refused(read_as(use, repeated(HEAD, "<LIGO_LW>", CS_LIGOLW_MAX_DEPTH)), "nested");
    assert_refused(read_as(use, repeated(HEAD "<!--", "ab", 1 << 20)), "longer than 1 MB");
    assert_refused(read_as(use, repeated(OPEN, MASSES, 257)), "more than 512 columns");
    assert_refused(read_as(use, repeated(OPEN MASSES "<Stream>", "1", 20000)), "16384");
    cs_pool_release(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_and_new_banks_hold_floats_with_f_lower_in_alpha6),
        cmocka_unit_test(a_long_table_on_one_line_is_read_whole),
        cmocka_unit_test(faults_are_named), cmocka_unit_test(limits_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
