/* Prepares a configuration file's text for libconfig 1.5, which would otherwise wrap large
 * integers, let an unclosed comment or quote swallow settings, and exit on a bad @include. */
#ifndef CS_IO_CONFIG_SOURCE_H
#define CS_IO_CONFIG_SOURCE_H

#include "base/pool.h"

/* Each @include becomes a setting whose name starts with this. */
#define CS_INCLUDE_KEY "include-at-byte-"

/* The result has the same lines as the file, no comments, and every value in quotes. */
cs_status cs_config_source(const char *path, cs_pool *pool, const char **source);

#endif
