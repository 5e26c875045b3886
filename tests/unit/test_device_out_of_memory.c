/* Each allocation of a job fails in turn. The job must end with a message and hold no memory, or
 * else give its usual result. The linker sends the project's own allocations through this file. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "app/bench/workload.h"
#include "base/random.h"
#include "include/chirpsieve.h"
#include "tests/support/harness.h"

enum { MOST_HELD = 4096 };

static struct {
    pthread_mutex_t lock;
    bool watching;
    int64_t until_failure; /* allocations that succeed first; negative once one has failed */
    void *held[MOST_HELD];
    int held_count;
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool must_fail(void) {
    pthread_mutex_lock(&heap.lock);
    const bool fails = heap.watching && heap.until_failure-- == 0;
    pthread_mutex_unlock(&heap.lock);
    return fails;
}

static void *hold(void *memory) {
    pthread_mutex_lock(&heap.lock);
    if (heap.watching && memory) {
        require(heap.held_count < MOST_HELD, "too many allocations to follow");
        heap.held[heap.held_count++] = memory;
    }
    pthread_mutex_unlock(&heap.lock);
    return memory;
}

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker's names
void *__real_calloc(size_t count, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
void __real_free(void *memory);

void *__wrap_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : hold(__real_calloc(count, size));
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    const int error = must_fail() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    hold(error ? NULL : *memory);
    return error;
}

