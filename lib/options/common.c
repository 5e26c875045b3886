#include "lib/options/common.h"

#define FIELD(member) CS_FIELD(cs_common_settings, member)

// clang-format off
const cs_option cs_common_options[] = {
    {.heading = "Options of every command"},
    {.name = "config", FIELD(config), .flags = CS_PATH,
     .help = "a libconfig file with options' names as keys; flags override it"},
    {.name = "device", FIELD(device.kind), .choices = "auto|cpu|gpu", .preset = "auto",
     .help = "where to compute; auto takes a GPU if there is one"},
    {.name = "threads", FIELD(device.threads), CS_BETWEEN(0, 1024), .preset = "0",
     .help = "CPU threads of each rank; 0 shares out every core"},
    {.name = "simd", FIELD(device.simd), .choices = "best|portable|avx2|avx512", .preset = "best",
     .help = "the CPU kernels' instruction set"},
    {.name = "memory-limit", FIELD(device.memory_limit),
     .help = "the most device memory for each rank, like 512M or 8G; by default what is free"},
    {.name = "help", .alias = "h", FIELD(help), .flags = CS_COMMAND_ONLY, .help = "show this help"},
    {.name = "version", FIELD(version), .flags = CS_COMMAND_ONLY,
     .help = "show the version, back ends and number of GPUs"},
};
// clang-format on

const int cs_common_option_count = CS_COUNT_OF(cs_common_options);
