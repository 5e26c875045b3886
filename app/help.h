/* What --help and --version print. Each command and option starts a line with two spaces: the
 * manual page and the shell's completion are made from this text. */
#ifndef CS_APP_HELP_H
#define CS_APP_HELP_H

#include "app/command.h"

/* The commands whose first word is `family`; with NULL, all of them. */
void cs_print_commands(const char *family);
void cs_print_help(const cs_command *command);
void cs_print_version(void);

#endif
