/* Where a bank comes from: its columns, before any option is applied. */
#ifndef CS_LIB_BANK_SOURCE_H
#define CS_LIB_BANK_SOURCE_H

#include "base/pool.h"
#include "lib/waveform/stored.h"

enum { CS_MAX_TEMPLATES = 100000000 };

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
    CS_BANK_NUMBER_COUNT,
    CS_BANK_HASH = CS_BANK_NUMBER_COUNT,
    CS_BANK_APPROXIMANT,
    CS_BANK_COLUMN_COUNT
} cs_bank_column;

/* "mass1|m1": PyCBC's name, then the others. */
extern const char *const cs_bank_column_names[CS_BANK_COLUMN_COUNT];

/* A column that the bank lacks is NULL. */
typedef struct {
    const char *name; /* for messages */
    int32_t count;
    const double *numbers[CS_BANK_NUMBER_COUNT];
    const int64_t *hashes;
    const char *const *approximants;
    const int32_t *lines; /* of each row, in a text file */
    bool holds_floats; /* masses and spins were single precision, which PyCBC's hash depends on */
    bool has_stored_waveforms;
} cs_bank_columns;

typedef struct {
    void *context;
    /* Fills in columns that start as {0}. Arrays that it makes belong to the pool. */
    cs_status (*read)(void *context, cs_pool *pool, cs_bank_columns *columns);
    /* If the bank has any: the samples stored under a hash, in the pool; or NULL. A NULL method of
     * decompression stands for the one that the bank names. */
    cs_status (*read_stored)(void *context, int64_t hash, const char *method, cs_pool *pool,
                             cs_stored_waveform **stored);
    void (*close)(void *context); /* may be NULL; called after a failure too */
} cs_bank_source;

/* Exactly one of the arrays is set. */
typedef struct {
    const char *name; /* as in a file's header */
    const double *numbers;
    const int64_t *integers;
    const char *const *words;
} cs_named_column;

typedef struct {
    const cs_named_column *columns;
    int column_count;
    int64_t row_count;
    bool holds_floats; /* the numbers were widened from single precision */
} cs_named_columns;

/* A bank in memory. The table is only read, and is not needed after cs_bank_read. */
cs_bank_source cs_bank_in_memory(const cs_named_columns *table);

#endif
