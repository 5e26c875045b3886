/* Lists of words, and the text that stands for one. The pool owns all that is made. */
#ifndef CS_LIB_OPTIONS_WORDS_H
#define CS_LIB_OPTIONS_WORDS_H

#include "lib/options/table.h"

/* Adds a copy of each part of the text, between any of the separators. */
cs_status cs_words_add(cs_pool *pool, cs_texts *words, const char *text, const char *separators);

/* The words joined by spaces, and quoted where a shell would need it. */
cs_status cs_words_join(cs_pool *pool, cs_texts words, const char **joined);

/* Undoes that, adding to `words`. Only a quote that starts a word counts as one. */
cs_status cs_words_split(cs_pool *pool, const char *text, cs_texts *words);

/* In small letters, with dashes for underscores. */
cs_status cs_option_name_tidy(cs_pool *pool, const char *typed, const char **name);

#endif
