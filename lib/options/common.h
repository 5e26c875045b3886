#ifndef CS_LIB_OPTIONS_COMMON_H
#define CS_LIB_OPTIONS_COMMON_H

#include "lib/options/options.h"

/* What cs_common_options fills in. */
typedef struct {
    cs_device_request device;
    const char *config;
    bool help, version;
} cs_common_settings;

#endif
