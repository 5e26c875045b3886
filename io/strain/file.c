#include "io/strain/file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_RATE = 1 << 17 };

static cs_status find_format(const char *path, const cs_strain_format **format) {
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
    if (strcmp(signature, "IGWD") == 0)
        *format = &cs_frame_strain_format;
    else if (cs_hdf_recognises(path))
        *format = &cs_hdf_strain_format;
    else
        return cs_fail(CS_BAD_INPUT,
                       "%s is neither HDF5 nor a .gwf frame file; give strain in one of those "
                       "formats, or a list of files as --frame-cache",
                       path);
    return CS_OK;
}

cs_status cs_strain_file_describe(cs_pool *pool, const char *path, const char *channel,
                                  cs_strain_file *file) {
    *file = (cs_strain_file){.path = path};
    CS_TRY(find_format(path, &file->format));
    return file->format->describe(pool, channel, file);
}

cs_status cs_strain_file_set_times(cs_strain_file *file, double start, double spacing,
                                   double samples) {
    const double rate = round(1 / spacing);
    if (!(rate >= 1 && rate <= MAX_RATE && fabs(rate * spacing - 1) < 1e-6))
        return cs_fail(CS_BAD_INPUT,
                       "%s: samples %g s apart are not a whole number of hertz from 1 to %d",
                       file->path, spacing, MAX_RATE);
    if (!(start >= 0 && start <= CS_MAX_GPS_TIME))
        return cs_fail(CS_BAD_INPUT, "%s: its start, %g, is not a GPS time", file->path, start);
    if (!(samples / rate <= CS_MAX_STRAIN_SECONDS))
        return cs_fail(CS_BAD_INPUT, "%s claims %.0f s of strain; the limit is a year, %d s",
                       file->path, samples / rate, CS_MAX_STRAIN_SECONDS);
    /* A double holds a GPS time only to about this. */
    const double resolution = 1e-6, whole = ceil(start - resolution), lead = (whole - start) * rate;
    if (fabs(lead - round(lead)) > resolution * rate)
        return cs_fail(CS_BAD_INPUT,
                       "%s starts at GPS %.6f, so that no sample falls on a whole second; resample "
                       "it onto whole seconds",
                       file->path, start);
    file->rate = (int32_t)rate;
    file->first_sample = llround(lead);
    file->span.start = (int64_t)whole;
    file->span.end = file->span.start + ((int64_t)samples - file->first_sample) / file->rate;
    if (cs_span_length(file->span) < 1)
        return cs_fail(CS_BAD_INPUT, "%s holds %.0f samples, which is not one whole second",
                       file->path, samples);
    return CS_OK;
}

cs_status cs_strain_file_lacks_flags(const cs_strain_file *file, const char *quality_flags) {
    if (strcasecmp(quality_flags, "DATA") == 0)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "--quality-flags %s: %s has no GWOSC quality mask; give the good spans as "
                   "--segment-file",
                   quality_flags, file->path);
}

cs_status cs_strain_cursor_move(cs_strain_cursor *cursor, const cs_strain_file *file) {
    if (cursor->file == file)
        return CS_OK;
    if (cursor->file)
        cursor->file->format->close(cursor);
    cursor->file = file;
    const cs_status status = file ? file->format->open(cursor) : CS_OK;
    if (status != CS_OK) {
        file->format->close(cursor);
        cursor->file = NULL;
    }
    return status;
}
