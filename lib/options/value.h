/* From an option's words to its checked field, and back to text. */
#ifndef CS_LIB_OPTIONS_VALUE_H
#define CS_LIB_OPTIONS_VALUE_H

#include "lib/options/table.h"

/* A failure's message lacks the option's name. `resolved` is as in cs_resolved_option. */
cs_status cs_option_convert(const cs_option *option, cs_texts words, cs_pool *pool, void *field,
                            const char **resolved);

#endif
