#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/options.h"
#include "tests/support/harness.h"

typedef enum { MEAN, MEDIAN } average;

typedef struct {
    const char *name;
    double cutoff;
    int order;
    int64_t start;
    bool padded;
    average method;
    cs_texts files, gates;
    cs_reals rates;
} settings;

#define FIELD(member) CS_FIELD(settings, member)

static const cs_option rows[] = {
    {.heading = "All"},
    {.name = "name", FIELD(name), .flags = CS_INCIDENTAL},
    {.name = "low-cutoff", FIELD(cutoff), .preset = "30", CS_ABOVE(0)},
    {.name = "order", FIELD(order), CS_BETWEEN(-1, 7)},
    {.name = "start", FIELD(start)},
    {.name = "padded", FIELD(padded)},
    {.name = "method", FIELD(method), .choices = "mean|median", .preset = "median"},
    {.name = "frame-files", .alias = "strain-files", FIELD(files)},
    {.name = "gates", FIELD(gates), .flags = CS_REPEATS},
    {.name = "rates", FIELD(rates), .flags = CS_COMMAS, .preset = "1 2", .implied = "7 8 9"},
    {.name = "fft-backends", .type = CS_OPTION_TEXTS, .flags = CS_IGNORED},
    {.name = "factor", .type = CS_OPTION_INT, .choices = "1", .flags = CS_IGNORED, .help = "why"},
    {.name = "bank-veto", .flags = CS_REFUSED, .help = "there is no such veto"},
};
static const cs_option_table table = {CS_OPTION_TABLE(rows, settings), .config_argument = true};

static cs_options *options;
static char folder[] = "/tmp/chirpsieve-options-XXXXXX";

static cs_status parse_all(char *const *arguments) {
    int count = 0;
    while (arguments[count])
        count++;
    cs_options_free(options);
    return cs_options_parse(&table, count, arguments, &options);
}

#define parse(...) parse_all((char *[]){__VA_ARGS__, NULL})
#define parsed ((const settings *)cs_options_settings(options))

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

static cs_status parse_config(const char *text) {
    write_file("main.cfg", text);
    return parse("main.cfg");
}

static cs_resolved_option resolved(const char *name) {
    int count;
    const cs_resolved_option *all = cs_options_resolved(options, &count);
    for (int index = 0; index < count; index++)
        if (strcmp(all[index].name, name) == 0)
            return all[index];
    return (cs_resolved_option){.value = "absent"};
}

static void flags_are_read_as_argparse_reads_them(void **state) {
    (void)state;
    assert_ok(parse("--order", "-1", "--strain-files", "a", "b c", "--padded", "--name=x=y",
                    "--start", "9007199254740993", "--method", "MEAN", "--gates", "g", "--gates",
                    "h", "--rates", "-1e-3,.5", "-2", "--fft-backends", "mkl", "fftw",
                    "--memory-limit", "1.5G", "--threads=3"));
    assert_true(parsed->order == -1 && parsed->padded && parsed->method == MEAN);
    assert_true(parsed->start == 9007199254740993 && parsed->cutoff == 30);
    assert_string_equal(parsed->name, "x=y");
    assert_true(parsed->files.count == 2 && parsed->gates.count == 2 && parsed->rates.count == 3);
    assert_true(parsed->rates.items[0] == -1e-3 && parsed->rates.items[2] == -2);
    assert_true(cs_options_device(options).memory_limit == 3U << 29);
    assert_true(cs_option_given(options, "frame-files") && !cs_option_given(options, "low-cutoff"));
    assert_string_equal(resolved("frame-files").value, "a 'b c'");
    assert_true(resolved("order").affects_results && !resolved("name").affects_results);
    assert_false(resolved("threads").affects_results || resolved("fft-backends").affects_results);
}

