/* What --help and --version print. */
#ifndef CS_APP_HELP_H
#define CS_APP_HELP_H

#include "app/command.h"

/* The commands whose first word is `family`; with NULL, all of them. */
void cs_print_commands(const char *family);
void cs_print_help(const cs_command *command);
void cs_print_version(void);

/* What stands for the value of an option that takes one: FILE, N, a|b, ... */
const char *cs_option_value_name(const cs_option *option);

#endif
