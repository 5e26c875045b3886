#include "include/chirpsieve.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/backend.h"
#include "lib/filter/filter_plan.h"

_Static_assert((int)CHIRPSIEVE_FAILED == CS_FAILED && (int)CHIRPSIEVE_BAD_INPUT == CS_BAD_INPUT &&
                   (int)CHIRPSIEVE_DEVICE_CPU == CS_DEVICE_CPU &&
                   (int)CHIRPSIEVE_DEVICE_GPU == CS_DEVICE_GPU,
               "public and internal values are converted by casts");

struct chirpsieve_plan {
    cs_device *device;
    cs_filter_plan *filter;
    int64_t template_count;
};

chirpsieve_options chirpsieve_defaults(int64_t length) {
    return (chirpsieve_options){.mode = CHIRPSIEVE_HIERARCHICAL,
                                .length = length,
                                .noise_sigma = 1,
                                .snr_threshold = 5.5,
                                .false_dismissal = 1e-3};
}

static cs_status check_buffer(const char *name, const void *buffer, int64_t rows) {
    if (rows < 0)
        return cs_fail(CS_BAD_INPUT, "%s: a count of %" PRId64 " rows is negative", name, rows);
    if ((rows > 0 && !buffer) || (uintptr_t)buffer % sizeof(cs_complex) != 0)
        return cs_fail(CS_BAD_INPUT, "%s: the buffer is NULL, or not aligned to 8 bytes", name);
    return CS_OK;
}

static cs_spectra spectra_at(const void *rows, chirpsieve_memory memory) {
    return (cs_spectra){.rows = rows, .on_device = memory == CHIRPSIEVE_DEVICE_MEMORY};
}

static cs_status prepare(chirpsieve_plan *plan, const chirpsieve_options *options,
                         cs_spectra templates) {
    CS_TRY(check_buffer("templates", templates.rows, plan->template_count));
    if ((unsigned)options->device > CHIRPSIEVE_DEVICE_GPU || options->gpu_index < 0 ||
        options->threads < 0 || options->threads > 1024)
        return cs_fail(CS_BAD_INPUT,
                       "device %d, GPU %d, %d threads: use one of chirpsieve_device, an index from "
                       "0, and 0 to 1024 threads",
                       options->device, options->gpu_index, options->threads);
    const cs_device_request request = {.kind = (cs_device_kind)options->device,
                                       .gpu_index = options->gpu_index,
                                       .threads = options->threads,
                                       .memory_limit = options->memory_limit};
    CS_TRY(cs_device_open(&request, &plan->device));
    CS_TRY(cs_filter_plan_create(plan->device, options, templates, plan->template_count, NULL,
                                 &plan->filter));
    return cs_filter_plan_warm(plan->filter);
}

chirpsieve_status chirpsieve_plan_create(const chirpsieve_options *options, const void *templates,
                                         int64_t template_count, chirpsieve_memory templates_in,
                                         chirpsieve_plan **plan) {
    if (plan)
        *plan = NULL;
    if (!options || !plan)
        return (chirpsieve_status)cs_fail(CS_BAD_INPUT,
                                          "the options or the plan's address is NULL");
    chirpsieve_plan *made = calloc(1, sizeof *made);
    if (!made)
        return (chirpsieve_status)cs_fail(CS_FAILED, "out of memory");
    made->template_count = template_count;
    const cs_status status = prepare(made, options, spectra_at(templates, templates_in));
    if (status == CS_OK)
        *plan = made;
    else
        chirpsieve_plan_destroy(made);
    return (chirpsieve_status)status;
}

static cs_status whole_job(const chirpsieve_plan *plan, const void *data, int64_t data_count,
                           cs_pair_block *block) {
    if (!plan)
        return cs_fail(CS_BAD_INPUT, "the plan is NULL");
    *block = (cs_pair_block){{0, data_count}, {0, plan->template_count}};
    return check_buffer("data", data, data_count);
}

chirpsieve_status chirpsieve_execute_peaks(chirpsieve_plan *plan, const void *data,
                                           int64_t data_count, chirpsieve_memory data_in,
                                           const chirpsieve_peak **peaks, int64_t *peak_count) {
    if (!peaks || !peak_count)
        return (chirpsieve_status)cs_fail(CS_BAD_INPUT, "the address for a result is NULL");
    *peaks = NULL;
    *peak_count = 0;
    cs_pair_block block;
    const cs_spectra rows = spectra_at(data, data_in);
    cs_status status = whole_job(plan, data, data_count, &block);
    if (status == CS_OK)
        status = cs_filter_plan_peaks(plan->filter, &rows, block, peaks, peak_count);
    return (chirpsieve_status)status;
}

chirpsieve_status chirpsieve_execute_series(chirpsieve_plan *plan, const void *data,
                                            int64_t data_count, chirpsieve_memory data_in,
                                            void *series, chirpsieve_memory series_in) {
    cs_pair_block block;
    const cs_spectra rows = spectra_at(data, data_in);
    cs_status status = whole_job(plan, data, data_count, &block);
    if (status == CS_OK)
        status = check_buffer("series", series, CS_MIN(data_count, plan->template_count));
    if (status == CS_OK)
        status = cs_filter_plan_series(plan->filter, &rows, block, series,
                                       series_in == CHIRPSIEVE_DEVICE_MEMORY);
    return (chirpsieve_status)status;
}

void chirpsieve_plan_destroy(chirpsieve_plan *plan) {
    if (!plan)
        return;
    cs_filter_plan_destroy(plan->filter);
    cs_device_close(plan->device);
    free(plan);
}

const char *chirpsieve_error_message(void) {
    return cs_error_message();
}
