#include "kernels/cpu/search/steps.h"
#include "kernels/shared/cell.h"
#include "kernels/shared/chisq.h"
#include "kernels/shared/margin.h"

static float bin_power(const cs_template_table *table, const cs_segment_set *data, int32_t member,
                       int32_t begin, int32_t end) {
    float sum = 0;
    while (begin < end) {
        const cs_stretch stretch = cs_stretch_at(table, member, begin);
        const int32_t stop = CS_MIN(stretch.end_bin, end);
#pragma omp simd reduction(+ : sum)
        for (int32_t k = begin; k < stop; k++)
            sum += cs_stretch_power(&stretch, data, k);
        begin = stop;
    }
    return sum;
}

static float cell_power(const cs_template_table *table, const cs_segment_set *data, int32_t member,
                        cs_cell_range cells) {
    enum { BATCH = 64 };
    const int32_t resolution = table->grid.resolution;
    float total = 0;
    for (int32_t first = cells.begin; first < cells.end; first += BATCH) {
        const int32_t count = CS_MIN(BATCH, cells.end - first);
        cs_piece pieces[BATCH];
        float powers[BATCH];
        for (int32_t i = 0; i < count; i++)
            pieces[i] = *cs_cell_piece(table, member, first + i);
        for (int32_t i = 0; i < count; i++) {
            float log_amplitude[4];
            cs_recentre(pieces[i].log_amplitude, resolution, first + i, log_amplitude);
            powers[i] = cs_cell_power(log_amplitude, data->cell_weights + 3 * (first + i));
        }
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t i = 0; i < count; i++)
            sum += powers[i];
        total += sum;
    }
    return total;
}

static float own_power(const cs_template_table *table, const cs_segment_set *data, int32_t member) {
    const cs_band band = table->entries[member].band;
    const cs_cell_range cells = cs_whole_cells(band.first_bin, band.end_bin);
    const int32_t low_end = CS_MIN(cs_cell_start(cells.begin), band.end_bin);
    return bin_power(table, data, member, band.first_bin, low_end) +
           cell_power(table, data, member, cells) +
           bin_power(table, data, member, cs_cell_start(cells.end), band.end_bin);
}

static cs_template_norm weigh_one(const cs_template_table *table, const cs_segment_set *data,
                                  const cs_filter_check *check, int32_t member) {
    const float power = table->entries[member].band.shares_power
                            ? cs_shared_power(table, data, member)
                            : own_power(table, data, member);
    float missing = 0;
    if (check) {
#pragma omp simd reduction(+ : missing)
        for (int32_t b = 0; b < CS_ERROR_BANDS; b++)
            missing += cs_missing_power(check, member, b);
    }
    return cs_norm_from_sums(data, power, missing);
}

static void weigh_group(const cs_filter_check *check, const cs_template_norm *norms,
                        int32_t group) {
    float *weights = check->loudness_weights + (int64_t)group * CS_ERROR_BANDS;
    for (int32_t b = 0; b < CS_ERROR_BANDS; b++)
        weights[b] = cs_loudness_weight(check, norms, group, b);
}

cs_status cs_weigh(cs_device *device, const cs_template_table *table, const cs_segment_set *data,
                   const cs_filter_check *check, cs_template_norm *norms) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 32)
    for (int32_t member = 0; member < table->member_count; member++)
        norms[member] = weigh_one(table, data, check, member);
    for (int32_t group = 0; check && group < check->group_count; group++)
        weigh_group(check, norms, group);
    return CS_OK;
}
