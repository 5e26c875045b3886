/* Into the order of bank row, then time, for triggers that come as a few runs in order of time. */
#ifndef CS_LIB_PIPELINE_TRIGGER_SORT_H
#define CS_LIB_PIPELINE_TRIGGER_SORT_H

#include "lib/search/trigger.h"

/* All lie in rows first_row .. first_row + row_count - 1. `from` is overwritten, and so is `ends`,
 * which has room for row_count + 1. */
void cs_triggers_sort(cs_trigger *from, int64_t count, int64_t first_row, int64_t row_count,
                      int64_t *ends, cs_trigger *sorted);

#endif
