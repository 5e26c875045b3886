/* Run by the build: prints the manual page, or the tables for the shell's completion, from the
 * commands' own tables of options. */
#include <stdio.h>
#include <string.h>

#include "app/command.h"
#include "app/help.h"
#include "io/provenance.h"

static bool is_shown(const cs_option *option) {
    return option->name && !(option->flags & (CS_IGNORED | CS_REFUSED));
}

/* The zero-width \& keeps a line that starts with a dot or a quote from being a request. */
static void print_roff(const char *text) {
    for (fputs("\\&", stdout); *text; text++)
        switch (*text) {
        case '\\':
            fputs("\\e", stdout);
            break;
        case '-':
            fputs("\\-", stdout);
            break;
        case '|':
            fputs("|\\:", stdout);
            break;
        case '\n':
            fputs("\n.PP\n\\&", stdout);
            break;
        default:
            putchar(*text);
        }
}

static void print_between(const char *before, const char *text, const char *after) {
    if (!text)
        return;
    fputs(before, stdout);
    print_roff(text);
    fputs(after, stdout);
}

static void print_manual_options(const cs_option *rows, int count) {
    for (const cs_option *option = rows; option < rows + count; option++) {
        print_between(".SS ", option->heading, "\n");
        if (!is_shown(option))
            continue;
        const bool positional = option->flags & CS_POSITIONAL;

        print_between(positional ? ".TP\n\\fI" : ".TP\n\\fB\\-\\-",
                      positional ? cs_option_label(option) : option->name, "\\fR");
        if (option->alias)
            print_between(option->alias[1] ? ", \\fB\\-\\-" : ", \\fB\\-", option->alias, "\\fR");
        if (!positional && option->type != CS_OPTION_FLAG)
            print_between(" \\fI", cs_option_value_name(option), "\\fR");
        print_between(cs_option_is_list(option) ? "...\n" : "\n", option->help,
                      option->flags & CS_REQUIRED ? " (required)" : "");
        print_between(" (default: ", option->preset, ")");
        putchar('\n');
    }
}

static void print_manual(void) {
    printf(".TH CHIRPSIEVE 1 \"\" \"chirpsieve %s\" \"User Commands\"\n.nh\n.ad l\n"
           ".SH NAME\nchirpsieve \\- matched-filter search for gravitational waves\n"
           ".SH SYNOPSIS\n.B chirpsieve\n.I COMMAND\n.RI [ options ]\n.SH COMMANDS\n",
           cs_program_version());
    for (const cs_command *const *command = cs_commands; *command; command++) {
        print_between(".TP\n.B ", (*command)->name, "\n");
        print_between("", (*command)->summary, "\n");
    }
    puts(".SH OPTIONS");
    print_manual_options(cs_common_options, cs_common_option_count);
    for (const cs_command *const *command = cs_commands; *command; command++) {
        print_between(".SH chirpsieve ", (*command)->name, "\n");
        print_between("", (*command)->description, "\n");
        print_between(".PP\nExample: \\fB", (*command)->example, "\\fR\n");
        cs_option rows[CS_MAX_OPTION_ROWS];
        print_manual_options(rows, cs_option_table_rows(&(*command)->options, rows));
    }
    puts(".SH EXIT STATUS\n.TP\n0\ndone\n.TP\n2\nbad usage or input\n.TP\n75\n"
         "stopped early; the same command resumes\n.TP\n1\nanything else\n"
         ".SH FILES\nUnder the installation's prefix:\n"
         ".TP\n.I share/doc/chirpsieve\nthe manual\n"
         ".TP\n.I share/chirpsieve\nconfiguration files, Slurm scripts and examples\n"
         ".SH SEE ALSO\n.BR mpirun (1),\n.BR sbatch (1),\n.BR gnuplot (1)");
}

static void print_completions(const char *command, const cs_option *rows, int count) {
    for (const cs_option *option = rows; option < rows + count; option++) {
        if (!is_shown(option) || (option->flags & CS_POSITIONAL))
            continue;
        printf("_chirpsieve_options['%s']+=' --%s'\n", command, option->name);
        if (option->choices)
            printf("_chirpsieve_choices['%s --%s']='%s'\n", command, option->name, option->choices);
    }
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "manual"))
        print_manual();
    else
        for (const cs_command *const *command = cs_commands; *command; command++) {
            cs_option rows[CS_MAX_OPTION_ROWS];
            print_completions((*command)->name, rows,
                              cs_option_table_rows(&(*command)->options, rows));
            print_completions((*command)->name, cs_common_options, cs_common_option_count);
        }
    return fflush(stdout) != 0;
}
