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
                               [CHIRPSIEVE_TEXT] = sizeof(char *),
                               [CHIRPSIEVE_COMPLEX64] = sizeof(cs_complex)};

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

cs_status cs_table_reserve(chirpsieve_table *table, const char *group, const char *name,
                           chirpsieve_type type, int64_t count, void *array) {
    column added = {.type = type, .count = count};
    CS_TRY(cs_text_format(&table->pool, &added.name, "%s%s", group, name));
    CS_TRY(
        CS_POOL_ASSIGN(added.values, cs_pool_take(&table->pool, CS_POOL_HOST, count, sizes[type])));
    CS_TRY(CS_GROW_HOST_ARRAY(&table->pool, table->columns, table->count + 1));
    table->columns[table->count++] = added;
    memcpy(array, &added.values, sizeof added.values);
    return CS_OK;
}

static cs_status add_column(chirpsieve_table *table, const char *group, cs_table_member member,
                            const void *rows, int64_t count, size_t stride) {
    const size_t size = sizes[member.type];
    char *values = NULL;
    CS_TRY(cs_table_reserve(table, group, member.name, member.type, count, &values));
    for (int64_t i = 0; i < count; i++)
        memcpy(values + i * size, (const char *)rows + i * stride + member.offset, size);
    const cs_status status = member.type == CHIRPSIEVE_TEXT
                                 ? copy_texts(&table->pool, &table->columns[table->count - 1])
                                 : CS_OK;
    table->count -= status != CS_OK;
    return status;
}

cs_status cs_table_add(chirpsieve_table *table, const char *group, const char *name,
                       chirpsieve_type type, const void *values, int64_t count) {
    return add_column(table, group, (cs_table_member){name, type, 0}, values, count, sizes[type]);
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
    return cs_table_add(table, "", name, type, values, count);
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
        CS_TRY(cs_table_add(table, group, given->name, type, values, columns->row_count));
    }
    return CS_OK;
}

cs_status cs_table_as_noise(const chirpsieve_table *table, const char *frequency, const char *psd,
                            cs_noise_curve *curve) {
    chirpsieve_type types[2] = {CHIRPSIEVE_TEXT, CHIRPSIEVE_TEXT};
    int64_t count = 0;
    *curve = (cs_noise_curve){.name = "the noise"};
    curve->frequencies = chirpsieve_table_column(table, frequency, &types[0], &curve->count);
    curve->values = chirpsieve_table_column(table, psd, &types[1], &count);
    if (types[0] != CHIRPSIEVE_FLOAT64 || types[1] != CHIRPSIEVE_FLOAT64 || count != curve->count ||
        count < 2)
        return cs_fail(CS_BAD_INPUT, "the noise needs the FLOAT64 columns %s and %s, equally long",
                       frequency, psd);
    for (int64_t row = 0; row < count; row++) {
        const double hertz = curve->frequencies[row], value = curve->values[row];
        if (!(hertz > (row > 0 ? curve->frequencies[row - 1] : -1e-9) && isfinite(hertz)))
            return cs_fail(CS_BAD_INPUT, "the noise's frequencies must rise, and row %lld has %g",
                           (long long)row, hertz);
        if (!(value >= 0 && isfinite(value)))
            return cs_fail(CS_BAD_INPUT,
                           "the noise's PSD is %g at %g Hz; give finite values from 0", value,
                           hertz);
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
