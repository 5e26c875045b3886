#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/clock.h"
#include "base/host_memory.h"
#include "base/pool.h"
#include "kernels/backend.h"
#include "kernels/cpu/fft.h"

#define DECLARE_VARIANT(simd)                                                                      \
    extern const struct cs_filter_ops cs_cpu_filter_ops_##simd;                                    \
    extern const struct cs_search_ops cs_cpu_search_ops_##simd;                                    \
    extern const struct cs_condition_ops cs_cpu_condition_ops_##simd;                              \
    extern const struct cs_match_ops cs_cpu_match_ops_##simd;                                      \
    extern const struct cs_follow_ops cs_cpu_follow_ops_##simd;                                    \
    static void bind_##simd(cs_device *device) {                                                   \
        device->variant = #simd;                                                                   \
        device->filter = &cs_cpu_filter_ops_##simd;                                                \
        device->search = &cs_cpu_search_ops_##simd;                                                \
        device->match = &cs_cpu_match_ops_##simd;                                                  \
        device->follow = &cs_cpu_follow_ops_##simd;                                                \
        device->condition = &cs_cpu_condition_ops_##simd;                                          \
    }

DECLARE_VARIANT(portable)
#ifdef __x86_64__
DECLARE_VARIANT(avx2)
DECLARE_VARIANT(avx512)
#endif

typedef struct {
    cs_pool pool;
    double *times;
    int time_count;
} cpu_state;

static void close_cpu(cs_device *device) {
    cpu_state *state = device->state;
    cs_pool_release(&state->pool);
    free(state);
}

static cs_status allocate(cs_device *device, cs_memory_kind kind, size_t bytes, void **memory) {
    (void)device;
    (void)kind;
    /* Long transforms and scattered look-ups spend their time on page misses without huge pages. */
    const size_t huge_page = 2 << 20;
    if (posix_memalign(memory, bytes >= huge_page ? huge_page : 64, bytes) != 0)
        return cs_fail(CS_FAILED, "out of host memory: %.0f MB more was needed", bytes / 1e6);
    if (bytes >= huge_page)
        madvise(*memory, bytes, MADV_HUGEPAGE);
    return CS_OK;
}

static void release(cs_device *device, cs_memory_kind kind, void *memory) {
    (void)device;
    (void)kind;
    free(memory);
}

static cs_status copy(cs_device *device, cs_copy_kind kind, void *to, const void *from,
                      size_t bytes) {
    (void)device;
    (void)kind;
    if (bytes > 0)
        memmove(to, from, bytes);
    return CS_OK;
}

static cs_status clear(cs_device *device, void *memory, size_t bytes) {
    (void)device;
    memset(memory, 0, bytes);
    return CS_OK;
}

static cs_status wait_for_nothing(cs_device *device) {
    (void)device;
    return CS_OK;
}

static cs_status record_time(cs_device *device, int *ticket) {
    cpu_state *state = device->state;
    CS_TRY(CS_GROW_HOST_ARRAY(&state->pool, state->times, state->time_count + 1));
    *ticket = state->time_count++;
    state->times[*ticket] = cs_now();
    return CS_OK;
}

static cs_status read_times(cs_device *device, double *seconds) {
    cpu_state *state = device->state;
    for (int ticket = 0; ticket < state->time_count; ticket++)
        seconds[ticket] = state->times[ticket] - state->times[0];
    state->time_count = 0;
    return CS_OK;
}

static const cs_device_ops cpu_ops = {
    close_cpu,        allocate,   release,     copy,       clear,
    wait_for_nothing, cs_cpu_fft, record_time, read_times,
};

static cs_status bind_kernels(cs_simd wanted, cs_device *device) {
    cs_simd best = CS_SIMD_PORTABLE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        best = CS_SIMD_AVX2;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        best = CS_SIMD_AVX512;
#endif
    if (wanted > best)
        return cs_fail(CS_BAD_INPUT, "--simd %s: %s lacks those instructions; leave the option out",
                       wanted == CS_SIMD_AVX2 ? "avx2" : "avx512", device->name);
    switch (wanted == CS_SIMD_BEST ? best : wanted) {
#ifdef __x86_64__
    case CS_SIMD_AVX512:
        bind_avx512(device);
        break;
    case CS_SIMD_AVX2:
        bind_avx2(device);
        break;
#endif
    default:
        bind_portable(device);
    }
    return CS_OK;
}

static void name_processor(cs_device *device) {
    char brand[49] = "CPU";
#ifdef __x86_64__
    unsigned words[3][4] = {{0}};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    memcpy(brand, words, sizeof words);
    for (size_t end = strlen(brand); end > 0 && brand[end - 1] == ' '; end--)
        brand[end - 1] = '\0';
#endif
    snprintf(device->name, sizeof device->name, "%s", brand + strspn(brand, " "));
}

cs_status cs_cpu_open(const cs_device_request *request, cs_device *device) {
    name_processor(device);
    device->memory_limit = cs_host_memory();
    if (request->memory_limit == 0) /* a quarter is left for the bank, the files and MPI */
        device->memory_limit = device->memory_limit / 4 * 3 / CS_MAX(request->host_sharers, 1);
    device->ops = &cpu_ops;
    device->state = calloc(1, sizeof(cpu_state));
    if (!device->state)
        return cs_fail(CS_FAILED, "out of memory");
    return bind_kernels(request->simd, device);
}
