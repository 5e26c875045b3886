#include "io/strain/file.h"

#include <errno.h>
#include <string.h>

#include "io/hdf.h"

static cs_status find_format(const char *path, bool *is_frame) {
    char signature[5] = "";
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return cs_fail(CS_BAD_INPUT, "cannot read the strain file %s: %s", path, strerror(errno));
    const size_t length = fread(signature, 1, 4, stream);
    const int error = ferror(stream) ? errno : 0;
    fclose(stream);
    if (length == 0)
        return cs_fail(CS_BAD_INPUT, "cannot read the strain file %s: %s", path,
                       error ? strerror(error) : "it is empty");
    *is_frame = strcmp(signature, "IGWD") == 0;
    if (!*is_frame && !cs_hdf_recognises(path))
        return cs_fail(CS_BAD_INPUT,
                       "%s is neither HDF5 nor a .gwf frame file; give strain in one of those "
                       "formats, or a list of files as --frame-cache",
                       path);
    return CS_OK;
}

cs_status cs_strain_file_describe(cs_pool *pool, const char *path, const char *channel,
                                  cs_strain_part *file) {
    bool is_frame = false;
    *file = (cs_strain_part){.name = path};
    CS_TRY(find_format(path, &is_frame));
    return is_frame ? cs_frame_strain_describe(pool, channel, file)
                    : cs_hdf_strain_describe(pool, channel, file);
}