void __wrap_free(void *memory) {
    pthread_mutex_lock(&heap.lock);
    for (int i = 0; i < heap.held_count; i++)
        if (heap.held[i] == memory)
            heap.held[i] = heap.held[--heap.held_count];
    pthread_mutex_unlock(&heap.lock);
    __real_free(memory);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

/* Releases all that it takes. `digest` starts as 0, and is a sum over the results. */
typedef cs_status job(const void *input, double *digest);

static void fail_each_allocation(job *run, const void *input) {
    double expected = 0;
    assert_ok(run(input, &expected));
    assert_true(expected != 0);
    /* Each run opens the device again, which is slow on a GPU. */
    const int step = test_device(0)->kind == CS_DEVICE_GPU ? 13 : 1;
    int64_t failing = -step;
    do {
        double digest = 0;
        cs_error_set("no message");
        heap.until_failure = failing += step;
        heap.watching = true;
        const cs_status status = run(input, &digest);
        heap.watching = false;
        require(status == CS_OK ? digest == expected
                                : status == CS_FAILED && heap.until_failure < 0 &&
                                      strstr(cs_error_message(), "memory"),
                "allocation %lld: status %d, \"%s\"", (long long)failing, (int)status,
                cs_error_message());
        require(heap.held_count == 0, "allocation %lld: %d others are never freed",
                (long long)failing, heap.held_count);
    } while (heap.until_failure < 0);
    assert_true(failing > 10);
}

typedef struct {
    cs_workload workload;
    chirpsieve_options options;
    cs_complex *series;
} filter_input;

static cs_status execute(const filter_input *in, chirpsieve_plan *plan, double *digest) {
    const cs_workload *work = &in->workload;
    if (in->options.mode == CHIRPSIEVE_FULL) {
        CS_TRY((cs_status)chirpsieve_execute_series(plan, work->data, work->data_count,
                                                    CHIRPSIEVE_HOST_MEMORY, in->series,
                                                    CHIRPSIEVE_HOST_MEMORY));
        *digest = in->series[work->data_count * work->template_count * work->length - 1].re;
        return CS_OK;
    }
    const chirpsieve_peak *peaks = NULL;
    int64_t count = 0;
    CS_TRY((cs_status)chirpsieve_execute_peaks(plan, work->data, work->data_count,
                                               CHIRPSIEVE_HOST_MEMORY, &peaks, &count));
    for (int64_t i = 0; i < count; i++)
        *digest += (double)peaks[i].lag + peaks[i].real;
    return CS_OK;
}

/* A plan stays usable after a failed execution: the second must succeed. */
static cs_status filter(const void *input, double *digest) {
    const filter_input *in = input;
    chirpsieve_plan *plan = NULL;
    CS_TRY((cs_status)chirpsieve_plan_create(&in->options, in->workload.templates,
                                             in->workload.template_count, CHIRPSIEVE_HOST_MEMORY,
                                             &plan));
    if (execute(in, plan, digest) != CS_OK)
        assert_ok(execute(in, plan, digest));
    chirpsieve_plan_destroy(plan);
    return CS_OK;
}

static void the_filter_library_fails_cleanly(void **state) {
    (void)state;
    cs_pool pool = {.device = test_device(0)};
    filter_input in = {0};
    assert_ok(cs_workload_parse("1024x64x32", &in.workload));
    assert_ok(cs_workload_generate(&in.workload, &pool));
    assert_ok(CS_HOST_ARRAY(&pool, in.series, 1024 * 64 * 32));
    in.options = chirpsieve_defaults(in.workload.length);
    in.options.snr_threshold = 4.5;
    in.options.false_dismissal = 0.1; /* quick to calibrate */
    in.options.threads = 1;
    in.options.device = (chirpsieve_device)pool.device->kind;
    for (in.options.mode = CHIRPSIEVE_FULL; in.options.mode <= CHIRPSIEVE_HIERARCHICAL;
         in.options.mode++)
        fail_each_allocation(filter, &in);
    cs_pool_release(&pool);
}

enum { RATE = 512, SAMPLES = 40 * RATE, TEMPLATES = 6 };

static const char *const search_options[][2] = {
    {"sample-rate", "512"},        {"low-frequency-cutoff", "40"}, {"pad-data", "1"},
    {"segment-length", "8"},       {"segment-start-pad", "2"},     {"segment-end-pad", "1"},
    {"psd-segment-length", "1"},   {"psd-segment-stride", "0.5"},  {"psd-inverse-length", "1"},
    {"approximant", "IMRPhenomD"}, {"snr-threshold", "4"},         {"cluster-window", "1"},
    {"chisq-bins", "4"},           {"chunk-length", "24"},         {"autogating-threshold", "25"},
    {"autogating-pad", "1"},       {"false-dismissal", "0.1"},     {"threads", "1"}};

typedef struct {
    chirpsieve_job *job;
    chirpsieve_table *bank;
} search_input;

static cs_status search(const void *input, double *digest) {
    const search_input *in = input;
    chirpsieve_table *triggers = NULL;
    CS_TRY((cs_status)chirpsieve_search(in->job, in->bank, &triggers));
    int64_t count = 0;
    const float *snrs = chirpsieve_table_column(triggers, "snr", NULL, &count);
    for (int64_t i = 0; i < count; i++)
        *digest += snrs[i];
    chirpsieve_table_destroy(triggers);
    return CS_OK;
}

static void a_search_fails_cleanly(void **state) {
    (void)state;
    static double strain[SAMPLES];
    double masses[TEMPLATES];
    cs_random random = cs_random_stream(1, 0);
    for (int i = 0; i < SAMPLES; i++)
        strain[i] = 1e-21 * (cs_random_uniform(&random) - 0.5);
    strain[SAMPLES / 2] = 1e-19;
    for (int i = 0; i < TEMPLATES; i++)
        masses[i] = i == 0 ? 40 : 12 + i / 16.0; /* one is filtered singly */
    const search_input in = {chirpsieve_job_create(), chirpsieve_table_create()};
    for (int i = 0; i < CS_COUNT_OF(search_options); i++)
        assert_false(chirpsieve_job_set(in.job, search_options[i][0], search_options[i][1]));
    assert_false(chirpsieve_job_set(in.job, "device",
                                    test_device(0)->kind == CS_DEVICE_GPU ? "gpu" : "cpu"));
    /* Spare memory would go to long lists, and AddressSanitizer marks every byte in every run. */
    if (test_device(0)->kind == CS_DEVICE_CPU)
        assert_false(chirpsieve_job_set(in.job, "memory-limit", "128M"));
    assert_false(
        chirpsieve_job_add_strain(in.job, "H1", 1e9, RATE, CHIRPSIEVE_FLOAT64, strain, SAMPLES));
    assert_false(chirpsieve_table_add(in.bank, "mass1", CHIRPSIEVE_FLOAT64, masses, TEMPLATES));
    assert_false(chirpsieve_table_add(in.bank, "mass2", CHIRPSIEVE_FLOAT64, masses, TEMPLATES));
    fail_each_allocation(search, &in);
    chirpsieve_table_destroy(in.bank);
    chirpsieve_job_destroy(in.job);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_filter_library_fails_cleanly),
                                       cmocka_unit_test(a_search_fails_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
