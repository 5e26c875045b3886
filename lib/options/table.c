#include "lib/options/table.h"

#include <assert.h>
#include <string.h>

int cs_option_table_rows(const cs_option_table *table, cs_option rows[CS_MAX_OPTION_ROWS]) {
    const int inherited = table->base ? cs_option_table_rows(table->base, rows) : 0;
    for (int i = 0; i < inherited && table->base_is_optional; i++)
        rows[i].flags &= ~CS_REQUIRED;
    for (int i = 0; i < inherited && table->rows; i++)
        rows[i].needed_unless = NULL; /* another command has other needs */
    int count = inherited;
    for (const cs_option *row = table->rows; row && row < table->rows + table->count; row++) {
        int place = 0;
        while (place < inherited &&
               !(row->name && rows[place].name && strcmp(row->name, rows[place].name) == 0))
            place++;
        assert(count < CS_MAX_OPTION_ROWS);
        rows[place < inherited ? place : count++] = *row;
    }
    return count;
}
