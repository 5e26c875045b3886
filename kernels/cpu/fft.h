/* FFTW behind cs_fft. Plans are shared by all threads and last as long as the process. */
#ifndef CS_KERNELS_CPU_FFT_H
#define CS_KERNELS_CPU_FFT_H

#include "kernels/backend.h"

/* One transform on the calling thread, which may be any thread. */
cs_status cs_cpu_fft_row(cs_fft_kind kind, int64_t length, void *input, void *output);

/* For parallel loops, whose threads count their failures: a message stays in its own thread. */
cs_status cs_cpu_fft_status(int failures);

cs_status cs_cpu_fft(cs_device *device, cs_fft_kind kind, int64_t length, int64_t batch,
                     void *input, void *output);

#endif
