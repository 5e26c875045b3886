/* Options applied to text banks. HDF5 banks, as h5py writes them, are in commands/test_bank.py. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/bank.h"
#include "lib/bank/lengths.h"
#include "lib/waveform/evaluate.h"
#include "tests/support/harness.h"

#define LIST(...) ((const char *[]){__VA_ARGS__})

static const char MIXED[] = "mass1,mass2,spin1z,spin2z,f_lower,approximant\n"
                            "1.4,1.3,0,0,31.5,TaylorF2\n"
                            "10,30,0.5,-0.2,18,imrphenomd\n"
                            "6,5,0,0,25,SPAtmplt\n";

static char path[] = "/tmp/chirpsieve-bank-XXXXXX";
static cs_bank_options options;
static cs_bank bank;

static int reset(void **state) {
    (void)state;
    options = (cs_bank_options){.order = -1, .segment_start_pad = 1e4};
    options.low_frequency_cutoff = 20;
    options.spectrum = (cs_spectrum_shape){1.0 / 256, 1024 * 256};
    return 0;
}

static cs_status read_bank(const char *text) {
    FILE *file = fopen(path, "w");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
    cs_pool_release(&bank.pool);
    return cs_bank_read(&options, cs_bank_file_source(&(cs_bank_file){.path = path}), 2, &bank);
}

static void assert_models(const char *const names[3]) {
    assert_int_equal(bank.count, 3);
    for (int row = 0; row < 3; row++) {
        const cs_template templ = cs_bank_template(&bank, row);
        assert_string_equal(cs_template_model_name(&templ), names[row]);
    }
}

static void the_first_matching_approximant_overrides_the_banks(void **state) {
    (void)state;
    assert_ok(read_bank(MIXED));
    assert_models(LIST("TaylorF2", "IMRPhenomD", "SPAtmplt"));
    options.approximants.items =
        LIST("SPAtmplt:mtotal<4", " TaylorF2 : f_lower > 20", "IMRPhenomD:else");
    options.approximants.count = 3;
    assert_ok(read_bank(MIXED));
    assert_models(LIST("SPAtmplt", "IMRPhenomD", "TaylorF2"));
    options.approximants.count = 2;
    assert_refused(read_bank(MIXED), "line 3 (masses 10 and 30): it meets no condition");
    options.approximants.items = LIST("IMRPhenomD", "SPAtmplt:mtotal<4");
    assert_refused(read_bank(MIXED), "must come last");
    options.approximants.count = 0;
    assert_refused(read_bank("mass1,mass2\n1,2\n"), "add --approximant");
}

static void templates_start_where_the_options_say(void **state) {
    (void)state;
    assert_ok(read_bank(MIXED));
    assert_close(cs_bank_template(&bank, 0).f_lower, 20, 0);
    options.max_template_length = 60;
    assert_ok(read_bank(MIXED));
    assert_close(cs_bank_template(&bank, 0).f_lower, 30, 0);
    assert_close(cs_bank_template(&bank, 2).f_lower, 20, 0);
    options.max_template_length = 0;
    options.enable_bank_start_frequency = true;
    assert_ok(read_bank(MIXED));
    assert_close(cs_bank_template(&bank, 0).f_lower, 31.5, 0);
    assert_close(cs_bank_template(&bank, 1).f_lower, 20, 0);
    assert_close(cs_bank_template(&bank, 1).f_reference, 18, 0);
    assert_refused(read_bank("mass1,mass2\n1,2\n"), "has no f_lower");
    assert_refused(read_bank("mass1,mass2,f_lower\n1,2,0\n"), "f_lower is 0");
}

static void veto_options_are_resolved_for_each_template(void **state) {
    (void)state;
    options.chisq_bins = "0.72*get_freq('fSEOBNRv4Peak',params.mass1,params.mass2,params.spin1z,"
                         "params.spin2z)**0.7";
    options.sgchisq_locations.items = LIST("mtotal>10:20-15", "mtotal>30:20-30, 8.5-45");
    options.sgchisq_locations.count = 2;
    assert_ok(read_bank(MIXED));
    assert_int_equal(cs_bank_template(&bank, 1).chisq_bins, 35);
    assert_int_equal(cs_bank_template(&bank, 0).tile_set, -1);
    assert_int_equal(cs_bank_template(&bank, 1).tile_set, 1);
    assert_int_equal(cs_bank_template(&bank, 2).tile_set, 0);
    assert_int_equal(bank.tile_sets[1].count, 2);
    assert_close(bank.tile_sets[1].tiles[1].q, 8.5, 0);
    assert_close(bank.tile_sets[1].tiles[1].offset, 45, 0);

    options.chisq_bins = "sqrt(20 - mtotal)";
    assert_refused(read_bank(MIXED), "line 3 (masses 10 and 30): --chisq-bins");
    options.sgchisq_locations.items = LIST("mtotal>10:20-15,20", "20-15");
    assert_refused(read_bank(MIXED), "tile 2 is not Q-OFFSET");
    options.chisq_bins = "0";
    assert_refused(read_bank(MIXED), "add --chisq-bins");
    options.sgchisq_locations.count = 0;
    assert_ok(read_bank(MIXED));
    assert_int_equal(cs_bank_template(&bank, 1).chisq_bins, 0);
}

/* The numbers are PyCBC 2.10's. */
static void hashes_are_derived_from_the_columns_present(void **state) {
    (void)state;
    assert_ok(read_bank(MIXED));
    assert_true(cs_bank_template(&bank, 1).hash == 5126355605860097681);
    assert_ok(read_bank("mass2,mass1,approximant\n30,10,TaylorF2\n"));
    assert_true(cs_bank_template(&bank, 0).hash == -996811230505278922);
    assert_ok(read_bank("m1,m2,approximant,template_hash\n3,1,TaylorF2,-9223372036854775807\n"));
    assert_true(cs_bank_template(&bank, 0).hash == -9223372036854775807);
    assert_refused(read_bank("m1,m2\n3,1\n4,1\n3,1\n"), "line 4 (masses 3 and 1): it has the same");
}

