/* From an option's words to its checked field, and back to text. */
#ifndef CS_APP_OPTION_VALUE_H
#define CS_APP_OPTION_VALUE_H

#include "app/options.h"
#include "base/pool.h"

static inline bool cs_option_is_list(const cs_option *option) {
    return option->type == CS_OPTION_TEXTS || option->type == CS_OPTION_REALS;
}

/* As the help and messages show it, without dashes. */
static inline const char *cs_option_label(const cs_option *option) {
    return (option->flags & CS_POSITIONAL) && option->value_name ? option->value_name
                                                                 : option->name;
}

/* A failure's message lacks the option's name. `resolved` is as in cs_resolved_option. */
cs_status cs_option_convert(const cs_option *option, cs_texts words, cs_pool *pool, void *field,
                            const char **resolved);

/* The words joined by spaces, and quoted where a shell would need it. */
cs_status cs_join_words(cs_texts words, cs_pool *pool, const char **joined);

#endif
