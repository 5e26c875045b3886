/* The waveforms that pycbc_compress_bank stores in a bank. */
#ifndef CS_IO_BANK_COMPRESSED_H
#define CS_IO_BANK_COMPRESSED_H

#include "io/hdf.h"
#include "lib/waveform/stored.h"

bool cs_bank_is_compressed(const cs_hdf *file);

/* As cs_bank_source.read_stored. */
cs_status cs_bank_load_compressed(const cs_hdf *file, int64_t hash, const char *method,
                                  cs_pool *pool, cs_stored_waveform **stored);

#endif
