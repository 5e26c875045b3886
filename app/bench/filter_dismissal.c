/* Injections for `bench filter`. */
#include <complex.h>
#include <string.h>

#include "app/bench/filter_variant.h"
#include "base/random.h"

enum { SEED = 20170817, BATCH_VALUES = 1 << 22 };

/* Rows that each hold one signal, all of one template. */
typedef struct {
    cs_pool pool;
    cs_filter_variant unscreened;
    cs_complex *noise, *signals, *sums; /* on the host; the signals have SNR 1 */
    cs_complex *resident;
    bool *reported;
    cs_peak_job job;
} injection_batch;

static void draw(injection_batch *batch, const cs_workload *workload, int64_t first_injection) {
    const int64_t length = workload->length;
    const cs_complex *templ = workload->templates + batch->job.first_template * length;
#pragma omp parallel for num_threads(batch->pool.device->threads)
    for (int row = 0; row < batch->job.data_count; row++) {
        cs_random random = cs_random_stream(SEED, first_injection + row);
        const double complex step = cexp(-2 * CS_PI * I * cs_random_uniform(&random));
        double complex turn = cexp(2 * CS_PI * I * cs_random_uniform(&random));
        for (int bin = workload->band_begin; bin < workload->band_end; bin++, turn *= step) {
            double noise[2];
            cs_random_normals(&random, noise);
            batch->noise[row * length + bin] = cs_make_complex(noise[0], noise[1]);
            batch->signals[row * length + bin] =
                cs_multiply(templ[bin], cs_make_complex(creal(turn), cimag(turn)));
        }
    }
}

static cs_status filter_unscreened(injection_batch *batch, double snr, cs_peak_reader *reader) {
    const cs_workload *workload = batch->unscreened.rig->resident.workload;
    const int64_t length = workload->length, rows = batch->job.data_count;
#pragma omp parallel for num_threads(batch->pool.device->threads)
    for (int64_t row = 0; row < rows; row++)
        for (int64_t at = row * length + workload->band_begin;
             at < row * length + workload->band_end; at++)
            batch->sums[at] = cs_add(batch->noise[at], cs_scale(batch->signals[at], (float)snr));
    CS_TRY(cs_upload(batch->pool.device, batch->resident, batch->sums,
                     rows * length * sizeof(cs_complex)));
    batch->job.threshold = (float)snr;
    CS_TRY(cs_peak_reader_run(reader, batch->unscreened.engine, &batch->job));
    memset(batch->reported, 0, rows * sizeof(bool));
    for (size_t peak = 0; peak < reader->counts->found; peak++)
        batch->reported[reader->peaks[peak].data] = true;
    return CS_OK;
}

static cs_status filter_batch(injection_batch *batch, cs_filter_variant *variants, int count) {
    cs_peak_reader *reader = &variants->rig->readers[0];
    double snr = -1;
    int64_t reported = 0;
    for (cs_filter_variant *variant = variants; variant < variants + count; variant++) {
        if (variant->operation->kind != CS_OPERATION_HIERARCHICAL)
            continue;
        if (variant->operation->snr != snr) {
            snr = variant->operation->snr;
            CS_TRY(filter_unscreened(batch, snr, reader));
            reported = (int64_t)reader->counts->found;
        }
        CS_TRY(cs_peak_reader_run(reader, variant->engine, &batch->job));
        variant->reported += reported;
        variant->dismissed += reported;
        for (size_t peak = 0; peak < reader->counts->found; peak++)
            variant->dismissed -= batch->reported[reader->peaks[peak].data];
    }
    return CS_OK;
}

static cs_status inject(injection_batch *batch, cs_filter_variant *variants, int count,
                        int64_t injections) {
    const cs_resident_workload *resident = &variants->rig->resident;
    const int64_t length = resident->shape.length;
    const int64_t rows = CS_MIN(injections, BATCH_VALUES / length);
    CS_TRY(cs_filter_variant_prepare(&batch->unscreened));
    CS_TRY(CS_HOST_ARRAY(&batch->pool, batch->noise, rows * length));
    CS_TRY(CS_HOST_ARRAY(&batch->pool, batch->signals, rows * length));
    CS_TRY(CS_HOST_ARRAY(&batch->pool, batch->reported, rows));
    CS_TRY(CS_MAPPED_ARRAY(&batch->pool, batch->sums, rows * length));
    CS_TRY(CS_DEVICE_ARRAY(&batch->pool, batch->resident, rows * length));
    memset(batch->sums, 0, rows * length * sizeof(cs_complex));
    batch->job = resident->job;
    batch->job.data = batch->resident;
    batch->job.template_count = 1;
    for (int64_t done = 0; done < injections; done += rows) {
        batch->job.data_count = (int32_t)CS_MIN(rows, injections - done);
        batch->job.first_template = (int32_t)(done / rows % resident->templates.count);
        draw(batch, resident->workload, done);
        CS_TRY(filter_batch(batch, variants, count));
    }
    return CS_OK;
}

cs_status cs_measure_dismissal(cs_filter_variant *variants, int count, int64_t injections) {
    bool wanted = false;
    for (int index = 0; index < count; index++)
        wanted |= injections > 0 && variants[index].operation->kind == CS_OPERATION_HIERARCHICAL;
    if (!wanted)
        return CS_OK;
    const cs_operation peak = {.kind = CS_OPERATION_PEAK};
    injection_batch batch = {.pool = {.device = variants->rig->pool.device},
                             .unscreened = {.rig = variants->rig, .operation = &peak}};
    const cs_status status = inject(&batch, variants, count, injections);
    cs_engine_destroy(batch.unscreened.engine);
    cs_pool_release(&batch.pool);
    return status;
}
