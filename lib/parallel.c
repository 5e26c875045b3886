#include "lib/parallel.h"

#include "base/numeric.h"

cs_status cs_for_each(int64_t count, int threads, cs_status (*work)(void *context, int64_t index),
                      void *context) {
    int64_t failed = count;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1 + count / threads / 64)          \
    reduction(min                                                                                  \
              : failed)
    for (int64_t index = 0; index < count; index++)
        if (index < failed && work(context, index) != CS_OK)
            failed = CS_MIN(failed, index);
    if (failed == count)
        return CS_OK;
    /* Its message is in another thread, so fail again in this one. */
    CS_TRY(work(context, failed));
    return cs_fail(CS_FAILED, "a waveform could not be made; memory may be short");
}