static void equal_settings_resolve_to_equal_text(void **state) {
    (void)state;
    assert_ok(parse("--low-cutoff", "1", "--low-cutoff", "3.0e1", "--order", "4.0", "--padded=no",
                    "--rates"));
    assert_string_equal(resolved("low-cutoff").value, "30");
    assert_string_equal(resolved("order").value, "4");
    assert_string_equal(resolved("padded").value, "absent");
    assert_string_equal(resolved("rates").value, "7 8 9");
}

static void bad_flags_are_refused_by_name(void **state) {
    (void)state;
    assert_refused(parse("--low-cutof", "3"), "the nearest is --low-cutoff");
    assert_refused(parse("--strain", "3"), "the nearest is --strain-files");
    assert_refused(parse("--bank-veto", "x"), "--bank-veto is not supported: there is no such");
    assert_refused(parse("--order", "--padded"), "--order needs a value");
    assert_ok(parse("--factor", "1"));
    assert_refused(parse("--factor", "4"), "--factor: any value but 1 is not supported: why");
    assert_refused(parse("--order", "8"), "--order: 8 is out of range");
    assert_refused(parse("--order", "2.5"), "not a whole number");
    assert_refused(parse("--start", "1e30"), "too large");
    assert_refused(parse("--low-cutoff", "0"), "above 0");
    assert_refused(parse("--low-cutoff", "nan"), "not a finite number");
    assert_refused(parse("--low-cutoff", "30,5"), "use a point");
    assert_refused(parse("--method", "mode"), "not one of mean|median");
    assert_refused(parse("--memory-limit", "3 apples"), "not a size");
    assert_refused(parse("--name="), "empty");
    assert_refused(parse("a.cfg", "b.cfg"), "unexpected argument 'b.cfg'");
}

static void files_are_read_as_users_write_them(void **state) {
    (void)state;
    assert_ok(parse_config(
        "\xef\xbb\xbf# it's \"a\r\nlow-cutoff\xc2\xa0= 20\xc2\xa0;\r\nstart = 3000000000\r"
        "Frame_Files = [\"a#b\",\n \"c//\" \"d\", ]; /* x/*.h5 */ rates = [1, 2.5];\n"
        "padded: 1; method = mean; order = 3L // no newline"));
    assert_true(parsed->cutoff == 20 && parsed->start == 3000000000 && parsed->order == 3);
    assert_true(parsed->padded && parsed->method == MEAN && parsed->rates.items[1] == 2.5);
    assert_string_equal(resolved("frame-files").value, "'a#b' c//d");
    assert_ok(parse("--config", "main.cfg", "--strain-files", "z", "--padded=false"));
    assert_true(parsed->files.count == 1 && !parsed->padded && parsed->cutoff == 20);
}

static void includes_start_from_the_including_file(void **state) {
    (void)state;
    write_file("site.cfg", "order = 1; start = 5;");
    write_file("main.cfg", "@include \"site.cfg\"\norder = 2;");
    char path[sizeof folder + 16];
    snprintf(path, sizeof path, "%s/main.cfg", folder);
    assert_int_equal(chdir("/"), 0);
    const cs_status status = parse(path);
    assert_int_equal(chdir(folder), 0);
    assert_ok(status);
    assert_true(parsed->order == 2 && parsed->start == 5);
}

