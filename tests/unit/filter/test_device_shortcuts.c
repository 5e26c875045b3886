/* Paths that a back end may take only for some inputs: templates without negative frequencies,
 * very many peaks, and jobs too large for its share of the memory. */
#include <string.h>

#include "tests/support/filter_case.h"

static void run_and_check(filter_case *c, int64_t capacity) {
    const filter_result result = filter_case_run(c, capacity);
    require(result.count > 0, "%s: no peaks", c->label);
    filter_case_check(c, &result, false);
}

/* One kernel takes one-sided templates, and then the same with one negative frequency. */
static void one_negative_frequency_counts(void **state) {
    (void)state;
    enum { TEMPLATES = 3 };
    cs_device *device = test_device(0);
    for (int length = 1024; length <= 8192; length *= 2) {
        filter_case c;
        filter_case_open(&c, device, (filter_layout){{length, length}, 2, TEMPLATES, false, false});
        for (size_t templ = 0; templ < TEMPLATES; templ++)
            memset(c.spectra + templ * length + length / 2, 0, length / 2 * sizeof(cs_complex));
        filter_case_load(&c, NULL, NULL);
        run_and_check(&c, 100);

        c.spectra[TEMPLATES * length - length / 2].im = 0.1F;
        assert_ok(cs_upload(device, (cs_complex *)c.templates.spectra, c.spectra,
                            sizeof(cs_complex) * TEMPLATES * length));
        assert_ok(device->filter->load(c.kernel, &c.templates, &(cs_cascade){0}, NULL));
        run_and_check(&c, 100);
        filter_case_close(&c);
    }
}

/* More pairs than a large GPU's blocks can hold the peaks of. */
static void every_pair_of_a_large_job_has_its_peak(void **state) {
    (void)state;
    enum { SIDE = 200 };
    filter_case c;
    filter_case_open(&c, test_device(0), (filter_layout){{1024, 512}, SIDE, SIDE, true, false});
    filter_case_load(&c, NULL, NULL);
    run_and_check(&c, (int64_t)SIDE * SIDE);
    filter_case_close(&c);
}

/* Every pair has a peak so loud that no screen can dismiss it. */
static void check_in_little_memory(filter_layout layout) {
    cs_device *device = test_device(0);
    filter_case c;
    filter_case_open(&c, device, layout);
    for (int pair = 0; pair < layout.data_count * layout.template_count; pair++)
        filter_case_inject(&c, pair / layout.template_count, pair % layout.template_count,
                           layout.shape.length / 2.0 + pair % 100, 12);
    c.job.threshold = 9;
    c.job.data_base = 5;
    filter_case_load(&c, NULL, NULL);
    const size_t limit = device->memory_limit;
    device->memory_limit = 4 << 20;
    assert_ok(cs_engine_create(device, &(cs_engine_settings){layout.shape, 6, 1e-3, 0}, &c.engine));
    assert_ok(cs_engine_load(c.engine, &c.templates));
    run_and_check(&c, 20000);
    cs_engine_destroy(c.engine);
    filter_case_close(&c);
    device->memory_limit = limit;
}

static void batches_keep_their_rows_and_placements(void **state) {
    (void)state;
    check_in_little_memory((filter_layout){{1024, 512}, 150, 5, true, true});
    check_in_little_memory((filter_layout){{16384, 8192}, 3, 5, true, true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_negative_frequency_counts),
        cmocka_unit_test(every_pair_of_a_large_job_has_its_peak),
        cmocka_unit_test(batches_keep_their_rows_and_placements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
