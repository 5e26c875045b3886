#include "lib/parallel.h"

#include <stdio.h>

cs_status cs_for_each(int64_t count, int threads, cs_status (*work)(void *context, int64_t index),
                      void *context) {
    _Atomic int64_t failed = count;
    cs_status status = CS_OK;
    char message[2048];
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1 + count / threads / 64)
    for (int64_t index = 0; index < count; index++) {
        const cs_status outcome = index < failed ? work(context, index) : CS_OK;
        if (outcome == CS_OK)
            continue;
#pragma omp critical(cs_for_each)
        if (index < failed) {
            failed = index;
            status = outcome;
            snprintf(message, sizeof message, "%s", cs_error_message());
        }
    }
    return status == CS_OK ? CS_OK : cs_fail(status, "%s", message);
}
