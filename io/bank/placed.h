/* A placed bank's file: PyCBC's layout, with the noise in /noise and the ranges in /provenance. */
#ifndef CS_IO_BANK_PLACED_H
#define CS_IO_BANK_PLACED_H

#include "io/hdf.h"
#include "lib/placement/place.h"

#define CS_BANK_FORMAT "bank"
enum { CS_BANK_FORMAT_VERSION = 1 };

/* All but the provenance. */
cs_status cs_placed_bank_write(cs_hdf *file, const cs_placed_bank *bank);

/* Whether the file has the noise and ranges of a placement. */
bool cs_bank_was_placed(const cs_hdf *file);

/* The curve's arrays belong to the pool, and its name to the file. */
cs_status cs_placed_bank_noise(const cs_hdf *file, cs_pool *pool, cs_noise_curve *curve);

#endif
