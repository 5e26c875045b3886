/* The search written plainly in double precision, one template and segment at a time. */
#ifndef CS_TESTS_SUPPORT_PLAIN_SEARCH_H
#define CS_TESTS_SUPPORT_PLAIN_SEARCH_H

#include "lib/search/searcher.h"

typedef struct {
    cs_trigger *triggers; /* sorted by template, then time */
    int64_t count;
} trigger_list;

trigger_list plain_search(cs_pool *pool, const cs_search_settings *settings, const cs_chunk *chunk,
                          const cs_template *templates, int32_t template_count);

#endif
