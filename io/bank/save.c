#include "io/bank/save.h"

#include "io/bank/placed.h"

static cs_status fill(cs_hdf *file, const cs_placed_bank *bank, const cs_options *options,
                      cs_provenance provenance) {
    provenance.format = CS_BANK_FORMAT;
    provenance.format_version = CS_BANK_FORMAT_VERSION;
    CS_TRY(cs_placed_bank_write(file, bank));
    CS_TRY(cs_record_provenance(file, options, provenance));
    return cs_hdf_commit(file);
}

cs_status cs_placed_bank_save(const char *path, const cs_placed_bank *bank,
                              const cs_options *options, cs_provenance provenance) {
    cs_hdf file = {0};
    cs_status status = cs_hdf_create(path, &file);
    if (status == CS_OK)
        status = fill(&file, bank, options, provenance);
    cs_hdf_close(&file);
    return status;
}
