#include "app/bench/filter_variant.h"

#include "base/clock.h"

/* A GPU's buffers, and those on the host, far exceed any cache. The CPU's bare FFT stays within
 * its cache, which is its best case. */
static const int64_t gpu_buffer_bytes = 2LL << 30, host_buffer_bytes = 256 << 20,
                     cached_bytes_a_thread = 256 << 10;

cs_status cs_filter_variant_prepare(cs_filter_variant *variant) {
    const cs_operation *operation = variant->operation;
    cs_filter_rig *rig = variant->rig;
    if (operation->kind == CS_OPERATION_FFT)
        return CS_OK;
    const double start = cs_now();
    const cs_engine_settings settings = {.shape = rig->resident.shape,
                                         .snr_threshold = operation->snr,
                                         .false_dismissal = operation->budget,
                                         .least_lags = rig->resident.shape.length};
    CS_TRY(cs_engine_create(rig->pool.device, &settings, &variant->engine));
    CS_TRY(cs_engine_load(variant->engine, &rig->resident.templates));
    CS_TRY(cs_device_wait(rig->pool.device));
    variant->setup_ms = 1e3 * (cs_now() - start);
    return CS_OK;
}

static int64_t pair_count(const cs_filter_rig *rig) {
    return (int64_t)rig->resident.job.data_count * rig->resident.job.template_count;
}

static size_t row_bytes(const cs_filter_rig *rig) {
    return rig->resident.shape.length * sizeof(cs_complex);
}

static cs_status reserve(cs_filter_rig *rig, struct cs_series_buffer *buffer, cs_pool_place place,
                         int64_t bytes) {
    if (buffer->series)
        return CS_OK;
    bytes = CS_MIN(bytes, (int64_t)rig->pool.device->memory_limit / 8);
    buffer->rows = CS_MIN(pair_count(rig), CS_MAX(1, bytes / (int64_t)row_bytes(rig)));
    return CS_POOL_ASSIGN(buffer->series,
                          cs_pool_take(&rig->pool, place, buffer->rows, row_bytes(rig)));
}

/* Row i of the bare FFT's input is data row i, round and round. */
static cs_status fill_fft_input(cs_filter_rig *rig, int64_t bytes) {
    if (rig->fft_input.series)
        return CS_OK;
    CS_TRY(reserve(rig, &rig->fft_input, CS_POOL_DEVICE, bytes));
    const cs_peak_job *job = &rig->resident.job;
    for (int64_t row = 0; row < rig->fft_input.rows; row += job->data_count)
        CS_TRY(cs_copy(rig->pool.device, rig->fft_input.series + row * rig->resident.shape.length,
                       job->data,
                       CS_MIN(job->data_count, rig->fft_input.rows - row) * row_bytes(rig)));
    return CS_OK;
}

/* The pairs of the last step that filled a buffer. */
typedef struct {
    int32_t row, rows, templ, templates;
} pair_block;

static cs_status run_series(const cs_filter_route *route, pair_block *block) {
    const cs_filter_variant *variant = route->variant;
    cs_filter_rig *rig = variant->rig;
    const cs_peak_job *job = &rig->resident.job;
    const bool bare = variant->operation->kind == CS_OPERATION_FFT;
    const bool copied = route->boundary == CS_BOUNDARY_READBACK && !route->shared;
    const int64_t length = rig->resident.shape.length;
    cs_complex *series = route->shared ? rig->host_output.series : rig->output.series;
    int64_t room = copied || route->shared ? rig->host_output.rows : rig->output.rows;
    room = bare ? CS_MIN(room, rig->fft_input.rows) : room;
    const int64_t templates = CS_MIN(job->template_count, room), rows = room / templates;
    for (int64_t row = 0; row < job->data_count; row += rows)
        for (int64_t templ = 0; templ < job->template_count; templ += templates) {
            *block = (pair_block){row, CS_MIN(rows, job->data_count - row), templ,
                                  CS_MIN(templates, job->template_count - templ)};
            const int64_t pairs = (int64_t)block->rows * block->templates;
            CS_TRY(bare ? cs_fft(rig->pool.device, CS_FFT_INVERSE, length, pairs,
                                 rig->fft_input.series, series)
                        : cs_engine_series(variant->engine, job->data + row * length, block->rows,
                                           block->templ, block->templates, series));
            if (copied)
                CS_TRY(cs_copy(rig->pool.device, rig->host_output.series, series,
                               pairs * row_bytes(rig)));
        }
    return CS_OK;
}

