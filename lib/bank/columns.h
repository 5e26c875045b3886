/* Checks of a bank's columns, whatever their source. */
#ifndef CS_LIB_BANK_COLUMNS_H
#define CS_LIB_BANK_COLUMNS_H

#include "lib/bank/source.h"

/* Refuses an empty bank and repeated rows, and derives the hashes if there are none. */
cs_status cs_bank_columns_check(cs_pool *pool, int threads, cs_parameter_table *columns);

/* Once all rows are checked: releases the pool's columns that no template is made from. */
void cs_bank_columns_trim(cs_pool *pool, cs_parameter_table *columns);

/* Refuses a row that asks for more than its template, which has a model, would follow. */
cs_status cs_bank_row_check(const cs_parameter_table *columns, int32_t row,
                            const cs_template *templ);

/* Puts the row's place and masses before the waiting message. */
void cs_bank_blame(const cs_parameter_table *columns, int32_t row);

#endif
