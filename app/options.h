/* Options from a command line, and from the configuration file that it names. */
#ifndef CS_APP_OPTIONS_H
#define CS_APP_OPTIONS_H

#include "lib/options/options.h"

/* `arguments` are those after the command's name. *options comes back resolved; free it after a
 * failure too. */
cs_status cs_options_parse(const cs_option_table *table, int count, char *const *arguments,
                           cs_options **options);

#endif
