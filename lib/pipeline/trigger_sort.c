#include "lib/pipeline/trigger_sort.h"

#include <string.h>

static int64_t end_of_run(const cs_trigger *triggers, int64_t start, int64_t count) {
    int64_t end = start + (start < count);
    while (end < count && triggers[end - 1].sample <= triggers[end].sample)
        end++;
    return end;
}

/* Returns the number of runs that are left. */
static int64_t merge_pairs_of_runs(const cs_trigger *from, int64_t count, cs_trigger *to) {
    int64_t runs = 0;
    for (int64_t start = 0; start < count; runs++) {
        const int64_t middle = end_of_run(from, start, count);
        const int64_t end = end_of_run(from, middle, count);
        int64_t left = start, right = middle;
        while (left < middle && right < end)
            *to++ = from[right].sample < from[left].sample ? from[right++] : from[left++];
        to = mempcpy(to, from + left, (middle - left) * sizeof *to);
        to = mempcpy(to, from + right, (end - right) * sizeof *to);
        start = end;
    }
    return runs;
}

static void sort_by_time(cs_trigger *triggers, int64_t count, cs_trigger *spare) {
    if (end_of_run(triggers, 0, count) == count)
        return;
    while (merge_pairs_of_runs(triggers, count, spare) > 1)
        if (merge_pairs_of_runs(spare, count, triggers) == 1)
            return;
    memcpy(triggers, spare, count * sizeof *triggers);
}

void cs_triggers_sort(cs_trigger *from, int64_t count, int64_t first_row, int64_t row_count,
                      int64_t *ends, cs_trigger *sorted) {
    memset(ends, 0, (row_count + 1) * sizeof *ends);
    for (int64_t i = 0; i < count; i++)
        ends[from[i].templ - first_row + 1]++;
    for (int64_t row = 0; row < row_count; row++)
        ends[row + 1] += ends[row];
    for (int64_t i = 0; i < count; i++)
        sorted[ends[from[i].templ - first_row]++] = from[i];
    for (int64_t row = 0, start = 0; row < row_count; start = ends[row++])
        sort_by_time(sorted + start, ends[row] - start, from);
}
