#include "io/gwosc_writer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "lib/gps_time.h"

static const char strain_name[] = "strain/Strain";

typedef struct {
    const char *group, *prefix;
    int count;
    const char *names[7], *descriptions[7];
} flag_set;

static const flag_set flag_sets[] = {
    {"quality/simple",
     "DQ",
     7,
     {"DATA", "CBC_CAT1", "CBC_CAT2", "CBC_CAT3", "BURST_CAT1", "BURST_CAT2", "BURST_CAT3"},
     {"data present", "passes cbc CAT1 test", "passes cbc CAT2 test", "passes cbc CAT3 test",
      "passes burst CAT1 test", "passes burst CAT2 test", "passes burst CAT3 test"}},
    {"quality/injections",
     "Inj",
     5,
     {"NO_CBC_HW_INJ", "NO_BURST_HW_INJ", "NO_DETCHAR_HW_INJ", "NO_CW_HW_INJ", "NO_STOCH_HW_INJ"},
     {"no cbc injections", "no burst injections", "no detchar injections",
      "no continuous wave injections", "no stoch injections"}}};

cs_status cs_gwosc_make_folder(const char *folder, double samples) {
    struct statvfs disk;
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || statvfs(folder, &disk) != 0)
        return cs_fail(CS_BAD_INPUT, "cannot make the folder %s: %s", folder, strerror(errno));
    const double needed = samples * sizeof(double), room = (double)disk.f_bavail * disk.f_frsize;
    if (disk.f_blocks > 0 && needed > room)
        return cs_fail(CS_BAD_INPUT, "the strain needs %.3g GB, but %s has only %.3g GB free",
                       needed / 1e9, folder, room / 1e9);
    return CS_OK;
}

cs_status cs_gwosc_path(const char *folder, const cs_gwosc_header *header, char path[PATH_MAX]) {
    const bool in_kilohertz = header->sample_rate % 1024 == 0;
    const int length = snprintf(
        path, PATH_MAX, "%s/%c-%s_SIM_%d%s-%lld-%lld.hdf5", folder, header->detector[0],
        header->detector, header->sample_rate / (in_kilohertz ? 1024 : 1),
        in_kilohertz ? "KHZ" : "HZ", (long long)header->start, (long long)header->duration);
    return length < PATH_MAX ? CS_OK : cs_fail(CS_BAD_INPUT, "the folder's name is too long");
}

typedef struct {
    char text[96];
} object_name;

static const char *join(object_name *name, const char *first, const char *second) {
    snprintf(name->text, sizeof name->text, "%.63s%.31s", first, second);
    return name->text;
}

static cs_status describe_axis(cs_hdf *file, const char *series, int64_t start, int64_t count,
                               double spacing) {
    object_name name;
    CS_TRY(cs_hdf_write_integer(file, join(&name, series, "@Xstart"), start));
    CS_TRY(cs_hdf_write_integer(file, join(&name, series, "@Npoints"), count));
    CS_TRY(cs_hdf_write_real(file, join(&name, series, "@Xspacing"), spacing));
    CS_TRY(cs_hdf_write_text(file, join(&name, series, "@Xlabel"), "GPS time"));
    CS_TRY(cs_hdf_write_text(file, join(&name, series, "@Xunits"), "second"));
    return cs_hdf_write_text(file, join(&name, series, "@Ylabel"), strrchr(series, '/') + 1);
}

static cs_status write_flags(cs_pool *pool, cs_hdf *file, const cs_gwosc_header *header,
                             const flag_set *set) {
    uint32_t *mask = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, mask, header->duration));
    for (int64_t second = 0; second < header->duration; second++)
        mask[second] = (1U << set->count) - 1;
    object_name stem, series, name;
    snprintf(stem.text, sizeof stem.text, "%s/%s", set->group, set->prefix);
    join(&series, stem.text, "mask");
    CS_TRY(cs_hdf_write_column(file, series.text, CS_HDF_UINT32, header->duration, mask));
    CS_TRY(describe_axis(file, series.text, header->start, header->duration, 1));
    CS_TRY(cs_hdf_write_integer(file, join(&name, series.text, "@Bits"), set->count));
    CS_TRY(cs_hdf_write_column(file, join(&name, stem.text, "Shortnames"), CS_HDF_TEXT, set->count,
                               set->names));
    return cs_hdf_write_column(file, join(&name, stem.text, "Descriptions"), CS_HDF_TEXT,
                               set->count, set->descriptions);
}

static cs_status write_meta(cs_hdf *file, const cs_gwosc_header *header) {
    char utc[CS_UTC_TEXT_SIZE];
    cs_gps_to_utc_text((double)header->start, utc);
    const char observatory[] = {header->detector[0], '\0'};
    CS_TRY(cs_hdf_write_text(file, "meta/Description", header->description));
    CS_TRY(cs_hdf_write_text(file, "meta/DescriptionURL", ""));
    CS_TRY(cs_hdf_write_text(file, "meta/Detector", header->detector));
    CS_TRY(cs_hdf_write_text(file, "meta/Observatory", observatory));
    CS_TRY(cs_hdf_write_text(file, "meta/Type", "StrainTimeSeries"));
    CS_TRY(cs_hdf_write_text(file, "meta/UTCstart", utc));
    CS_TRY(cs_hdf_write_integer(file, "meta/GPSstart", header->start));
    return cs_hdf_write_integer(file, "meta/Duration", header->duration);
}

cs_status cs_gwosc_create(const char *path, const cs_gwosc_header *header, cs_hdf *file) {
    const int64_t count = header->duration * header->sample_rate;
    CS_TRY(cs_hdf_create(path, file));
    CS_TRY(write_meta(file, header));
    for (int i = 0; i < CS_COUNT_OF(flag_sets); i++) {
        cs_pool pool = {0};
        const cs_status status = write_flags(&pool, file, header, &flag_sets[i]);
        cs_pool_release(&pool);
        CS_TRY(status);
    }
    CS_TRY(cs_hdf_write_column(file, strain_name, CS_HDF_DOUBLE, count, NULL));
    CS_TRY(cs_hdf_write_text(file, "strain/Strain@Yunits", ""));
    return describe_axis(file, strain_name, header->start, count, 1.0 / header->sample_rate);
}

cs_status cs_gwosc_write(cs_hdf *file, int64_t first_sample, int64_t count, const double *strain) {
    return cs_hdf_write_rows(file, strain_name, CS_HDF_DOUBLE, first_sample, count, strain);
}
