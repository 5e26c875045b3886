#include "app/command.h"

/* In the order that the help lists them. */
const cs_command *const cs_commands[] = {
    NULL,
};
