#include "app/help.h"

#include <stdio.h>
#include <string.h>

#include "io/provenance.h"

enum { WIDTH = 100, HELP_COLUMN = 32, TEXT_BYTES = 2048 };

/* Continues a line that has reached `column`, and ends it. */
static void print_wrapped(const char *text, int column, int indent) {
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > WIDTH)
            column = printf("\n") - 1;
        column +=
            printf("%*s%.*s", column < indent ? indent - column : column > 0, "", length, text);
        text += length;
        if (*text == '\n')
            column = printf("\n\n") - 2;
        text += strspn(text, " \n");
    }
    putchar('\n');
}

/* Follows a name that took `column` columns. */
static void print_explanation(const char *text, int column) {
    if (column > HELP_COLUMN - 2) {
        putchar('\n');
        column = 0;
    }
    print_wrapped(text, column, HELP_COLUMN);
}

const char *cs_option_value_name(const cs_option *option) {
    static const char *const names[] = {
        [CS_OPTION_TEXT] = "TEXT", [CS_OPTION_INT] = "N",      [CS_OPTION_INT64] = "N",
        [CS_OPTION_REAL] = "X",    [CS_OPTION_BYTES] = "SIZE", [CS_OPTION_TEXTS] = "TEXT",
        [CS_OPTION_REALS] = "X"};
    if (option->value_name || option->choices)
        return option->value_name ? option->value_name : option->choices;
    return option->flags & CS_PATH ? "FILE" : names[option->type];
}

static void print_option(const cs_option *option) {
    const bool positional = option->flags & CS_POSITIONAL;
    int column = printf("  %s%s", positional ? "" : "--", cs_option_label(option));
    if (option->alias)
        column += printf(", %s%s", option->alias[1] ? "--" : "-", option->alias);
    if (!positional && option->type != CS_OPTION_FLAG)
        column +=
            printf(" %s%s", cs_option_value_name(option), cs_option_is_list(option) ? "..." : "");
    char text[TEXT_BYTES];
    if (option->preset)
        snprintf(text, sizeof text, "%s (default: %s)", option->help, option->preset);
    else
        snprintf(text, sizeof text, "%s%s", option->help,
                 !positional && (option->flags & CS_REQUIRED) ? " (required)" : "");
    print_explanation(text, column);
}

static void print_options(const cs_option *rows, int count) {
    const char *heading = count > 0 && (rows->flags & CS_POSITIONAL) ? "Arguments" : "Options";
    for (const cs_option *row = rows; row < rows + count; row++) {
        if (row->heading)
            heading = row->heading;
        if (!row->name || (row->flags & (CS_IGNORED | CS_REFUSED)))
            continue;
        if (heading)
            printf("\n%s:\n", heading);
        heading = NULL;
        print_option(row);
    }
}

static void print_names(const cs_option *rows, int count, unsigned flag, const char *heading) {
    int column = -1;
    for (const cs_option *row = rows; row < rows + count; row++) {
        if (!(row->flags & flag))
            continue;
        if (column < 0)
            printf("\n%s:", heading);
        if (column < 0 || column + strlen(row->name) + 3 > WIDTH)
            column = printf("\n   ") - 1;
        column += printf(" --%s", row->name);
    }
    if (column >= 0)
        putchar('\n');
}

void cs_print_help(const cs_command *command) {
    const cs_option_table *table = &command->options;
    cs_option rows[CS_MAX_OPTION_ROWS];
    const int count = cs_option_table_rows(table, rows);
    printf("Usage: chirpsieve %s%s", command->name, table->config_argument ? " [CONFIG]" : "");
    for (const cs_option *row = rows; row < rows + count; row++)
        if (row->flags & CS_POSITIONAL)
            printf(row->flags & CS_REQUIRED ? " %s%s" : " [%s%s]", cs_option_label(row),
                   cs_option_is_list(row) ? "..." : "");
    printf(" [options]\n\n");
    print_wrapped(command->description ? command->description : command->summary, 0, 0);
    print_options(rows, count);
    print_options(cs_common_options, cs_common_option_count);
    print_names(rows, count, CS_IGNORED, "Accepted without effect");
    print_names(rows, count, CS_REFUSED, "Not supported");
    if (command->example)
        printf("\nExample:\n    %s\n", command->example);
}

void cs_print_commands(const char *family) {
    printf("Usage: chirpsieve %s%sCOMMAND [options]\n\n"
           "A matched-filter search for gravitational waves, on GPUs and CPUs.\n\nCommands:\n",
           family ? family : "", family ? " " : "");
    for (const cs_command *const *command = cs_commands; *command; command++)
        if (!family || strstr((*command)->name, family) == (*command)->name)
            print_explanation((*command)->summary, printf("  %s", (*command)->name));
    print_options(cs_common_options, cs_common_option_count);
    printf("\n`chirpsieve COMMAND --help` lists a command's options.\n"
           "Exit status: 0 done, 2 bad usage or input, 75 stopped early and resumable, 1 anything "
           "else.\n");
}

void cs_print_version(void) {
    printf("chirpsieve %s\nRevision: %s\nBack ends: cpu", cs_program_version(),
           cs_program_revision());
    cs_device *cpu;
    if (cs_device_open(&(cs_device_request){.kind = CS_DEVICE_CPU}, &cpu) == CS_OK) {
        printf(" (%s)", cpu->variant);
        cs_device_close(cpu);
    }
#ifdef CS_HAVE_CUDA
    printf(", cuda");
#endif
    printf("\nGPUs: %d\n", cs_gpu_count());
}
