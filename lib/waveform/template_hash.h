#ifndef CS_LIB_WAVEFORM_TEMPLATE_HASH_H
#define CS_LIB_WAVEFORM_TEMPLATE_HASH_H

#include <stdbool.h>
#include <stdint.h>

enum { CS_MAX_HASHED_VALUES = 16 };

/* PyCBC's template_hash: the 8-byte BLAKE2b of the values as doubles, or else as floats. */
int64_t cs_template_hash(const double *values, int count, bool as_floats);

#endif
