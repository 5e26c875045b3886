/* The GPU filter's state, and what its files ask of each other. */
#ifndef CS_KERNELS_CUDA_FILTER_KERNEL_CUH
#define CS_KERNELS_CUDA_FILTER_KERNEL_CUH

#include "base/pool.h"
#include "kernels/cuda/filter/early_launch.cuh"
#include "kernels/cuda/filter/pairs.cuh"
#include "kernels/filter.h"

struct cs_fused_plan {
    cs_complex *roots; /* exp(2 pi i k / length); NULL where cuFFT does the transforms */
    int blocks;        /* as many as the GPU holds at once */
    bool one_sided;    /* the loaded templates have no negative frequencies */
    int *two_sided;    /* on the device, while that is found out */
};

struct cs_unfused_scratch {
    cs_complex *series;
    unsigned long long *loudest; /* by pair and bin */
    float *chunk_powers;
};

/* Packed spectra are cut into slots of a fold's size. A template has its folds, then a follow-up's
 * parts. A row has slots for each stage: its first fold times each phase's shift, or both its folds
 * as they are, or the parts. */
struct cs_packing {
    int folds, parts, row_slots;
    struct {
        int slot;        /* a row's first */
        int done_phases; /* a stage that only adds phases to the last one keeps that one's */
    } stages[CS_MAX_SCREEN_STAGES];
};

struct cs_screen_state {
    cs_cascade cascade;
    cs_packing packing;
    struct cs_screen_tables *tables;
    float *bin_scales;
    const float *thresholds;
    struct cs_quad *templates, *data;
};

struct cs_filter_kernel {
    cs_device *device;
    cs_pool pool;
    cs_filter_shape shape;

    cs_filter_templates templates;
    cs_fused_plan fused;
    cs_unfused_scratch unfused;
    cs_screen_state screen;
};

/* Grows in steps of a half at most, so that jobs of varying size soon stop allocating. */
template <typename Item>
cs_status cs_reserve(cs_filter_kernel *kernel, Item *&array, size_t count) {
    size_t room = 1;
    while (room < count)
        room *= 2;
    room = room / 4 * 3 >= count ? room / 4 * 3 : room;
    return CS_GROW_DEVICE_ARRAY(&kernel->pool, array, room);
}

/* How many items one scratch array may hold: a power of two, in a small share of the memory. */
inline int64_t cs_scratch_room(const cs_filter_kernel *kernel, size_t item_bytes) {
    constexpr size_t SHARES = 16;
    size_t room = 1;
    while (2 * room <= kernel->device->memory_limit / SHARES / item_bytes)
        room *= 2;
    return (int64_t)room;
}

/* fused.cu: product, transform and peak search in one kernel. */
bool cs_fused_supports(const cs_device *device, cs_filter_shape shape);
cs_status cs_fused_prepare(cs_filter_kernel *kernel);
cs_status cs_fused_load(cs_filter_kernel *kernel);
cs_status cs_fused_peaks(cs_filter_kernel *kernel, const cs_peak_job &job,
                         const cs_pair_list *pairs, const cs_peak_list &list);
cs_status cs_fused_series(cs_filter_kernel *kernel, const cs_peak_job &job,
                          const cs_pair_list *pairs, cs_complex *series);

/* unfused.cu: the same round cuFFT, for any length. These wait to learn a list's count. */
cs_status cs_unfused_peaks(cs_filter_kernel *kernel, const cs_peak_job &job,
                           const cs_pair_list *pairs, const cs_peak_list &list);
cs_status cs_unfused_series(cs_filter_kernel *kernel, const cs_peak_job &job,
                            const cs_pair_list *pairs, cs_complex *series);

/* screen_pack.cu and screen.cu */
cs_status cs_screen_load(cs_filter_kernel *kernel);
cs_status cs_screen_pack_data(cs_filter_kernel *kernel, const cs_peak_job &job,
                              const cs_tiling &tiling, int32_t *count_to_clear);
cs_status cs_screen_pairs(cs_filter_kernel *kernel, const cs_peak_job *job,
                          const cs_pair_list *survivors, cs_peak_counts *counts);

/* rows.cu */
cs_status cs_cuda_scale_rows(cs_device *device, const cs_row_scaling *rows);
cs_status cs_cuda_profile(cs_device *device, cs_filter_shape shape,
                          const cs_filter_templates *templates, int32_t samples,
                          cs_power_profile *profiles);
cs_status cs_cuda_send_peaks(cs_device *device, const cs_peak_list *list, const cs_peak_list *host,
                             cs_peak_counts *spare);
cs_status cs_cuda_set_thresholds(cs_device *device, const cs_threshold_job *job);

#endif
