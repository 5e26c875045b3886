/* From a configuration file to options. */
#ifndef CS_IO_CONFIG_OPTIONS_H
#define CS_IO_CONFIG_OPTIONS_H

#include "lib/options/options.h"

/* Sets those of the file's options that are not set yet. */
cs_status cs_config_apply(const char *path, cs_options *options);

#endif