static cs_status check_series(const cs_filter_route *route, double *error) {
    cs_filter_rig *rig = route->variant->rig;
    cs_device *device = rig->pool.device;
    const cs_workload *workload = rig->resident.workload;
    const bool gpu = device->kind == CS_DEVICE_GPU;
    const bool bare = route->variant->operation->kind == CS_OPERATION_FFT;
    const bool on_host = route->shared || route->boundary == CS_BOUNDARY_READBACK;
    CS_TRY(reserve(rig, &rig->output, CS_POOL_DEVICE, gpu ? gpu_buffer_bytes : host_buffer_bytes));
    if (on_host)
        CS_TRY(reserve(rig, &rig->host_output, CS_POOL_MAPPED, host_buffer_bytes));
    if (bare)
        CS_TRY(fill_fft_input(
            rig, gpu ? gpu_buffer_bytes
                     : device->threads * CS_MAX(cached_bytes_a_thread, (int64_t)row_bytes(rig))));
    pair_block block = {0, 1, 0, 1};
    CS_TRY(run_series(route, &block));
    cs_complex *series;
    CS_TRY(CS_HOST_ARRAY(&rig->pool, series, workload->length));
    const int64_t pairs = (int64_t)block.rows * block.templates;
    for (int64_t pair = pairs - 1; pair >= 0; pair -= 1 + pairs / 4) {
        const cs_complex *written = on_host ? rig->host_output.series : rig->output.series;
        CS_TRY(cs_download(device, series, written + pair * workload->length, row_bytes(rig)));
        CS_TRY(cs_workload_check_series(
            workload, bare ? pair % workload->data_count : block.row + pair / block.templates,
            bare ? -1 : block.templ + pair % block.templates, series, error));
    }
    cs_pool_drop(&rig->pool, series);
    return CS_OK;
}

static cs_status run_peaks(const cs_filter_route *route, cs_boundary boundary) {
    const cs_filter_variant *variant = route->variant;
    cs_peak_reader *reader = &variant->rig->readers[route->shared];
    cs_peak_job job = variant->rig->resident.job;
    job.threshold = (float)variant->operation->snr;
    if (boundary == CS_BOUNDARY_READBACK)
        return cs_peak_reader_run(reader, variant->engine, &job);
    CS_TRY(cs_peak_reader_clear(reader));
    return cs_engine_peaks(variant->engine, &job, &reader->list);
}

static cs_status check_peaks(const cs_filter_route *route, double *error) {
    cs_filter_variant *variant = route->variant;
    cs_filter_rig *rig = variant->rig;
    cs_peak_reader *reader = &rig->readers[route->shared];
    CS_TRY(cs_peak_reader_reserve(reader, pair_count(rig)));
    CS_TRY(run_peaks(route, CS_BOUNDARY_READBACK));
    const int64_t found = (int64_t)reader->counts->found;
    if (variant->operation->snr == 0 && found != pair_count(rig))
        *error = INFINITY;
    variant->refine_rate = (double)reader->counts->refined / pair_count(rig);
    return cs_workload_check_peaks(rig->resident.workload, reader->peaks, found, error);
}

static bool gives_series(const cs_filter_route *route) {
    return route->variant->operation->kind <= CS_OPERATION_FULL;
}

cs_status cs_filter_route_check(cs_filter_route *route, double *error) {
    *error = 0;
    return gives_series(route) ? check_series(route, error) : check_peaks(route, error);
}

cs_status cs_filter_route_run(void *context) {
    const cs_filter_route *route = context;
    pair_block block;
    return gives_series(route) ? run_series(route, &block) : run_peaks(route, route->boundary);
}
