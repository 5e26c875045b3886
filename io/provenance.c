#include "io/provenance.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "build_version.h"
#include "io/input_files.h"

enum { HASHED_BYTES_AT_ONCE = 1 << 17 };

const char *cs_program_version(void) {
    return CS_BUILD_VERSION;
}

const char *cs_program_revision(void) {
    return CS_BUILD_REVISION;
}

uint64_t cs_hash_bytes(const void *bytes, size_t count, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, count, seed);
}

/* Returns an errno, which unlike a message can cross threads. */
static int hash_file(cs_input_file *input) {
    input->bytes = 0;
    input->hash = 0;
    struct stat status;
    if (stat(input->path, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : 0;
    FILE *stream = fopen(input->path, "re");
    if (!stream)
        return errno;
    char buffer[HASHED_BYTES_AT_ONCE];
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (size_t count = 0; (count = fread(buffer, 1, sizeof buffer, stream)) > 0;) {
        XXH3_64bits_update(&state, buffer, count);
        input->bytes += (int64_t)count;
    }
    const int error = ferror(stream) ? errno : 0;
    fclose(stream);
    input->hash = XXH3_64bits_digest(&state);
    return error;
}

cs_status cs_hash_inputs(cs_input_file *inputs, int count, int threads) {
    int failed = count, reason = 0;

#pragma omp parallel for schedule(dynamic) num_threads(CS_MAX(1, CS_MIN(threads, count)))
    for (int i = 0; i < count; i++) {
        const int error = hash_file(&inputs[i]);
#pragma omp critical
        if (error && i < failed) {
            failed = i;
            reason = error;
        }
    }
    if (failed < count)
        return cs_fail(CS_BAD_INPUT, "cannot read %s: %s", inputs[failed].path, strerror(reason));
    for (int i = 0; i < count; i++)
        CS_TRY(cs_input_file_check_unchanged(inputs[i].path));
    return CS_OK;
}

static cs_status write_program(cs_hdf *file, const cs_provenance *provenance) {
    char created[32];
    struct tm parts;
    const time_t now = time(NULL);
    strftime(created, sizeof created, "%FT%TZ", gmtime_r(&now, &parts));
    CS_TRY(cs_hdf_write_text(file, "provenance@format", provenance->format));
    CS_TRY(cs_hdf_write_integer(file, "provenance@format_version", provenance->format_version));
    CS_TRY(cs_hdf_write_text(file, "provenance@version", cs_program_version()));
    CS_TRY(cs_hdf_write_text(file, "provenance@revision", cs_program_revision()));
    return cs_hdf_write_text(file, "provenance@created", created);
}

static cs_status write_hardware(cs_hdf *file, const cs_provenance *provenance) {
    struct utsname system = {0};
    uname(&system);
    CS_TRY(cs_hdf_write_text(file, "provenance@host", system.nodename));
    CS_TRY(cs_hdf_write_text(file, "provenance@architecture", system.machine));
    CS_TRY(cs_hdf_write_integer(file, "provenance@ranks", CS_MAX(provenance->ranks, 1)));
    const cs_device *device = provenance->device;
    if (!device)
        return CS_OK;
    CS_TRY(cs_hdf_write_text(file, "provenance@device", device->name));
    CS_TRY(cs_hdf_write_text(file, "provenance@device_variant", device->variant));
    return cs_hdf_write_integer(file, "provenance@threads", device->threads);
}

static cs_status write_options(cs_hdf *file, const cs_provenance *provenance) {
    CS_TRY(cs_hdf_make_group(file, "provenance/options"));
    for (int i = 0; i < provenance->option_count; i++) {
        const cs_provenance_option *option = &provenance->options[i];
        const char *name = CS_HDF_NAME("provenance/options@%s", option->name);
        if (option->value)
            CS_TRY(cs_hdf_write_text(file, name, option->value));
    }
    return CS_OK;
}

static cs_status write_inputs(cs_hdf *file, const cs_provenance *provenance) {
    static const cs_input_file none;
    const int count = provenance->input_count;
    const cs_input_file *first = count > 0 ? provenance->inputs : &none;
    CS_TRY(cs_hdf_append_member(file, "provenance/inputs/path", CS_HDF_TEXT, count, &first->path,
                                sizeof *first));
    CS_TRY(cs_hdf_append_member(file, "provenance/inputs/bytes", CS_HDF_INT64, count, &first->bytes,
                                sizeof *first));
    return cs_hdf_append_member(file, "provenance/inputs/xxh3", CS_HDF_UINT64, count, &first->hash,
                                sizeof *first);
}

cs_status cs_provenance_write(cs_hdf *file, const cs_provenance *provenance) {
    CS_TRY(write_program(file, provenance));
    CS_TRY(write_hardware(file, provenance));
    CS_TRY(write_options(file, provenance));
    return write_inputs(file, provenance);
}

static cs_status check_format(const cs_hdf *file, const char *format, int newest, cs_pool *pool) {
    const char *found = NULL;
    int32_t version = 0;
    CS_TRY(cs_hdf_read_text(file, "provenance@format", pool, &found));
    if (strcmp(found, format) != 0)
        return cs_fail(CS_BAD_INPUT, "%s holds %s, not %s", file->path, found, format);
    CS_TRY(cs_hdf_read(file, "provenance@format_version", CS_HDF_INT32, 1, &version));
    if (version > newest)
        return cs_fail(CS_BAD_INPUT,
                       "%s has format version %d, and chirpsieve %s reads up to version %d; use a "
                       "newer chirpsieve",
                       file->path, version, cs_program_version(), newest);
    return CS_OK;
}

cs_status cs_provenance_check(const cs_hdf *file, const char *format, int newest) {
    if (!cs_hdf_has(file, "provenance@format"))
        return CS_OK;
    cs_pool pool = {0};
    const cs_status status = check_format(file, format, newest, &pool);
    cs_pool_release(&pool);
    return status;
}

cs_status cs_record_provenance(cs_hdf *file, const cs_options *options, cs_provenance provenance) {
    const cs_resolved_option *resolved = cs_options_resolved(options, &provenance.option_count);
    cs_pool pool = {0};
    cs_provenance_option *pairs = NULL;
    CS_TRY(CS_HOST_ARRAY(&pool, pairs, provenance.option_count));
    for (int i = 0; i < provenance.option_count; i++)
        pairs[i] = (cs_provenance_option){resolved[i].name, resolved[i].value};
    provenance.options = pairs;
    const cs_status status = cs_provenance_write(file, &provenance);
    cs_pool_release(&pool);
    return status;
}
