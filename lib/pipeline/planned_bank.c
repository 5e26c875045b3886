#include "lib/pipeline/planned_bank.h"

#include "base/clock.h"

cs_status cs_planned_bank_read(cs_planned_bank *planned, const cs_search_options *options,
                               cs_bank_source source, int threads) {
    const double started = cs_now();
    CS_TRY(cs_bank_read(&options->bank, source, threads, &planned->bank));
    planned->settings = options->search;
    planned->settings.tile_sets = planned->bank.tile_sets;
    planned->settings.tile_set_count = planned->bank.tile_set_count;
    planned->seconds += cs_now() - started;
    return CS_OK;
}

static int64_t share_size(const cs_planned_bank *planned, const cs_work_queue *queue) {
    return cs_divide_up(planned->bank.count, queue->count);
}

cs_status cs_planned_bank_measure(cs_planned_bank *planned, const cs_work_queue *queue,
                                  int threads) {
    cs_bank *bank = &planned->bank;
    const int64_t share = share_size(planned, queue);
    const int64_t first = CS_MIN(share * queue->rank, bank->count);
    const double started = cs_now();
    CS_TRY(CS_HOST_ARRAY(&bank->pool, planned->curves, share * queue->count));
    CS_TRY(cs_plan_measure(&planned->settings, bank, first, CS_MIN(share, bank->count - first),
                           threads, planned->curves + first));
    planned->seconds += cs_now() - started;
    return CS_OK;
}

cs_status cs_planned_bank_group(cs_planned_bank *planned, const cs_work_queue *queue,
                                cs_rank_device *own, int32_t slice_size, int32_t chunk_count) {
    const int32_t count = planned->bank.count;
    /* A rank that has nothing to exchange need not wait for its device yet. */
    if (queue->share) {
        CS_TRY(cs_rank_device_await(own, queue));
        CS_TRY(queue->share(queue->context, own->device, planned->curves,
                            share_size(planned, queue) * sizeof *planned->curves));
    }
    const double started = cs_now();
    CS_TRY(cs_plan_build(&planned->settings, planned->curves, count,
                         slice_size > 0 ? slice_size : cs_plan_slice_size(count, chunk_count),
                         &planned->plan));
    cs_pool_drop(&planned->bank.pool, planned->curves);
    planned->curves = NULL;
    planned->seconds += cs_now() - started;
    return CS_OK;
}

cs_search_job cs_planned_bank_job(const cs_planned_bank *planned, const cs_work_queue *queue,
                                  int32_t chunk_count) {
    return (cs_search_job){.settings = &planned->settings,
                           .bank = &planned->bank,
                           .plan = &planned->plan,
                           .keep_slices = chunk_count > 1,
                           .should_stop = queue->stopping,
                           .context = queue->context};
}

void cs_planned_bank_release(cs_planned_bank *planned) {
    cs_pool_release(&planned->plan.pool);
    cs_pool_release(&planned->bank.pool);
}
