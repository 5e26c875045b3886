/* Text that a pool owns. */
#ifndef CS_BASE_TEXT_H
#define CS_BASE_TEXT_H

#include "base/pool.h"

/* As printf would write it; *text may be among the arguments. */
cs_status cs_text_format(cs_pool *pool, const char **text, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
