/* The public library's tables, from inside. */
#ifndef CS_API_TABLE_H
#define CS_API_TABLE_H

#include "include/chirpsieve.h"
#include "lib/bank/source.h"
#include "lib/condition/noise_curve.h"

/* One member of an array of structs. */
typedef struct {
    const char *name;
    chirpsieve_type type;
    size_t offset;
} cs_table_member;

/* A column that the caller fills; `array` is the address of a pointer. */
cs_status cs_table_reserve(chirpsieve_table *table, const char *group, const char *name,
                           chirpsieve_type type, int64_t count, void *array);

cs_status cs_table_add(chirpsieve_table *table, const char *group, const char *name,
                       chirpsieve_type type, const void *values, int64_t count);

/* A column for each member, up to one without a name. `group` goes before their names. */
cs_status cs_table_add_members(chirpsieve_table *table, const char *group,
                               const cs_table_member *members, const void *rows, int64_t count,
                               size_t stride);

cs_status cs_table_add_columns(chirpsieve_table *table, const char *group,
                               const cs_named_columns *columns);

/* Its columns outside groups, as a bank's; what must be converted goes into the pool. */
cs_status cs_table_as_columns(const chirpsieve_table *table, cs_pool *pool,
                              cs_named_columns *columns);

/* Two of its columns, checked. The curve points into the table. */
cs_status cs_table_as_noise(const chirpsieve_table *table, const char *frequency, const char *psd,
                            cs_noise_curve *curve);

/* Hands a finished table to the caller, or destroys a failed one. */
chirpsieve_status cs_table_deliver(chirpsieve_table *table, cs_status status,
                                   chirpsieve_table **result);

#endif
