/* A bank whose columns are the caller's arrays. */
#include "lib/bank/source.h"

static cs_status read_columns(void *context, cs_pool *pool, cs_parameter_table *table) {
    const cs_named_columns *columns = context;
    if (columns->row_count < 0 || columns->row_count > CS_MAX_TEMPLATES)
        return cs_fail(CS_BAD_INPUT, "the bank has %lld templates; it may have up to %d",
                       (long long)columns->row_count, CS_MAX_TEMPLATES);
    return cs_parameter_table_make(pool, "the bank", columns, CS_FOR_TEMPLATES, table);
}

cs_bank_source cs_bank_in_memory(const cs_named_columns *table) {
    return (cs_bank_source){.context = (void *)table, .read = read_columns};
}
