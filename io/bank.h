/* Bank files: the formats of io/parameter_file.h, with any compressed waveforms. */
#ifndef CS_IO_BANK_H
#define CS_IO_BANK_H

#include "io/hdf.h"
#include "lib/bank/source.h"

/* Starts as {.path = ...}. */
typedef struct {
    const char *path;
    cs_hdf hdf; /* stays open while compressed waveforms are read */
    bool is_compressed;
} cs_bank_file;

cs_bank_source cs_bank_file_source(cs_bank_file *file);

#endif
