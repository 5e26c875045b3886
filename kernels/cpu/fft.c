#include "kernels/cpu/fft.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct cached_plan {
    struct cached_plan *next;
    cs_fft_kind kind;
    int64_t length;
    bool in_place, aligned;
    void *plan;
} cached_plan;

/* Plans are only ever added, at the head, so looking one up needs no lock. */
static cached_plan *_Atomic plans;
static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

/* The planner is shared with every other user of FFTW in the process, so all must take turns. Its
 * thread count is left alone: it cannot be read or set while another thread is planning. */
__attribute__((constructor)) static void guard_planners(void) {
    fftwf_make_planner_thread_safe();
    fftw_make_planner_thread_safe();
}

/* FFTW_ESTIMATE leaves the arrays alone and gives the same bits on every run; timed plans do not.
 */
static void *make_plan(const cached_plan *key, void *input, void *output) {
    const int n = (int)key->length;
    const unsigned flags = FFTW_ESTIMATE | (key->aligned ? 0 : FFTW_UNALIGNED);
    switch (key->kind) {
    case CS_FFT_FORWARD:
        return fftwf_plan_dft_1d(n, input, output, FFTW_FORWARD, flags);
    case CS_FFT_INVERSE:
        return fftwf_plan_dft_1d(n, input, output, FFTW_BACKWARD, flags);
    case CS_FFT_REAL_FORWARD:
        return fftwf_plan_dft_r2c_1d(n, input, output, flags);
    case CS_FFT_REAL_INVERSE:
        return fftwf_plan_dft_c2r_1d(n, input, output, flags);
    case CS_FFT_DOUBLE_REAL_FORWARD:
        return fftw_plan_dft_r2c_1d(n, input, output, flags);
    case CS_FFT_DOUBLE_REAL_INVERSE:
        return fftw_plan_dft_c2r_1d(n, input, output, flags);
    }
    return NULL;
}

static void *find_plan(const cached_plan *key) {
    for (const cached_plan *entry = plans; entry; entry = entry->next)
        if (entry->kind == key->kind && entry->length == key->length &&
            entry->in_place == key->in_place && entry->aligned == key->aligned)
            return entry->plan;
    return NULL;
}

static void *add_plan(const cached_plan *key, void *input, void *output) {
    pthread_mutex_lock(&planner_lock);
    void *plan = find_plan(key);
    cached_plan *entry = plan ? NULL : malloc(sizeof *entry);
    if (entry) {
        *entry = *key;
        entry->plan = plan = make_plan(key, input, output);
        entry->next = plans;
        plans = entry;
    }
    pthread_mutex_unlock(&planner_lock);
    return plan;
}

cs_status cs_cpu_fft_row(cs_fft_kind kind, int64_t length, void *input, void *output) {
    const cached_plan key = {.kind = kind,
                             .length = length,
                             .in_place = input == output,
                             .aligned = !fftwf_alignment_of(input) && !fftwf_alignment_of(output)};
    void *plan = find_plan(&key);
    if (!plan && !(plan = add_plan(&key, input, output)))
        return cs_fail(CS_FAILED, "FFTW could not plan a transform of %lld points",
                       (long long)length);
    switch (kind) {
    case CS_FFT_FORWARD:
    case CS_FFT_INVERSE:
        fftwf_execute_dft(plan, input, output);
        break;
    case CS_FFT_REAL_FORWARD:
        fftwf_execute_dft_r2c(plan, input, output);
        break;
    case CS_FFT_REAL_INVERSE:
        fftwf_execute_dft_c2r(plan, input, output);
        break;
    case CS_FFT_DOUBLE_REAL_FORWARD:
        fftw_execute_dft_r2c(plan, input, output);
        break;
    case CS_FFT_DOUBLE_REAL_INVERSE:
        fftw_execute_dft_c2r(plan, input, output);
        break;
    }
    return CS_OK;
}

cs_status cs_cpu_fft_status(int failures) {
    return failures ? cs_fail(CS_FAILED, "FFTW could not plan a transform") : CS_OK;
}

cs_status cs_cpu_fft(cs_device *device, cs_fft_kind kind, int64_t length, int64_t batch,
                     void *input, void *output) {
    const bool from_real = kind == CS_FFT_REAL_FORWARD || kind == CS_FFT_DOUBLE_REAL_FORWARD;
    const bool to_real = kind == CS_FFT_REAL_INVERSE || kind == CS_FFT_DOUBLE_REAL_INVERSE;
    const bool wide = kind == CS_FFT_DOUBLE_REAL_FORWARD || kind == CS_FFT_DOUBLE_REAL_INVERSE;
    const size_t scalar = wide ? sizeof(double) : sizeof(float);
    const size_t complex_row = 2 * scalar * (from_real || to_real ? length / 2 + 1 : length);
    const size_t input_row = from_real ? scalar * length : complex_row;
    const size_t output_row = to_real ? scalar * length : complex_row;
    int failures = 0;
#pragma omp parallel for num_threads(device->threads) reduction(+ : failures) if (batch > 1)
    for (int64_t row = 0; row < batch; row++)
        failures += cs_cpu_fft_row(kind, length, (char *)input + row * input_row,
                                   (char *)output + row * output_row) != CS_OK;
    return cs_cpu_fft_status(failures);
}
