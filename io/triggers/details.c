#include "io/triggers/details.h"

#include <string.h>

#define DETAIL(member) offsetof(cs_single_details, member)
static const struct {
    const char *name;
    cs_hdf_type type;
    size_t offset;
} columns[] = {{"coa_phase", CS_HDF_FLOAT, DETAIL(phase)},
               {"sigmasq", CS_HDF_FLOAT, DETAIL(sigma)},
               {"sg_chisq", CS_HDF_FLOAT, DETAIL(sg_chisq)},
               {"psd_var_val", CS_HDF_FLOAT, DETAIL(psd_variation)},
               {"chisq_dof", CS_HDF_INT32, DETAIL(chisq_bins)}};

/* Each column's items take four bytes. */
static cs_status read_columns(const cs_hdf *file, const char *detector, int64_t total,
                              int64_t first, int64_t rows, cs_single_details *details,
                              cs_pool *scratch) {
    uint32_t *items = NULL;
    CS_TRY(CS_HOST_ARRAY(scratch, items, rows));
    for (int c = 0; c < CS_COUNT_OF(columns); c++) {
        const char *name = CS_HDF_NAME("%s/%s", detector, columns[c].name);
        cs_hdf_info info;
        if (!cs_hdf_has(file, name))
            continue;
        CS_TRY(cs_hdf_describe(file, name, &info));
        if (info.rank != 1 || info.count != total)
            return cs_fail(CS_BAD_INPUT, "%s: %s must be a column of %lld values, one a trigger",
                           file->path, name, (long long)total);
        CS_TRY(cs_hdf_read_rows(file, name, columns[c].type, first, rows, items));
        for (int64_t i = 0; i < rows; i++)
            memcpy((char *)&details[i] + columns[c].offset, &items[i], sizeof *items);
    }
    return CS_OK;
}

cs_status cs_trigger_details_read(const cs_hdf *file, const char *detector, int64_t total,
                                  int64_t first, int64_t rows, cs_single_details *details) {
    for (int64_t i = 0; i < rows; i++)
        details[i] = (cs_single_details){.phase = NAN, .sigma = NAN};
    cs_pool scratch = {0};
    const cs_status status = read_columns(file, detector, total, first, rows, details, &scratch);
    cs_pool_release(&scratch);
    CS_TRY(status);
    for (cs_single_details *in = details; in < details + rows; in++) {
        in->sigma = sqrtf(in->sigma);
        in->sg_chisq = isfinite(in->sg_chisq) ? in->sg_chisq : 1;
        in->psd_variation = isfinite(in->psd_variation) ? in->psd_variation : 1;
    }
    return CS_OK;
}
