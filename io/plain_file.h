/* Bytes at given offsets of an open file, from any thread. Each returns 0, or an errno. */
#ifndef CS_IO_PLAIN_FILE_H
#define CS_IO_PLAIN_FILE_H

#include <stddef.h>
#include <stdint.h>

int cs_read_at(int descriptor, int64_t offset, size_t bytes, void *to);
int cs_write_at(int descriptor, int64_t offset, size_t bytes, const void *from);

#endif
