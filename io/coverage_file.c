#include "io/coverage_file.h"

#include <stddef.h>

#include "io/provenance.h"
#include "io/text/csv_writer.h"
#include "lib/placement/options.h"

#define COLUMN(member, type)                                                                       \
    { "signals/" #member, CS_HDF_##type, offsetof(cs_fitted_signal, member) }
static const struct {
    const char *name;
    cs_hdf_type type;
    size_t offset;
} COLUMNS[] = {
    COLUMN(mass1, DOUBLE),          COLUMN(mass2, DOUBLE),        COLUMN(spin1z, DOUBLE),
    COLUMN(spin2z, DOUBLE),         COLUMN(eccentricity, DOUBLE), COLUMN(chirp_mass, DOUBLE),
    COLUMN(fitting_factor, DOUBLE), COLUMN(template_id, INT64),   COLUMN(template_hash, INT64)};
static const char HEADER[] = "mass1,mass2,spin1z,spin2z,eccentricity,chirp_mass,fitting_factor,"
                             "template_id,template_hash";

cs_status cs_coverage_write(cs_hdf *file, const cs_coverage *coverage) {
    for (int i = 0; i < CS_COUNT_OF(COLUMNS); i++)
        CS_TRY(cs_hdf_append_member(file, COLUMNS[i].name, COLUMNS[i].type, coverage->count,
                                    (const char *)coverage->signals + COLUMNS[i].offset,
                                    sizeof *coverage->signals));
    CS_TRY(cs_hdf_write_integer(file, "signals@bank_size", coverage->bank_size));
    return cs_hdf_write_real(file, "signals@min_match", coverage->min_match);
}

cs_status cs_coverage_write_csv(const char *path, const cs_coverage *coverage) {
    cs_csv csv = {0};
    CS_TRY(cs_csv_open(path, HEADER, &csv));
    for (int64_t row = 0; row < coverage->count; row++) {
        for (int i = 0; i < CS_COUNT_OF(COLUMNS); i++) {
            const void *value = (const char *)&coverage->signals[row] + COLUMNS[i].offset;
            if (COLUMNS[i].type == CS_HDF_INT64)
                cs_csv_integer(&csv, *(const int64_t *)value);
            else
                cs_csv_real(&csv, *(const double *)value, 17);
        }
        cs_csv_end_row(&csv);
    }
    return cs_csv_commit(&csv);
}

bool cs_holds_coverage(const cs_hdf *file) {
    return cs_hdf_has(file, "signals/fitting_factor");
}

cs_status cs_coverage_read(const cs_hdf *file, cs_pool *pool, cs_coverage *coverage) {
    cs_hdf_info info;
    CS_TRY(cs_provenance_check(file, CS_COVERAGE_FORMAT, CS_COVERAGE_FORMAT_VERSION));
    CS_TRY(cs_hdf_describe(file, "signals/fitting_factor", &info));
    if (info.count < 1 || info.count > CS_MOST_FITTED_SIGNALS)
        return cs_fail(CS_BAD_INPUT, "%s has %lld fitting factors; it must have from 1 to %d",
                       file->path, (long long)info.count, CS_MOST_FITTED_SIGNALS);
    coverage->count = info.count;
    CS_TRY(CS_HOST_ARRAY(pool, coverage->signals, info.count));
    for (int i = 0; i < CS_COUNT_OF(COLUMNS); i++)
        CS_TRY(cs_hdf_read_member(file, COLUMNS[i].name, COLUMNS[i].type, info.count,
                                  (char *)coverage->signals + COLUMNS[i].offset,
                                  sizeof *coverage->signals));
    CS_TRY(cs_hdf_read(file, "signals@bank_size", CS_HDF_INT64, 1, &coverage->bank_size));
    return cs_hdf_read(file, "signals@min_match", CS_HDF_DOUBLE, 1, &coverage->min_match);
}
