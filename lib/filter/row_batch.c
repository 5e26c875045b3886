#include "lib/filter/row_batch.h"

#include <inttypes.h>
#include <math.h>

#include "kernels/filter.h"

/* |z|^2 is at most the data's power, and must fit a float. */
static const double greatest_power = 1e37, norm_tolerance = 1e-3;

static cs_status check_row(const cs_row_batch *batch, int64_t row, double power) {
    const char *name = batch->unit_norm ? "templates" : "data";
    if (isnan(power) || (isinf(power) && batch->factor <= 1))
        return cs_fail(CS_BAD_INPUT, "%s: row %" PRId64 " holds NaN or infinity", name, row);
    if (batch->unit_norm && fabs(sqrt(power) - 1) > norm_tolerance)
        return cs_fail(CS_BAD_INPUT,
                       "templates: row %" PRId64 " has norm %g, not unit norm; divide it by the "
                       "root of the sum of its |values|^2",
                       row, sqrt(power));
    if (power > greatest_power)
        return cs_fail(CS_BAD_INPUT,
                       "data: row %" PRId64 " is infinite, or too loud for single precision at %g "
                       "times the noise sigma; check the data and the noise sigma",
                       row, sqrt(power / (2.0 * batch->length)));
    return CS_OK;
}

static cs_status fetch(cs_row_batch *batch, const cs_spectra *source, cs_rows rows,
                       const cs_complex **from) {
    cs_device *device = batch->pool->device;
    const size_t values = rows.count * batch->length;
    const bool on_cpu = device->kind == CS_DEVICE_CPU;
    if (source->read) {
        if (!on_cpu)
            CS_TRY(CS_GROW_HOST_ARRAY(batch->pool, batch->staged, values));
        cs_complex *host = on_cpu ? batch->resident : batch->staged;
        CS_TRY(cs_stage_enter(batch->clock, CS_STAGE_READ));
        CS_TRY(source->read(source->context, rows.first, rows.count, host));
        *from = host;
    } else {
        *from = source->rows + rows.first * batch->length;
    }
    CS_TRY(cs_stage_enter(batch->clock, batch->unit_norm ? CS_STAGE_BUILD : CS_STAGE_EXPAND));
    if (on_cpu || source->on_device)
        return CS_OK;
    CS_TRY(cs_upload(device, batch->resident, *from, values * sizeof(cs_complex)));
    *from = batch->resident;
    return CS_OK;
}

cs_status cs_row_batch_load(cs_row_batch *batch, const cs_spectra *source, cs_rows rows) {
    cs_pool *pool = batch->pool;
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, batch->resident, rows.count * batch->length));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, batch->powers, rows.count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, batch->host_powers, rows.count));
    cs_row_scaling scaling = {NULL,          batch->resident, (int32_t)rows.count,
                              batch->length, batch->factor,   batch->powers};
    CS_TRY(fetch(batch, source, rows, &scaling.from));
    CS_TRY(pool->device->filter->scale_rows(pool->device, &scaling));
    CS_TRY(
        cs_download(pool->device, batch->host_powers, batch->powers, rows.count * sizeof(double)));
    for (int64_t row = 0; row < rows.count; row++)
        CS_TRY(check_row(batch, rows.first + row, batch->host_powers[row]));
    return CS_OK;
}
