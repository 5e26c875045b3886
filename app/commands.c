#include "app/command.h"

extern const cs_command cs_detect_command;
extern const cs_command cs_simulate_command;
extern const cs_command cs_bank_place_command;
extern const cs_command cs_bank_verify_command;
extern const cs_command cs_filter_command;
extern const cs_command cs_bench_filter_command;
extern const cs_command cs_bench_search_command;
extern const cs_command cs_bench_conditioning_command;
extern const cs_command cs_bench_queue_command;
extern const cs_command cs_compare_command;
extern const cs_command cs_coinc_command;
extern const cs_command cs_report_command;

/* In the order that the help lists them. */
const cs_command *const cs_commands[] = {
    &cs_detect_command,
    &cs_search_command,
    &cs_bank_place_command,
    &cs_bank_verify_command,
    &cs_filter_command,
    &cs_simulate_command,
    &cs_coinc_command,
    &cs_report_command,
    &cs_bench_filter_command,
    &cs_bench_search_command,
    &cs_bench_conditioning_command,
    &cs_bench_queue_command,
    &cs_compare_command,
    NULL,
};
