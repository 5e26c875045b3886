#include "lib/pipeline/planned_bank.h"

#include "base/clock.h"

static cs_bank_share share_of(const cs_planned_bank *planned) {
    return (cs_bank_share){planned->queue->rank, planned->queue->count,
                           planned->own->request.threads};
}

static cs_status timed(cs_planned_bank *planned, double started, cs_status status) {
    planned->seconds += cs_now() - started;
    return status;
}

/* The array has an item for each row, in equal shares. */
static cs_status exchange(cs_planned_bank *planned, void *array, size_t item_size) {
    const cs_work_queue *queue = planned->queue;
    if (!queue->share || !array)
        return CS_OK;
    CS_TRY(cs_rank_device_await(planned->own, queue));
    return queue->share(queue->context, planned->own->device, array,
                        cs_divide_up(planned->bank.count, queue->count) * item_size);
}

cs_status cs_planned_bank_read(cs_planned_bank *planned, cs_bank_source source) {
    const double started = cs_now();
    cs_bank *bank = &planned->bank;
    CS_TRY(cs_bank_read_share(&planned->options->bank, source, share_of(planned), bank));
    planned->settings = planned->options->search;
    planned->settings.tile_sets = bank->tile_sets;
    planned->settings.tile_set_count = bank->tile_set_count;
    return timed(planned, started, CS_OK);
}

cs_status cs_planned_bank_complete(cs_planned_bank *planned) {
    CS_TRY(exchange(planned, planned->bank.outcomes, sizeof *planned->bank.outcomes));
    const double started = cs_now();
    return timed(planned, started, cs_bank_finish(&planned->options->bank, &planned->bank));
}

static cs_status group_afresh(cs_planned_bank *planned, cs_bank_delays *delays) {
    CS_TRY(cs_delays_measure(&planned->settings, &planned->bank, share_of(planned), delays));
    CS_TRY(exchange(planned, delays->durations, sizeof *delays->durations));
    CS_TRY(exchange(planned, delays->curves, sizeof *delays->curves));
    return planned->queue->rank == 0 ? cs_plan_group(delays, &planned->plan) : CS_OK;
}

cs_status cs_planned_bank_group(cs_planned_bank *planned) {
    const double started = cs_now();
    cs_bank_delays delays = {0};
    cs_status status = cs_plan_unpack(planned->options->stored_plan, &planned->settings,
                                      planned->bank.count, &planned->plan);
    if (status == CS_OK && planned->plan.slice_count == 0)
        status = group_afresh(planned, &delays);
    cs_pool_release(&delays.pool);
    return timed(planned, started, status);
}

/* The other ranks add nothing but zeros to rank 0's bytes. */
static cs_status broadcast_plan(cs_planned_bank *planned) {
    const cs_work_queue *queue = planned->queue;
    cs_pool *pool = &planned->bank.pool;
    cs_plan_bytes packed = {0};
    if (queue->rank == 0)
        CS_TRY(cs_plan_pack(&planned->plan, pool, &packed));
    cs_pool_release(&planned->plan.pool);
    CS_TRY(queue->combine(queue->context, CS_OK, (uint8_t *)&packed.size, sizeof packed.size));
    uint8_t *bytes = (uint8_t *)packed.bytes;
    if (queue->rank != 0)
        CS_TRY(CS_HOST_ARRAY(pool, bytes, packed.size));
    CS_TRY(queue->combine(queue->context, CS_OK, bytes, (int64_t)packed.size));
    packed.bytes = bytes;
    CS_TRY(cs_plan_unpack(packed, &planned->settings, planned->bank.count, &planned->plan));
    return planned->plan.slice_count > 0
               ? CS_OK
               : cs_fail(CS_BAD_INPUT, "rank 0 has another bank or other options than rank %d",
                         queue->rank);
}

cs_status cs_planned_bank_cut(cs_planned_bank *planned, int32_t chunk_count,
                              int32_t most_segments) {
    const double started = cs_now();
    const int32_t given = planned->options->slice_size;
    planned->chunk_count = chunk_count;
    planned->most_segments = most_segments;
    if (planned->plan.slice_count > 0)
        return CS_OK;
    if (planned->queue->rank == 0)
        CS_TRY(
            cs_plan_cut(&planned->plan,
                        given > 0 ? given : cs_plan_slice_size(planned->bank.count, chunk_count)));
    return timed(planned, started, planned->queue->count > 1 ? broadcast_plan(planned) : CS_OK);
}

cs_search_job cs_planned_bank_job(const cs_planned_bank *planned) {
    return (cs_search_job){.settings = &planned->settings,
                           .bank = &planned->bank,
                           .plan = &planned->plan,
                           .most_segments = planned->most_segments,
                           .keep_slices = planned->chunk_count > 1,
                           .should_stop = planned->queue->stopping,
                           .context = planned->queue->context};
}

void cs_planned_bank_release(cs_planned_bank *planned) {
    cs_pool_release(&planned->plan.pool);
    cs_pool_release(&planned->bank.pool);
}
