#include "io/bank/inputs.h"

#include "io/psd_file.h"
#include "lib/placement/strain_noise.h"

cs_status cs_bank_noise_measure(const cs_detector_files *files, int count,
                                const cs_placement_options *placement, int threads, cs_pool *pool,
                                cs_noise_curve *curve) {
    cs_noise_witness *detectors;
    CS_TRY(CS_HOST_ARRAY(pool, detectors, count));
    for (int d = 0; d < count; d++)
        detectors[d] = (cs_noise_witness){.source = cs_strain_of_detector(&files[d]),
                                          .rate = files[d].rate,
                                          .held = files[d].held};
    return cs_noise_of_strain(detectors, count, cs_placement_band(placement), threads, pool, curve);
}

static cs_status measure_noise(const cs_bank_command_options *given, int threads, cs_pool *pool,
                               cs_noise_curve *curve) {
    const cs_strain_options options = {.frame_files = given->strain_files};
    cs_detector_files *files = NULL;
    int count = 0;
    CS_TRY(cs_strain_files_by_detector(pool, &options, given->channel_names, (cs_survey_team){0},
                                       &files, &count));
    return cs_bank_noise_measure(files, count, &given->placement, threads, pool, curve);
}

cs_status cs_bank_noise_load(const cs_bank_command_options *given, cs_device_request device,
                             cs_pool *pool, cs_noise_curve *curve) {
    if (given->strain_files.count > 0)
        return measure_noise(given, device.threads, pool, curve);
    if (!cs_psd_source_given(&given->psd))
        return cs_fail(CS_BAD_INPUT, "the noise is needed: give --psd-file, --asd-file, "
                                     "--psd-model or --strain-files");
    return cs_noise_curve_load(pool, &given->psd, curve);
}

cs_status cs_bank_inputs_list(const cs_bank_command_options *given, const char *const *others,
                              int other_count, cs_pool *pool, cs_texts *paths) {
    const char *curve = given->psd.psd_file ? given->psd.psd_file : given->psd.asd_file;
    *paths = (cs_texts){0};
    CS_TRY(CS_HOST_ARRAY(pool, paths->items, other_count + given->strain_files.count + 1));
    for (int i = 0; i < other_count; i++)
        if (others[i])
            paths->items[paths->count++] = others[i];
    for (int i = 0; i < given->strain_files.count; i++)
        paths->items[paths->count++] = given->strain_files.items[i];
    if (curve)
        paths->items[paths->count++] = curve;
    return CS_OK;
}

cs_status cs_bank_inputs_hash(cs_texts paths, cs_pool *pool, cs_provenance *provenance) {
    cs_input_file *inputs;
    CS_TRY(CS_HOST_ARRAY(pool, inputs, paths.count));
    for (int i = 0; i < paths.count; i++)
        inputs[i].path = paths.items[i];
    provenance->inputs = inputs;
    provenance->input_count = paths.count;
    return cs_hash_inputs(inputs, paths.count, 1);
}
