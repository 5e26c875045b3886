#ifndef CS_APP_COMMON_OPTIONS_H
#define CS_APP_COMMON_OPTIONS_H

#include "app/options.h"

/* What cs_common_options fills in. */
typedef struct {
    cs_device_request device;
    const char *config;
    bool help, version;
} cs_common_settings;

#endif
