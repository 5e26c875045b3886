#include "lib/search/unit.h"

#include <math.h>

size_t cs_unit_bytes(int32_t members, int32_t segments) {
    const size_t each = 3 * sizeof(float) + sizeof(cs_template_placement);
    const size_t groups = members / CS_SMALLEST_GROUP;
    return (size_t)segments * members +
           CS_MIN(segments, CS_MOST_BATCH_PSDS) *
               (members * each + groups * CS_ERROR_BANDS * sizeof(float));
}

static cs_status reserve_filter_norms(cs_unit *unit) {
    const cs_template_table *table = &unit->slice->table;
    const size_t psds = unit->batch->data.psd_count, count = psds * table->member_count;
    const size_t flags = (size_t)unit->batch->data.count * table->member_count;
    cs_pool *pool = &unit->pool;
    cs_norm_set *norms = &unit->norms;
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, norms->gains, count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, norms->missing_power, count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, norms->placements, count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, norms->loudness_weights,
                                psds * table->group_count * CS_ERROR_BANDS));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, norms->loudness_limits, psds * table->group_count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(pool, norms->redo, flags));
    return cs_clear(unit->device, norms->redo, flags);
}

/* Names the same template however the device's threads raced. */
static cs_status refuse_template(cs_unit *unit) {
    const int32_t members = unit->slice->table.member_count;
    const int64_t count = (int64_t)unit->batch->data.psd_count * members;
    float *sigmasq = NULL;
    CS_TRY(CS_HOST_ARRAY(&unit->pool, sigmasq, count));
    CS_TRY(cs_download(unit->device, sigmasq, unit->norms.sigmasq, count * sizeof *sigmasq));
    int64_t i = 0;
    while (i < count - 1 && sigmasq[i] > 0 && isfinite(sigmasq[i]))
        i++;
    return cs_fail(CS_BAD_INPUT,
                   "the template in row %d of the bank has sigmasq = %g under this PSD; "
                   "remove it, or lower --low-frequency-cutoff",
                   unit->slice->members[i % members].templ, sigmasq[i]);
}

cs_status cs_unit_prepare(cs_unit *unit, const cs_loaded_slice *slice,
                          const cs_segment_batch *batch) {
    cs_device *device = unit->device;
    cs_norm_set *norms = &unit->norms;
    unit->slice = slice;
    unit->batch = batch;
    norms->errors = slice->table.group_count > 0 ? slice->design.errors : NULL;
    norms->band_noise = batch->psds.band_noise;
    CS_TRY(cs_stage_enter(unit->clock, CS_STAGE_BUILD));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&unit->pool, norms->sigmasq,
                                (size_t)batch->data.psd_count * slice->table.member_count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&unit->pool, norms->unusable, 1));
    CS_TRY(cs_clear(device, norms->unusable, sizeof *norms->unusable));
    if (norms->errors)
        CS_TRY(reserve_filter_norms(unit));
    CS_TRY(device->search->measure_norms(device, &slice->table, &batch->data, norms));
    int32_t unusable = 0;
    CS_TRY(cs_download(device, &unusable, norms->unusable, sizeof unusable));
    return unusable ? refuse_template(unit) : CS_OK;
}

cs_status cs_unit_check_stop(const cs_unit *unit) {
    const cs_search_job *job = unit->job;
    return job->should_stop && job->should_stop(job->context) ? cs_fail(CS_STOPPED, "stopped")
                                                              : CS_OK;
}

int32_t cs_candidate_bin_size(const cs_search_settings *settings) {
    return settings->cluster_function == CS_CLUSTER_SYMMETRIC ? CS_MAX(settings->cluster_samples, 1)
                                                              : 1;
}
