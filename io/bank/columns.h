/* A bank as its file has it, before any option is applied. */
#ifndef CS_IO_BANK_COLUMNS_H
#define CS_IO_BANK_COLUMNS_H

#include "io/hdf.h"

/* Up to CS_BANK_SPIN2Z, the order in which PyCBC hashes them. */
typedef enum {
    CS_BANK_MASS1,
    CS_BANK_MASS2,
    CS_BANK_INCLINATION,
    CS_BANK_SPIN1X,
    CS_BANK_SPIN1Y,
    CS_BANK_SPIN1Z,
    CS_BANK_SPIN2X,
    CS_BANK_SPIN2Y,
    CS_BANK_SPIN2Z,
    CS_BANK_LAMBDA1,
    CS_BANK_LAMBDA2,
    CS_BANK_F_LOWER,
    CS_BANK_F_FINAL,
    CS_BANK_DURATION,
    CS_BANK_ECCENTRICITY,
    CS_BANK_QUADRUPOLE1,
    CS_BANK_QUADRUPOLE2,
    CS_BANK_COA_PHASE,
    CS_BANK_F_REF,
    CS_BANK_NUMBER_COUNT
} cs_bank_number;

/* A column that the file lacks is NULL. */
typedef struct {
    int32_t count;
    double *numbers[CS_BANK_NUMBER_COUNT];
    int64_t *hashes; /* derived where the file has none */
    const char **approximants;
    const int32_t *lines; /* of each row in a text file */
    cs_hdf file;          /* an HDF5 bank stays open, for its compressed waveforms */
} cs_bank_columns;

/* The caller closes columns->file, even on failure. */
cs_status cs_bank_columns_read(cs_pool *pool, const char *path, cs_bank_columns *columns);

/* Puts the row's place and masses before the waiting message. */
void cs_bank_blame(const cs_bank_columns *columns, const char *path, int32_t row);

#endif
