#include "io/bank.h"

#include "io/bank/compressed.h"
#include "io/parameter_file.h"

static cs_status read_columns(void *context, cs_pool *pool, cs_parameter_table *table) {
    cs_bank_file *file = context;
    CS_TRY(cs_parameter_file_read(pool, file->path, CS_FOR_TEMPLATES, CS_MAX_TEMPLATES, table));
    if (cs_hdf_recognises(file->path)) {
        CS_TRY(cs_hdf_open(file->path, &file->hdf));
        file->is_compressed = cs_bank_is_compressed(&file->hdf);
    }
    return CS_OK;
}

static cs_status read_stored(void *context, int64_t hash, const char *method, cs_pool *pool,
                             cs_stored_waveform **stored) {
    const cs_bank_file *file = context;
    *stored = NULL;
    return file->is_compressed ? cs_bank_load_compressed(&file->hdf, hash, method, pool, stored)
                               : CS_OK;
}

static void close_file(void *context) {
    cs_bank_file *file = context;
    cs_hdf_close(&file->hdf);
}

cs_bank_source cs_bank_file_source(cs_bank_file *file) {
    return (cs_bank_source){file, read_columns, read_stored, close_file};
}
