#include "kernels/cpu/search/steps.h"
#include "kernels/shared/point.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

cs_status CS_STEP(list_candidates)(cs_device *device, const cs_found_peaks *found,
                                   const cs_candidate_list *list) {
    (void)device;
    for (int64_t i = 0; i < found->count; i++)
        cs_list_candidate(found, list, i);
    return CS_OK;
}

/* One pass of a radix sort. A glitch can give so many candidates that qsort would cost more than
 * finding them. */
static void sort_by_digit(const cs_candidate_list *from, int shift, const cs_candidate_list *to) {
    int64_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < from->count; i++)
        starts[(from->keys[i] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (int64_t i = 0; i < from->count; i++) {
        const int64_t place = starts[(from->keys[i] >> shift) % DIGITS]++;
        to->keys[place] = from->keys[i];
        to->estimates[place] = from->estimates[i];
    }
}

cs_status CS_STEP(sort_candidates)(cs_device *device, const cs_candidate_list *list,
                                   cs_scratch *scratch, cs_point *points) {
    (void)device;
    CS_TRY(cs_scratch_reserve(scratch, list->count * (sizeof(uint64_t) + sizeof(cs_estimate))));
    cs_candidate_list lists[2] = {*list, *list};
    lists[1].keys = (uint64_t *)scratch->bytes;
    lists[1].estimates = (cs_estimate *)(lists[1].keys + list->count);
    int sorted = 0;
    for (int shift = 0; shift < cs_key_bits(list); shift += DIGIT_BITS, sorted = !sorted)
        sort_by_digit(&lists[sorted], shift, &lists[!sorted]);
    for (int64_t i = 0; i < list->count; i++)
        points[i] = cs_candidate_point(list, lists[sorted].keys[i], lists[sorted].estimates[i]);
    return CS_OK;
}
