/* kernels/filter.h on the GPU: what is on offer, and which kernels a job takes. */
#include <stdlib.h>

#include "kernels/cuda/filter/follow_up.cuh"
#include "kernels/cuda/filter/kernel.cuh"

namespace {

/* In ns a pair on an H100. A stage on survivors is costed after the one that it usually follows. */
constexpr struct {
    cs_screen_stage stage;
    float first_ns, queued_ns;
    cs_screen_stage after;
} STAGE_COSTS[] = {
    {{496, 496}, 0.235F, 0, {}},
    {{496, 992}, 0.47F, 0.26F, {}},
    {{992, 992}, 0.8F, 0.9F, {}},
    {{992, 1984}, 1.4F, 1.5F, {}},
    {{CS_FOLLOW_UP_BINS, CS_FOLLOW_UP_LENGTH}, 0, 1.3F, {496, 992}},
};
constexpr float REFINE_ALL_NS = 9, REFINE_QUEUED_NS = 11.5F, LIBRARY_NS = 70; /* at length 4096 */
constexpr float TAPER = 0.4F; /* mild, because the second stage must keep it */

void fill_menu(const cs_device *device, cs_filter_shape shape, cs_screen_menu *menu) {
    *menu = {};
    const float size = shape.length / 4096.0F;
    if (!cs_fused_supports(device, shape)) {
        /* cuFFT needs its batch's size on the host, so it cannot follow a queue. */
        menu->refine_all_ns = menu->refine_queued_ns = LIBRARY_NS * size;
        return;
    }
    menu->taper = TAPER;
    menu->refine_all_ns = REFINE_ALL_NS * size;
    menu->refine_queued_ns = REFINE_QUEUED_NS * size;
    for (const auto &cost : STAGE_COSTS)
        if (cost.stage.bins <= shape.bins && cost.stage.length < shape.length)
            menu->offers[menu->offer_count++] = {cost.stage, cost.first_ns, cost.queued_ns,
                                                 CS_SCREEN_ROUNDING, cost.after};
}

void destroy(cs_filter_kernel *kernel) {
    if (kernel)
        cs_pool_release(&kernel->pool);
    free(kernel);
}

cs_status create(cs_device *device, cs_filter_shape shape, cs_filter_kernel **created) {
    cs_filter_kernel *kernel = static_cast<cs_filter_kernel *>(calloc(1, sizeof *kernel));
    if (!kernel)
        return cs_fail(CS_FAILED, "out of memory");
    kernel->device = kernel->pool.device = device;
    kernel->shape = shape;

    const cs_status status = cs_fused_supports(device, shape) ? cs_fused_prepare(kernel) : CS_OK;
    if (status == CS_OK)
        *created = kernel;
    else
        destroy(kernel);
    return status;
}

cs_status check_stage(const cs_filter_kernel *kernel, const cs_cascade *cascade, int index) {
    const cs_screen_stage stage = cascade->stages[index];
    cs_screen_menu menu;
    fill_menu(kernel->device, kernel->shape, &menu);
    for (int i = 0; i < menu.offer_count; i++)
        if (cs_same_stage(menu.offers[i].stage, stage) && cs_offer_fits(&menu, i, cascade, index) &&
            (menu.offers[i].after.bins == 0 || index + 1 == cascade->stage_count))
            return CS_OK;
    return cs_fail(
        CS_FAILED,
        "the GPU has no screen stage of %d bins and length %d in place %d, for length %d",
        stage.bins, stage.length, index + 1, kernel->shape.length);
}

cs_status load(cs_filter_kernel *kernel, const cs_filter_templates *templates,
               const cs_cascade *cascade, const float *thresholds) {
    for (int stage = 0; stage < cascade->stage_count; stage++)
        CS_TRY(check_stage(kernel, cascade, stage));
    kernel->templates = *templates;
    kernel->screen.cascade = *cascade;
    kernel->screen.thresholds = thresholds;
    if (kernel->fused.roots)
        CS_TRY(cs_fused_load(kernel));
    return cascade->stage_count > 0 ? cs_screen_load(kernel) : CS_OK;
}

cs_status refine(cs_filter_kernel *kernel, const cs_peak_job *job, const cs_pair_list *pairs,
                 const cs_peak_list *list) {
    CS_TRY(cs_stage_enter(job->clock, CS_STAGE_REFINE));
    return (kernel->fused.roots ? cs_fused_peaks : cs_unfused_peaks)(kernel, *job, pairs, *list);
}

cs_status write_series(cs_filter_kernel *kernel, const cs_peak_job *job, const cs_pair_list *pairs,
                       cs_complex *series) {
    return (kernel->fused.roots ? cs_fused_series : cs_unfused_series)(kernel, *job, pairs, series);
}

} // namespace

const struct cs_filter_ops cs_cuda_filter_ops = {
    fill_menu,
    cs_cuda_scale_rows,
    cs_cuda_profile,
    cs_cuda_set_thresholds,
    create,
    destroy,
    load,
    cs_screen_pairs,
    refine,
    write_series,
    cs_cuda_send_peaks,
};
