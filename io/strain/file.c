#include "io/strain/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "io/hdf.h"
#include "io/strain.h"

static cs_status read_signature(const char *path, char signature[5]) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISFIFO(about.st_mode))
        return cs_fail(CS_BAD_INPUT, "%s is a pipe, and strain is read twice; give a file", path);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return cs_fail(CS_BAD_INPUT, "cannot read the strain file %s: %s", path, strerror(errno));
    const size_t length = fread(signature, 1, 4, stream);
    const int error = ferror(stream) ? errno : 0;
    fclose(stream);
    if (length == 0)
        return cs_fail(CS_BAD_INPUT, "cannot read the strain file %s: %s", path,
                       error ? strerror(error) : "it is empty");
    return CS_OK;
}

cs_status cs_strain_list_file(cs_strain_listing *listing, const char *path) {
    char signature[5] = "";
    CS_TRY(read_signature(path, signature));
    if (strcmp(signature, "IGWD") == 0)
        return cs_frame_strain_list(listing, path);
    if (cs_hdf_recognises(path))
        return cs_hdf_strain_list(listing, path);
    if (cs_is_text_strain(path))
        return cs_text_strain_list(listing, path);
    return cs_fail(
        CS_BAD_INPUT,
        "%s is neither HDF5 nor a .gwf frame file, nor text with GWOSC's header (\"# This "
        "file has 4096 samples per second\", \"# starting GPS 1126259446 duration 32\"); "
        "give strain in one of those formats, of which only text may be gzipped, or a "
        "list of files as --frame-cache",
        path);
}

cs_status cs_strain_listing_add(cs_strain_listing *listing, cs_strain_part part) {
    if (part.end_sample == part.first_sample)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(listing->pool, listing->parts, listing->part_count + 1));
    listing->parts[listing->part_count++] = part;
    return CS_OK;
}
