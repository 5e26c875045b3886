#ifndef CS_BASE_BYTE_RANGE_H
#define CS_BASE_BYTE_RANGE_H

#include <stddef.h>

typedef struct {
    size_t start, size;
} cs_byte_range;

#endif
