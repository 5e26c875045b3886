#include "kernels/cpu/search/steps.h"
#include "kernels/shared/chisq.h"

static float add_strip(const cs_template_table *table, const cs_segment_set *data, int32_t member,
                       int32_t begin, int32_t end, float running) {
    float powers[CS_POWER_STRIP] = {0}, rounded = 0;
    for (int32_t first = begin; first < end;) {
        const cs_stretch stretch = cs_stretch_at(table, member, first);
        const int32_t stop = CS_MIN(stretch.end_bin, end);
        for (int32_t k = first; k < stop; k++)
            powers[k - begin] = cs_stretch_power(&stretch, data, k);
        first = stop;
    }
    const float base = cs_rounding_base(running);
#pragma omp simd reduction(+ : rounded)
    for (int32_t i = 0; i < end - begin; i++)
        rounded += (powers[i] + base) - base;
    if (running + rounded < 2 * base)
        return running + rounded;
    for (int32_t i = 0; i < end - begin; i++)
        running += powers[i];
    return running;
}

void cs_find_edges(const cs_template_table *table, const cs_segment_set *data, int32_t member,
                   int32_t *edges) {
    const cs_table_entry *entry = &table->entries[member];
    const cs_band band = entry->band;
    const int32_t spacing = cs_mark_spacing(band);
    float marks[CS_POWER_MARKS] = {0}, running = 0;
    for (int32_t k = band.first_bin; cs_needs_marks(entry) && k < band.end_bin;
         k += CS_POWER_STRIP) {
        if ((k - band.first_bin) % spacing == 0)
            marks[(k - band.first_bin) / spacing] = running;
        running =
            add_strip(table, data, member, k, CS_MIN(k + CS_POWER_STRIP, band.end_bin), running);
    }
    for (int32_t j = 0; j <= cs_chisq_bin_count(entry); j++)
        edges[entry->first_edge + j] = cs_chisq_edge(table, data, member, j, marks, running);
}
