/* `search` under the name pycbc_inspiral, which is how a PyCBC workflow knows its jobs. It then
 * keeps to what the workflow expects of that program. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "app/command.h"
#include "io/output_file.h"
#include "lib/options/search.h"

enum { MAX_THREADS = 1024 };

typedef struct {
    cs_search_options search;
    const char *scheme;
} settings;

// clang-format off
static const cs_option table[] = {
    {.name = "processing-scheme", CS_FIELD(settings, scheme), .value_name = "NAME[:THREADS]",
     .preset = "cpu", .flags = CS_INCIDENTAL,
     .help = "the number of threads: 1 unless given, or env for PYCBC_NUM_THREADS"},
    {.name = "checkpoint-exit-code", CS_FIELD(settings, search.checkpoint_exit_code), .preset = "77",
     .flags = CS_INCIDENTAL, CS_BETWEEN(0, 255), .help = "the exit status of a run that stopped early"},
};
// clang-format on

/* As in PyCBC, any other word than a number asks for every core, which is 0 here. */
static cs_status count_threads(const char *scheme, int *threads) {
    const char *colon = strchr(scheme, ':'), *count = colon ? colon + 1 : "1";
    if (strcmp(count, "env") == 0)
        count = getenv("PYCBC_NUM_THREADS");
    const long asked = count ? strtol(count, NULL, 10) : 0;
    if (asked < 0 || asked > MAX_THREADS)
        return cs_fail(CS_BAD_INPUT, "--processing-scheme %s asks for %ld threads; give 1 to %d",
                       scheme, asked, MAX_THREADS);
    *threads = (int)asked;
    return CS_OK;
}

static cs_status make_folder_of(const char *output) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", output);
    return cs_output_make_folder(dirname(path));
}

static cs_status run(const cs_invocation *call) {
    const settings *given = call->settings;
    cs_invocation job = *call;
    if (!cs_option_given(call->options, "threads"))
        CS_TRY(count_threads(given->scheme, &job.device.threads));
    if (given->search.output)
        CS_TRY(make_folder_of(given->search.output));
    return cs_search_command.run(&job);
}

const cs_command cs_workflow_job_command = {
    .name = "search",
    .summary = "search one detector's strain, as a job of a PyCBC workflow",
    .description =
        "Under the name pycbc_inspiral, the program is `chirpsieve search`. It also makes "
        "the output's folder, and has PyCBC's defaults for threads and for the exit status "
        "after a checkpoint.",
    .options = {.base = &cs_search_option_table,
                CS_OPTION_TABLE(table, settings),
                .config_argument = true},
    .uses_ranks = true,
    .run = run,
};
