#ifndef CS_IO_BANK_SAVE_H
#define CS_IO_BANK_SAVE_H

#include "io/provenance.h"
#include "lib/placement/place.h"

/* The caller fills in the provenance's inputs and device. */
cs_status cs_placed_bank_save(const char *path, const cs_placed_bank *bank,
                              const cs_options *options, cs_provenance provenance);

#endif
