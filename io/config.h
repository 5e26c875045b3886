/* Configuration files in libconfig's syntax. Values come back as the text that was written, so
 * that they are converted and checked exactly as flags are. */
#ifndef CS_IO_CONFIG_H
#define CS_IO_CONFIG_H

#include "base/pool.h"

typedef struct {
    const char *key;
    const char *place; /* "file:line" */
    int file;          /* differs between the file and each that it includes */
    const char **values;
    int value_count;
} cs_config_entry;

typedef struct {
    cs_config_entry *entries; /* in order, with those of an included file at its @include */
    int count, file_count;
} cs_config;

/* `config` starts as {0}; the pool owns its contents. */
cs_status cs_config_read(const char *path, cs_pool *pool, cs_config *config);

#endif
