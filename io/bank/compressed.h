/* The waveforms that pycbc_compress_bank stores in a bank. */
#ifndef CS_IO_BANK_COMPRESSED_H
#define CS_IO_BANK_COMPRESSED_H

#include "io/hdf.h"
#include "lib/waveform/stored.h"

bool cs_bank_is_compressed(const cs_hdf *file);

/* Sets templ->stored, into the pool, if the bank has a waveform under the template's hash. A NULL
 * method stands for the one that the bank names. */
cs_status cs_bank_load_compressed(const cs_hdf *file, const char *method, const char *model_name,
                                  cs_pool *pool, cs_template *templ);

#endif
