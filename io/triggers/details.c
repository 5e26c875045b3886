#include "io/triggers/details.h"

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

cs_status cs_trigger_details_read(const cs_hdf *file, const char *detector, int64_t rows,
                                  cs_single_details *details) {
    for (int64_t i = 0; i < rows; i++)
        details[i] = (cs_single_details){.phase = NAN, .sigma = NAN};
    for (int c = 0; c < CS_COUNT_OF(columns) && rows > 0; c++) {
        const char *name = CS_HDF_NAME("%s/%s", detector, columns[c].name);
        if (cs_hdf_has(file, name))
            CS_TRY(cs_hdf_read_member(file, name, columns[c].type, rows,
                                      (char *)details + columns[c].offset, sizeof *details));
    }
    for (cs_single_details *in = details; in < details + rows; in++) {
        in->sigma = sqrtf(in->sigma);
        in->sg_chisq = isfinite(in->sg_chisq) ? in->sg_chisq : 1;
        in->psd_variation = isfinite(in->psd_variation) ? in->psd_variation : 1;
    }
    return CS_OK;
}
