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

/* Candidates with consecutive keys, as a glitch gives them by the thousand. */
typedef struct {
    uint64_t key;
    uint32_t first, count;
} streak;

static int64_t find_streaks(const cs_candidate_list *list, streak *streaks) {
    int64_t count = 0;
    for (int64_t first = 0, end = 1; first < list->count; first = end++) {
        const uint64_t key = list->keys[first];
        const int64_t most =
            CS_MIN(list->count, first + list->samples - (int64_t)(key % list->samples));
        while (end < most && list->keys[end] == list->keys[end - 1] + 1)
            end++;
        streaks[count++] = (streak){key, (uint32_t)first, (uint32_t)(end - first)};
    }
    return count;
}

/* One pass of a radix sort: qsort would cost more than finding the candidates did. */
static void sort_by_digit(const streak *from, int64_t count, int shift, streak *to) {
    int64_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (int64_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

cs_status CS_STEP(sort_candidates)(cs_device *device, const cs_candidate_list *list,
                                   cs_scratch *scratch, cs_point *points) {
    (void)device;
    CS_TRY(cs_scratch_reserve(scratch, 2 * list->count * sizeof(streak)));
    streak *const first = (streak *)scratch->bytes;
    const int64_t count = find_streaks(list, first);
    streak *const halves[] = {first, first + count};
    int sorted = 0;
    for (int shift = 0; shift < cs_key_bits(list); shift += DIGIT_BITS, sorted = !sorted)
        sort_by_digit(halves[sorted], count, shift, halves[!sorted]);
    for (const streak *own = halves[sorted]; own < halves[sorted] + count; own++) {
        const cs_estimate *estimates = list->estimates + own->first;
        cs_point point = cs_candidate_point(list, own->key, estimates[0]);
        for (uint32_t i = 0; i < own->count; i++, point.position++) {
            point.snr = estimates[i].snr;
            point.margin = estimates[i].margin;
            *points++ = point;
        }
    }
    return CS_OK;
}