static void unusable_rows_are_named(void **state) {
    (void)state;
    options.approximants.items = LIST("TaylorF2");
    options.approximants.count = 1;
    assert_refused(read_bank("mass1,mass2\n"), "no templates");
    assert_refused(read_bank("mass1,mass2\n1,1\n-1,2\n"), "line 3 (masses -1 and 2): mass1 is -1");
    assert_refused(read_bank("mass1,mass2\n2.8e30,2.8e30\n"), "solar masses");
    assert_refused(read_bank("mass1,mass2,spin1x\n1,1,0\n1,2,0.3\n"), "spin1x is 0.3");
    assert_refused(read_bank("mass1,mass2\n1,1\n200,200\n2,2\n300,300\n"), "line 3");
    assert_refused(read_bank("mass1,mass2\n200,200\n"), "nothing to filter");
    options.order = 8;
    assert_refused(read_bank("mass1,mass2\n1,1\n"), "TaylorF2 has no --order 8");
}

static void lengths_are_checked_from_each_templates_own_start(void **state) {
    (void)state;
    assert_ok(read_bank(MIXED));
    assert_refused(cs_bank_check_lengths(&bank, options.spectrum, 112, 16), "template 0 (TaylorF2");
    options.enable_bank_start_frequency = true;
    assert_ok(read_bank(MIXED));
    assert_close(cs_bank_length(&bank, 0), cs_bank_template(&bank, 0).duration, 0.01);
    assert_ok(cs_bank_check_lengths(&bank, options.spectrum, 52, 16));
    assert_refused(cs_bank_check_lengths(&bank, options.spectrum, 50, 16), "raise the pad to 60");
}

static void spins_count_towards_the_length(void **state) {
    (void)state;
    assert_ok(read_bank("m1,m2,s1z,approximant\n10,1.4,0.98,SPAtmplt\n"));
    const double pad =
        1.02 * cs_bank_template(&bank, 0).duration; /* PyCBC's figure leaves spins out */
    assert_refused(cs_bank_check_lengths(&bank, options.spectrum, pad, 0), "longer than");
}

static cs_status read_table(const cs_named_column *columns, int count) {
    cs_pool_release(&bank.pool);
    return cs_bank_read(&options, cs_bank_in_memory(&(cs_named_columns){columns, count, 2, NULL}),
                        1, &bank);
}

static void columns_in_memory_give_the_templates_of_a_file(void **state) {
    (void)state;
    assert_ok(read_bank("m1,m2,s1z,approximant\n10,30,0.5,IMRPhenomD\n6,5,0,SPAtmplt\n"));
    const cs_template expected[] = {cs_bank_template(&bank, 0), cs_bank_template(&bank, 1)};
    const cs_named_column columns[] = {{"Mass_1", .numbers = (double[]){10, 6}},
                                       {"approximant", .words = LIST("IMRPhenomD", "SPAtmplt")},
                                       {"spin1z", .numbers = (double[]){0.5, 0}},
                                       {"mass2", .integers = (int64_t[]){30, 5}},
                                       {"m2", .numbers = (double[]){30, 6}}};
    assert_ok(read_table(columns, 4));
    for (int row = 0; row < 2; row++) {
        assert_true(cs_bank_template(&bank, row).hash == expected[row].hash);
        assert_ptr_equal(cs_bank_template(&bank, row).model, expected[row].model);
        assert_close(cs_bank_template(&bank, row).duration, expected[row].duration, 0);
    }
    assert_refused(read_table(columns, 3), "mass2");
    assert_refused(read_table(columns, 5), "the same quantity");
}

int main(void) {
    if (close(mkstemp(path)) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_first_matching_approximant_overrides_the_banks, reset),
        cmocka_unit_test_setup(templates_start_where_the_options_say, reset),
        cmocka_unit_test_setup(veto_options_are_resolved_for_each_template, reset),
        cmocka_unit_test_setup(hashes_are_derived_from_the_columns_present, reset),
        cmocka_unit_test_setup(columns_in_memory_give_the_templates_of_a_file, reset),
        cmocka_unit_test_setup(unusable_rows_are_named, reset),
        cmocka_unit_test_setup(lengths_are_checked_from_each_templates_own_start, reset),
        cmocka_unit_test_setup(spins_count_towards_the_length, reset),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cs_pool_release(&bank.pool);
    unlink(path);
    return failures;
}