static void what_libconfig_would_misread_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\norder = 2.7;", "main.cfg:2: order: 2.7 is not a whole"},
        {"order = 4294967297;", "out of range"},
        {"low-cutoff = 1e999;", "not a finite"},
        {"low-cutoff = .;", "not a number"},
        {"low-cutoff = 30,5;", "main.cfg:1: syntax error"},
        {"start = 1 000;", "syntax error"},
        {"rates = [1 2];", "syntax error"},
        {"frame-files = \"a\", \"b\";", "for a list, name = ["},
        {"order = [1, 2];", "takes one value"},
        {"padded = 2;", "neither true nor false"},
        {"order = 1; order = 2;", "duplicate"},
        {"frame-files = \"a\";\nstrain-files = \"b\";", "already set at main.cfg:1"},
        {"ordre = 1;", "unknown option ordre; the nearest is order"},
        {"order = 1;\n/* open\nstart = 2;", "main.cfg:2: this comment is not closed"},
        {"/* open\nstart = 2; /* shut */", "not closed"},
        {"name = \"open;\nstart = 2;", "not closed"},
        {"name = 'x';", "double quotes"},
        {"name = data/*.h5; /* */", "double quotes"},
        {"all = { order = 1; };", "holds a group"},
        {"@include \"/\"", "Is a directory"},
        {"@include \"main.cfg\"", "include itself"},
    };
    for (int index = 0; index < CS_COUNT_OF(cases); index++)
        assert_refused(parse_config(cases[index][0]), cases[index][1]);
    assert_refused(parse("absent.cfg"), "absent.cfg: No such file");
    assert_refused(parse("/dev/zero"), "must be text");
}

static void options_are_set_by_name_from_text(void **state) {
    (void)state;
    cs_options_free(options);
    assert_ok(cs_options_create(&table, CS_PATH, &options));
    assert_ok(cs_options_set(options, "Low_Cutoff", "20"));
    assert_ok(cs_options_set(options, "--padded", NULL));
    assert_ok(cs_options_set(options, "strain_files", " a f('x') 'it'\\''s here' \"b c\""));
    assert_ok(cs_options_resolve(options));
    const settings *first = parsed;
    assert_true(first->cutoff == 20 && first->padded && first->files.count == 4);
    assert_string_equal(first->files.items[1], "f('x')");
    assert_string_equal(first->files.items[2], "it's here");
    assert_string_equal(first->files.items[3], "b c");
    assert_ok(cs_options_set(options, "low-cutoff", "25"));
    assert_ok(cs_options_resolve(options));
    assert_true(first->cutoff == 20 && parsed->cutoff == 25);
    assert_refused(cs_options_set(options, "frame-files", "'a b"), "not closed");
    assert_refused(cs_options_set(options, "order", NULL), "needs a value");
    assert_refused(cs_options_set(options, "config", "a.cfg"), "opens no files");
}

static void a_table_builds_on_another(void **state) {
    (void)state;
    static const cs_option changes[] = {
        {.name = "low-cutoff", FIELD(cutoff), .flags = CS_REQUIRED}};
    static const cs_option_table strict = {&table, changes, .count = 1};
    static const cs_option_table lax = {&strict, .base_is_optional = true};
    cs_options *outer = NULL;
    cs_options_free(options);
    assert_ok(cs_options_parse(&lax, 2, (char *[]){"--order", "4"}, &outer));
    assert_ok(cs_options_create(&strict, 0, &options));
    assert_ok(cs_options_inherit(options, outer));
    cs_options_free(outer);
    assert_refused(cs_options_resolve(options), "--low-cutoff is required");
    assert_ok(cs_options_suggest(options, "low-cutoff", "18"));
    assert_ok(cs_options_suggest(options, "order", "7"));
    assert_ok(cs_options_resolve(options));
    assert_true(parsed->cutoff == 18 && parsed->order == 4);
    assert_false(cs_option_given(options, "low-cutoff"));
}

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state) {
    (void)state;
    cs_options_free(options);
    return unlink("main.cfg") | unlink("site.cfg") | rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_read_as_argparse_reads_them),
        cmocka_unit_test(equal_settings_resolve_to_equal_text),
        cmocka_unit_test(bad_flags_are_refused_by_name),
        cmocka_unit_test(options_are_set_by_name_from_text),
        cmocka_unit_test(a_table_builds_on_another),
        cmocka_unit_test(files_are_read_as_users_write_them),
        cmocka_unit_test(includes_start_from_the_including_file),
        cmocka_unit_test(what_libconfig_would_misread_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
