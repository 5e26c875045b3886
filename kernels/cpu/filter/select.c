#include <math.h>

#include "kernels/cpu/filter/kernel.h"

static void append(const cs_peak_list *list, cs_peak peak) {
    const unsigned long long slot = __atomic_fetch_add(&list->counts->found, 1, __ATOMIC_RELAXED);
    if (slot < (unsigned long long)list->capacity)
        list->peaks[slot] = peak;
}

/* `peak` describes the first of the bin's `count` values. */
static void select_in_bin(const cs_complex *values, int64_t count, float threshold, cs_peak peak,
                          const cs_peak_list *list) {
    float loudest = -1;
    int64_t loudest_at = 0;
    for (int64_t i = 0; i < count; i++) {
        if (cs_power(values[i]) > loudest) {
            loudest = cs_power(values[i]);
            loudest_at = i;
        }
    }
    const float floor = fmaxf(threshold - peak.slack, 0);
    if (!(loudest >= floor * floor))
        return;
    if (peak.slack == 0) {
        peak.position += loudest_at;
        peak.value = values[loudest_at];
        append(list, peak);
        return;
    }
    const float level = fmaxf(floor, sqrtf(loudest) - 2 * peak.slack);
    for (int64_t i = 0; i < count; i++, peak.position++) {
        peak.value = values[i];
        if (i == loudest_at || cs_power(values[i]) >= level * level)
            append(list, peak);
    }
}

void CS_VARIANT(cs_select_peaks)(const cs_peak_job *job, int32_t row, int32_t templ,
                                 const cs_complex *series, const cs_peak_list *list) {
    cs_peak peak = {.data = job->data_base + row, .templ = templ};
    int64_t offset = -job->lag_begin, span = job->lag_end - job->lag_begin;
    if (job->data_placements) {
        const cs_data_placement *place = &job->data_placements[row];
        offset = (int64_t)place->origin + job->template_placements[templ].shift;
        span = place->span;
        peak.slack = place->slack * job->template_placements[templ].slack;
    }
    const int64_t end = CS_MIN(span, job->lag_end + offset);
    for (int64_t first = CS_MAX(0, job->lag_begin + offset); first < end;) {
        const int64_t next = CS_MIN(end, (first / job->bin_size + 1) * job->bin_size);
        peak.position = (int32_t)first;
        select_in_bin(series + (first - offset), next - first, job->threshold, peak, list);
        first = next;
    }
}
