/* Checks of a bank's columns, whatever their source. */
#ifndef CS_LIB_BANK_COLUMNS_H
#define CS_LIB_BANK_COLUMNS_H

#include "lib/bank/source.h"

enum { CS_BANK_NAME_BYTES = 32 };

/* Writes PyCBC's name for the column, and returns it. */
const char *cs_bank_column_name(cs_bank_column column, char name[CS_BANK_NAME_BYTES]);

/* Refuses what no template can follow, and derives the hashes if there are none. */
cs_status cs_bank_columns_check(cs_pool *pool, cs_bank_columns *columns);

/* Puts the row's place and masses before the waiting message. */
void cs_bank_blame(const cs_bank_columns *columns, int32_t row);

#endif
