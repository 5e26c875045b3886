/* What the readers and the writer behind io/injection/file.h share. */
#ifndef CS_IO_INJECTION_COLUMNS_H
#define CS_IO_INJECTION_COLUMNS_H

#include "io/hdf.h"
#include "io/text/table.h"

enum { CS_MAX_INJECTIONS = 10000000 };

/* In the order in which they are written, up to GLITCH_SIGMA_MS. */
enum {
    MODEL,
    DETECTOR,
    TIME,
    MASS1,
    MASS2,
    SPIN1Z,
    SPIN2Z,
    LAMBDA1,
    LAMBDA2,
    F_LOWER,
    F_REF,
    COA_PHASE,
    INCLINATION,
    RA,
    DEC,
    POLARIZATION,
    DISTANCE,
    SNR,
    GLITCH_FREQUENCY,
    GLITCH_SIGMA_MS,
    EFFECTIVE_DISTANCE,
    SNR_FROM_27,
    SPIN1X,
    SPIN1Y,
    SPIN2X,
    SPIN2Y,
    ECCENTRICITY,
    F_FINAL,
    COLUMN_COUNT
};

extern const cs_text_column cs_injection_columns[COLUMN_COUNT];

/* Opens table->path, one of PyCBC's HDF5 files, and fills in the table. */
cs_status cs_injection_hdf_load(cs_pool *pool, cs_hdf *file, cs_text_table *table);

#endif
