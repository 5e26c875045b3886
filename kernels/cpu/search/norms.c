#include "kernels/cpu/search/cell_powers.h"
#include "kernels/shared/norm.h"

static void measure_member(const cs_template_table *table, const cs_segment_set *data,
                           const cs_norm_set *norms, int32_t psd, int32_t member) {
    const cs_wave wave = cs_wave_of(table, member);
    const float power = wave.band.shares_power ? cs_shared_power(&wave, data, cs_psd_of(data, psd))
                                               : CS_STEP(band_power)(&wave, cs_psd_of(data, psd));
    float missing = 0;
    if (norms->errors) {
#pragma omp simd reduction(+ : missing)
        for (int32_t band = 0; band < CS_ERROR_BANDS; band++)
            missing += cs_missing_power(norms, psd, member, band);
    }
    cs_store_norm(table, data, norms, psd, member, power, missing);
}

static void measure_group(const cs_template_table *table, const cs_norm_set *norms, int32_t psd,
                          int32_t group) {
    const int64_t at = (int64_t)psd * table->group_count + group;
    for (int32_t band = 0; band < CS_ERROR_BANDS; band++)
        norms->loudness_weights[at * CS_ERROR_BANDS + band] =
            cs_loudness_weight(table, norms, psd, group, band);
    const cs_member_range members = table->groups[group];
    const cs_template_placement *placements =
        norms->placements + (int64_t)psd * table->member_count + members.first_member;
    float widest = 0;
    for (int32_t i = 0; i < members.member_count; i++)
        widest = fmaxf(widest, placements[i].margin);
    norms->loudness_limits[at] = cs_loudness_limit(widest);
}

cs_status CS_STEP(measure_norms)(cs_device *device, const cs_template_table *table,
                                 const cs_segment_set *data, const cs_norm_set *norms) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 32)
    for (int32_t member = 0; member < table->member_count; member++)
        for (int32_t psd = 0; psd < data->psd_count; psd++)
            measure_member(table, data, norms, psd, member);
    for (int32_t psd = 0; norms->errors && psd < data->psd_count; psd++)
        for (int32_t group = 0; group < table->group_count; group++)
            measure_group(table, norms, psd, group);
    return CS_OK;
}
