#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/help.h"
#include "app/ranks/sameness.h"
#include "base/log.h"
#include "base/nearest.h"
#include "io/input_files.h"

static bool starts_with_word(const char *name, const char *word) {
    return strcspn(name, " ") == strlen(word) && strncmp(name, word, strlen(word)) == 0;
}

static const cs_command *find_command(int argc, char **argv) {
    if (argc > 0 && strcmp(basename(argv[0]), "pycbc_inspiral") == 0)
        return &cs_workflow_job_command;
    for (const cs_command *const *command = cs_commands; argc > 1 && *command; command++) {
        const char *space = strchr((*command)->name, ' ');
        if (starts_with_word((*command)->name, argv[1]) &&
            (!space || (argc > 2 && strcmp(space + 1, argv[2]) == 0)))
            return *command;
    }
    return NULL;
}

/* The first argument, if it starts the name of some command. */
static const char *find_family(int argc, char **argv) {
    for (const cs_command *const *command = cs_commands; argc > 1 && *command; command++)
        if (starts_with_word((*command)->name, argv[1]))
            return argv[1];
    return NULL;
}

static bool asks_for(const char *flag, int argc, char **argv) {
    for (int index = 1; index < argc && strcmp(argv[index], "--") != 0; index++)
        if (strcmp(argv[index], flag) == 0)
            return true;
    return false;
}

static cs_status refuse_command(int argc, char **argv) {
    const bool has_family = find_family(argc, argv);
    if (argc <= 1 + has_family || argv[1 + has_family][0] == '-')
        return cs_fail(CS_BAD_INPUT,
                       "a command must come first; `chirpsieve %s%s--help` lists them",
                       has_family ? argv[1] : "", has_family ? " " : "");
    char typed[128];
    snprintf(typed, sizeof typed, has_family ? "%s %s" : "%s", argv[1], argv[2]);
    cs_nearest_word nearest = {.typed = typed};
    for (const cs_command *const *command = cs_commands; *command; command++)
        cs_nearest_offer(&nearest, (*command)->name);
    return cs_fail(CS_BAD_INPUT, "unknown command '%s'; the nearest is '%s'", typed, nearest.best);
}

static cs_status run(const cs_command *command, cs_ranks *ranks, int argc, char **argv) {
    const int skipped = command == &cs_workflow_job_command ? 1
                        : strchr(command->name, ' ')        ? 3
                                                            : 2;
    cs_options *options;
    cs_log_mute(ranks && ranks->rank > 0);
    cs_status status =
        cs_options_parse(&command->options, argc - skipped, argv + skipped, &options);
    cs_log_mute(false);
    if (status == CS_OK && ranks)
        status = cs_ranks_compare_command(ranks, command->name, options);
    if (status == CS_OK)
        status = command->run(&(cs_invocation){cs_options_settings(options), options,
                                               cs_options_device(options), argc, argv, ranks});
    cs_options_free(options);
    return status;
}

/* A result that could not be printed is a failure. */
static cs_status flush_output(cs_status status) {
    if (status == CS_OK && (fflush(stdout) != 0 || ferror(stdout)))
        return cs_fail(CS_FAILED, "cannot write to standard output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv) {
    const cs_command *command = find_command(argc, argv);
    const bool help = asks_for("--help", argc, argv) || asks_for("-h", argc, argv);
    const bool version = asks_for("--version", argc, argv);
    cs_status status = CS_OK;
    cs_input_files_track();
    /* A search has two streams, and CUDA starts 45 ms sooner without queues for eight. */
    if (command == &cs_search_command)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", false);
    if (command && command->uses_ranks && !help && !version) {
        cs_ranks ranks;
        status = cs_ranks_start(&ranks);
        if (status == CS_OK)
            status = run(command, &ranks, argc, argv);
        return cs_ranks_finish(&ranks, flush_output(status));
    }
    /* mpirun starts copies of one job, whereas a scheduler's tasks may each have their own. */
    const cs_launcher launcher = cs_launcher_find();
    if (launcher.kind == CS_MPIRUN && launcher.rank > 0) {
        if (launcher.rank == 1 && command && !help && !version)
            cs_note("note: under mpirun, `%s` runs on the first rank alone", command->name);
        return CS_OK;
    }
    if (version)
        cs_print_version();
    else if (help && command)
        cs_print_help(command);
    else if (help)
        cs_print_commands(find_family(argc, argv));
    else
        status = command ? run(command, NULL, argc, argv) : refuse_command(argc, argv);
    status = flush_output(status);
    if (status != CS_OK)
        cs_note("chirpsieve: %s", cs_error_message());
    return (int)status;
}
