/* A bank whose columns are the caller's arrays. */
#include <string.h>

#include "base/text.h"
#include "lib/bank/source.h"

static cs_status take_numbers(cs_pool *pool, const cs_named_column *given, int32_t count,
                              const double **numbers) {
    *numbers = given->numbers;
    if (!given->integers)
        return *numbers ? CS_OK : cs_fail(CS_BAD_INPUT, "it must hold numbers");
    double *converted;
    CS_TRY(CS_HOST_ARRAY(pool, converted, count));
    for (int32_t row = 0; row < count; row++)
        converted[row] = (double)given->integers[row];
    *numbers = converted;
    return CS_OK;
}

static cs_status take_column(cs_pool *pool, const cs_named_column *given, cs_bank_column column,
                             cs_bank_columns *columns) {
    if (column < CS_BANK_NUMBER_COUNT)
        return take_numbers(pool, given, columns->count, &columns->numbers[column]);
    if (column == CS_BANK_HASH) {
        columns->hashes = given->integers;
        return given->integers ? CS_OK : cs_fail(CS_BAD_INPUT, "it must hold 64-bit integers");
    }
    columns->approximants = given->words;
    for (int32_t row = 0; row < columns->count; row++)
        if (!given->words || !given->words[row])
            return cs_fail(CS_BAD_INPUT, "it must hold a name in every row");
    return CS_OK;
}

static cs_status read_columns(void *context, cs_pool *pool, cs_bank_columns *columns) {
    const cs_named_columns *table = context;
    if (table->row_count < 0 || table->row_count > CS_MAX_TEMPLATES)
        return cs_fail(CS_BAD_INPUT, "the bank has %lld templates; it may have up to %d",
                       (long long)table->row_count, CS_MAX_TEMPLATES);
    columns->name = "the bank";
    columns->holds_floats = table->holds_floats;
    columns->count = (int32_t)table->row_count;
    for (int c = 0; c < CS_BANK_COLUMN_COUNT; c++) {
        const cs_named_column *found = NULL;
        for (int i = 0; i < table->column_count; i++) {
            const cs_named_column *given = &table->columns[i];
            if (!cs_name_is_one_of(given->name, strlen(given->name), cs_bank_column_names[c]))
                continue;
            if (found)
                return cs_fail(CS_BAD_INPUT,
                               "the bank's columns %s and %s are the same quantity; leave one out",
                               found->name, given->name);
            found = given;
        }
        const cs_status status = found ? take_column(pool, found, c, columns) : CS_OK;
        if (status != CS_OK)
            return cs_fail(status, "the bank's column %s: %s", found->name, cs_error_message());
    }
    return columns->numbers[CS_BANK_MASS1] && columns->numbers[CS_BANK_MASS2]
               ? CS_OK
               : cs_fail(CS_BAD_INPUT, "the bank needs the columns mass1 and mass2");
}

cs_bank_source cs_bank_in_memory(const cs_named_columns *table) {
    return (cs_bank_source){.context = (void *)table, .read = read_columns};
}
