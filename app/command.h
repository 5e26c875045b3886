/* The program's commands. To add one, define its cs_command and list it in app/commands.c. */
#ifndef CS_APP_COMMAND_H
#define CS_APP_COMMAND_H

#include "app/options.h"

typedef struct {
    const void *settings; /* the struct of the command's table, filled in */
    cs_options *options;
    cs_device_request device;
    int argc; /* the whole command line, for provenance */
    char *const *argv;
    struct cs_ranks *ranks; /* started by main() for a command that uses_ranks; otherwise NULL */
} cs_invocation;

typedef struct {
    const char *name;        /* one word or two: "search", "bench filter" */
    const char *summary;     /* a phrase for the list of commands */
    const char *description; /* paragraphs for --help and the manual, parted by newlines; or NULL */
    const char *example;     /* a whole command line; or NULL */
    cs_option_table options; /* = {CS_OPTION_TABLE(table, settings)} */
    bool uses_ranks;         /* under mpirun, any other command runs on the first rank alone */
    /* Leaves a failure's message waiting: main() prints it, once, and exits with the status. */
    cs_status (*run)(const cs_invocation *call);
} cs_command;

/* Ends with NULL. With cs_common_options, this is all that a manual or a completion needs. */
extern const cs_command *const cs_commands[];

/* The second is what the program runs under the name pycbc_inspiral, and is not among those. */
extern const cs_command cs_search_command, cs_workflow_job_command;

#endif
