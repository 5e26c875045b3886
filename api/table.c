#include "api/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    const char *name;
    chirpsieve_type type;
    int64_t count;
    char *values;
} column;

struct chirpsieve_table {
    cs_pool pool;
    column *columns;
    int count;
};

static const size_t sizes[] = {[CHIRPSIEVE_FLOAT64] = sizeof(double),
                               [CHIRPSIEVE_FLOAT32] = sizeof(float),
                               [CHIRPSIEVE_INT64] = sizeof(int64_t),
                               [CHIRPSIEVE_TEXT] = sizeof(char *)};

chirpsieve_table *chirpsieve_table_create(void) {
    return calloc(1, sizeof(chirpsieve_table));
}

void chirpsieve_table_destroy(chirpsieve_table *table) {
    if (table)
        cs_pool_release(&table->pool);
    free(table);
}

static cs_status copy_texts(cs_pool *pool, const column *texts) {
    const char **items = (const char **)texts->values;
    for (int64_t i = 0; i < texts->count; i++) {
        if (!items[i])
            return cs_fail(CS_BAD_INPUT, "row %lld of the column %s is NULL", (long long)i,
                           texts->name);
        if (i > 0 && !strcmp(items[i], items[i - 1]))
            items[i] = items[i - 1];
        else
            CS_TRY(cs_text_format(pool, &items[i], "%s", items[i]));
    }
    return CS_OK;
}

static cs_status add_column(chirpsieve_table *table, const char *group, cs_table_member member,
                            const void *rows, int64_t count, size_t stride) {
    const size_t size = sizes[member.type];
    column added = {.type = member.type, .count = count};
    CS_TRY(cs_text_format(&table->pool, &added.name, "%s%s", group, member.name));
    CS_TRY(CS_POOL_ASSIGN(added.values, cs_pool_take(&table->pool, CS_POOL_HOST, count, size)));
    for (int64_t i = 0; i < count; i++)
        memcpy(added.values + i * size, (const char *)rows + i * stride + member.offset, size);
    if (member.type == CHIRPSIEVE_TEXT)
        CS_TRY(copy_texts(&table->pool, &added));
    CS_TRY(CS_GROW_HOST_ARRAY(&table->pool, table->columns, table->count + 1));
    table->columns[table->count++] = added;
    return CS_OK;
}

cs_status cs_table_add_members(chirpsieve_table *table, const char *group,
                               const cs_table_member *members, const void *rows, int64_t count,
                               size_t stride) {
    for (; members->name; members++)
        CS_TRY(add_column(table, group, *members, rows, count, stride));
    return CS_OK;
}

static cs_status add_checked(chirpsieve_table *table, const char *name, chirpsieve_type type,
                             const void *values, int64_t count) {
    if (!table || !name)
        return cs_fail(CS_BAD_INPUT, "the table or the column's name is NULL");
    if ((unsigned)type >= CS_COUNT_OF(sizes) || count < 0 || (count > 0 && !values))
        return cs_fail(CS_BAD_INPUT,
                       "the column %s needs one of chirpsieve_type, values and a count from 0",
                       name);
    if (chirpsieve_table_column(table, name, NULL, NULL))
        return cs_fail(CS_BAD_INPUT, "the table already has a column %s", name);
    return add_column(table, "", (cs_table_member){name, type, 0}, values, count, sizes[type]);
}

chirpsieve_status chirpsieve_table_add(chirpsieve_table *table, const char *name,
                                       chirpsieve_type type, const void *values, int64_t count) {
    return (chirpsieve_status)add_checked(table, name, type, values, count);
}

const char *chirpsieve_table_name(const chirpsieve_table *table, int index) {
    return table && index >= 0 && index < table->count ? table->columns[index].name : NULL;
}

const void *chirpsieve_table_column(const chirpsieve_table *table, const char *name,
                                    chirpsieve_type *type, int64_t *count) {
    const column *found = NULL;
    for (int i = 0; table && name && i < table->count; i++)
        if (!strcmp(table->columns[i].name, name))
            found = &table->columns[i];
    if (type && found)
        *type = found->type;
    if (count)
        *count = found ? found->count : 0;
    return found ? found->values : NULL;
}

static cs_status name_column(const column *from, cs_pool *pool, cs_named_column *to) {
    const void *values = from->values;
    *to = (cs_named_column){.name = from->name,
                            .numbers = from->type == CHIRPSIEVE_FLOAT64 ? values : NULL,
                            .integers = from->type == CHIRPSIEVE_INT64 ? values : NULL,
                            .words = from->type == CHIRPSIEVE_TEXT ? values : NULL,
                            .holds_floats = from->type == CHIRPSIEVE_FLOAT32};
    if (from->type != CHIRPSIEVE_FLOAT32)
        return CS_OK;
    double *widened = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, widened, from->count));
    for (int64_t i = 0; i < from->count; i++)
        widened[i] = ((const float *)values)[i];
    to->numbers = widened;
    return CS_OK;
}

cs_status cs_table_as_columns(const chirpsieve_table *table, cs_pool *pool,
                              cs_named_columns *columns) {
    if (!table || table->count == 0)
        return cs_fail(CS_BAD_INPUT, "the table is NULL, or has no columns");
    const column *first = NULL;
    cs_named_column *named = NULL;
    int count = 0;
    CS_TRY(CS_HOST_ARRAY(pool, named, table->count));
    for (const column *next = table->columns; next < table->columns + table->count; next++) {
        if (strchr(next->name, '/'))
            continue;
        first = first ? first : next;
        if (next->count != first->count)
            return cs_fail(CS_BAD_INPUT, "the column %s has %lld rows, but %s has %lld", next->name,
                           (long long)next->count, first->name, (long long)first->count);
        CS_TRY(name_column(next, pool, &named[count++]));
    }
    *columns = (cs_named_columns){named, count, first ? first->count : 0, NULL};
    return CS_OK;
}

cs_status cs_table_add_columns(chirpsieve_table *table, const char *group,
                               const cs_named_columns *columns) {
    for (int i = 0; i < columns->column_count; i++) {
        const cs_named_column *given = &columns->columns[i];
        const chirpsieve_type type = given->words      ? CHIRPSIEVE_TEXT
                                     : given->integers ? CHIRPSIEVE_INT64
                                                       : CHIRPSIEVE_FLOAT64;
        const void *values = given->words      ? (const void *)given->words
                             : given->integers ? (const void *)given->integers
                                               : given->numbers;
        CS_TRY(add_column(table, group, (cs_table_member){given->name, type, 0}, values,
                          columns->row_count, sizes[type]));
    }
    return CS_OK;
}

chirpsieve_status cs_table_deliver(chirpsieve_table *table, cs_status status,
                                   chirpsieve_table **result) {
    if (status == CS_OK)
        *result = table;
    else
        chirpsieve_table_destroy(table);
    return (chirpsieve_status)status;
}
