/* Text that a pool owns, and names as people spell them. */
#ifndef CS_BASE_TEXT_H
#define CS_BASE_TEXT_H

#include "base/pool.h"

/* As printf would write it; *text may be among the arguments. */
cs_status cs_text_format(cs_pool *pool, const char **text, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Whether the text is among "a|b|c", in any letter case and counting only letters and digits. */
bool cs_name_is_one_of(const char *text, size_t length, const char *names);

#endif
