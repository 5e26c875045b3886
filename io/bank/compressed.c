#include "io/bank/compressed.h"

#include <stdio.h>
#include <string.h>

#define GROUP "compressed_waveforms"
enum { MAX_SAMPLES = 1 << 24, NAME_SIZE = 96 };

typedef struct {
    const cs_hdf *file;
    int64_t hash;
    cs_pool scratch;
    char name[NAME_SIZE];
} waveform_group;

static const char *member(waveform_group *group, const char *suffix) {
    snprintf(group->name, NAME_SIZE, GROUP "/%lld%s", (long long)group->hash, suffix);
    return group->name;
}

bool cs_bank_is_compressed(const cs_hdf *file) {
    return cs_hdf_has(file, GROUP);
}

static cs_status check_method(waveform_group *group, const char *method) {
    if (!method)
        CS_TRY(cs_hdf_read_text(group->file, member(group, "@interpolation"), &group->scratch,
                                &method));
    if (strcmp(method, "inline_linear") == 0 || strcmp(method, "linear") == 0 ||
        strcmp(method, "slinear") == 0)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "the decompression method '%.40s' is not supported; compress and decompress "
                   "with inline_linear",
                   method);
}

static cs_status load_samples(waveform_group *group, cs_pool *pool, cs_stored_waveform *stored) {
    float *hertz, *amplitudes, *phases;
    int64_t count;
    CS_TRY(cs_hdf_load(group->file, member(group, "/sample_points"), CS_HDF_FLOAT, MAX_SAMPLES,
                       &group->scratch, &hertz, &count));
    CS_TRY(CS_HOST_ARRAY(&group->scratch, amplitudes, count));
    CS_TRY(CS_HOST_ARRAY(&group->scratch, phases, count));
    CS_TRY(cs_hdf_read(group->file, member(group, "/amplitude"), CS_HDF_FLOAT, count, amplitudes));
    CS_TRY(cs_hdf_read(group->file, member(group, "/phase"), CS_HDF_FLOAT, count, phases));
    while (count > 0 && amplitudes[count - 1] == 0)
        count--;
    cs_stored_sample *samples;
    CS_TRY(CS_HOST_ARRAY(pool, samples, count));
    for (int64_t i = 0; i < count; i++)
        samples[i] = (cs_stored_sample){hertz[i], amplitudes[i], phases[i]};
    stored->samples = samples;
    stored->count = (int32_t)count;
    return CS_OK;
}

static cs_status load(waveform_group *group, const char *method, cs_pool *pool,
                      cs_stored_waveform **stored) {
    CS_TRY(check_method(group, method));
    CS_TRY(CS_HOST_ARRAY(pool, *stored, 1));
    return load_samples(group, pool, *stored);
}

cs_status cs_bank_load_compressed(const cs_hdf *file, int64_t hash, const char *method,
                                  cs_pool *pool, cs_stored_waveform **stored) {
    waveform_group group = {.file = file, .hash = hash};
    *stored = NULL;
    if (!cs_hdf_has(file, member(&group, "")))
        return CS_OK;
    const cs_status status = load(&group, method, pool, stored);
    cs_pool_release(&group.scratch);
    return status;
}
