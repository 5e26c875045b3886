/* Bank files: PyCBC's HDF5 layout, or a text table with the same column names. */
#ifndef CS_IO_BANK_H
#define CS_IO_BANK_H

#include "io/hdf.h"
#include "lib/bank/source.h"

/* Starts as {.path = ...}. */
typedef struct {
    const char *path;
    cs_hdf hdf; /* stays open while compressed waveforms are read */
} cs_bank_file;

cs_bank_source cs_bank_file_source(cs_bank_file *file);

#endif
