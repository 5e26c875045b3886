#include "app/command.h"

extern const cs_command cs_simulate_command;
extern const cs_command cs_bench_filter_command;

/* In the order that the help lists them. */
const cs_command *const cs_commands[] = {
    &cs_simulate_command,
    &cs_bench_filter_command,
    NULL,
};
