#include "api/file_table.h"

#include <string.h>

#include "base/text.h"

/* Links can make a group its own member. */
enum { MOST_DEPTH = 5, MOST_OBJECTS = 20000, MOST_MATRIX_ROWS = 1024 };
static const int64_t MOST_VALUES = INT32_MAX;

typedef struct {
    chirpsieve_table *table;
    const cs_hdf *file;
    cs_pool pool;
    const char *main_group; /* with its slash; or empty */
    int object_count;
} reading;

static cs_status add_numbers(reading *self, const char *object, const cs_hdf_info *info,
                             const char *column) {
    chirpsieve_type type = CHIRPSIEVE_FLOAT64;
    cs_hdf_type wanted = CS_HDF_DOUBLE;
    if (info->content == CS_HDF_HOLDS_INTEGERS) {
        type = CHIRPSIEVE_INT64; /* an unsigned hash keeps its bits */
        wanted = info->is_unsigned ? CS_HDF_UINT64 : CS_HDF_INT64;
    } else if (info->item_bytes <= 4) {
        type = CHIRPSIEVE_FLOAT32;
        wanted = CS_HDF_FLOAT;
    }
    void *values = NULL;
    if (info->rank < 2 || strchr(object, '@')) {
        CS_TRY(cs_table_reserve(self->table, "", column, type, info->count, &values));
        return cs_hdf_read(self->file, object, wanted, info->count, values);
    }
    if (info->shape[0] > MOST_MATRIX_ROWS)
        return cs_fail(CS_BAD_INPUT, "%s: %s is a matrix of over %d rows, which no table holds",
                       self->file->path, object, MOST_MATRIX_ROWS);
    for (int row = 0; row < info->shape[0]; row++) {
        CS_TRY(cs_table_reserve(self->table, column, CS_HDF_NAME("/%d", row), type,
                                info->count / info->shape[0], &values));
        CS_TRY(cs_hdf_read_rows(self->file, object, wanted, row, 1, values));
    }
    return CS_OK;
}

static cs_status add_values(reading *self, const char *object, const cs_hdf_info *info,
                            const char *column) {
    if (info->count > MOST_VALUES)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values, more than the limit of %lld",
                       self->file->path, object, (long long)info->count, (long long)MOST_VALUES);
    if (info->content == CS_HDF_HOLDS_INTEGERS || info->content == CS_HDF_HOLDS_REALS)
        return add_numbers(self, object, info, column);
    if (info->content != CS_HDF_HOLDS_TEXT)
        return CS_OK;
    char **texts = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_load_text(self->file, object, MOST_VALUES, &self->pool, &texts, &count));
    return cs_table_add(self->table, "", column, CHIRPSIEVE_TEXT, texts, count);
}

static cs_status add_options(reading *self, char **names, int64_t count) {
    const char **values = NULL;
    CS_TRY(CS_HOST_ARRAY(&self->pool, values, count));
    for (int64_t i = 0; i < count; i++)
        CS_TRY(cs_hdf_read_text(self->file, CS_HDF_NAME("provenance/options@%s", names[i]),
                                &self->pool, &values[i]));
    CS_TRY(cs_table_add(self->table, "options/", "name", CHIRPSIEVE_TEXT, names, count));
    return cs_table_add(self->table, "options/", "value", CHIRPSIEVE_TEXT, values, count);
}

static cs_status add_attributes(reading *self, const char *group, const char *prefix) {
    char **names = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_list(self->file, CS_HDF_NAME("%s@", group), &self->pool, &names, &count));
    if (!strcmp(group, "provenance/options"))
        return add_options(self, names, count);
    for (int64_t i = 0; i < count; i++) {
        const char *object = CS_HDF_NAME("%s@%s", group, names[i]);
        cs_hdf_info info;
        CS_TRY(cs_hdf_describe(self->file, object, &info));
        CS_TRY(add_values(self, object, &info, CS_HDF_NAME("attributes/%s%s", prefix, names[i])));
    }
    return CS_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static cs_status add_group(reading *self, const char *group, int depth) {
    const char *prefix = CS_HDF_NAME("%s%s", group, *group ? "/" : "");
    const size_t dropped = strlen(self->main_group);
    char **names = NULL;
    int64_t count = 0;
    CS_TRY(add_attributes(self, group, prefix));
    CS_TRY(cs_hdf_list(self->file, *group ? group : "/", &self->pool, &names, &count));
    for (int64_t i = 0; i < count; i++) {
        const char *object = CS_HDF_NAME("%s%s", prefix, names[i]);
        if (depth > MOST_DEPTH || ++self->object_count > MOST_OBJECTS)
            return cs_fail(CS_BAD_INPUT,
                           "%s has too many groups to be triggers, candidates or a bank",
                           self->file->path);
        cs_hdf_info info;
        CS_TRY(cs_hdf_describe(self->file, object, &info));
        if (info.content != CS_HDF_HOLDS_GROUP)
            CS_TRY(add_values(self, object, &info,
                              object + (strncmp(object, self->main_group, dropped) ? 0 : dropped)));
        else if (strcmp(object, "compressed_waveforms") != 0)
            CS_TRY(add_group(self, object, depth + 1));
    }
    return CS_OK;
}

static cs_status add_file(reading *self) {
    char **names = NULL;
    int64_t count = 0, found = 0;
    CS_TRY(cs_hdf_list(self->file, "/", &self->pool, &names, &count));
    for (int64_t i = 0; i < count; i++)
        if (!strcmp(names[i], "candidates") ||
            cs_hdf_has(self->file, CS_HDF_NAME("%s/search", names[i])) ||
            cs_hdf_has(self->file, CS_HDF_NAME("%s/snr", names[i])))
            names[found++] = names[i];
    if (found == 1)
        CS_TRY(cs_text_format(&self->pool, &self->main_group, "%s/", names[0]));
    if (found == 1 && strcmp(names[0], "candidates") != 0)
        CS_TRY(cs_table_add(self->table, "attributes/", "detector", CHIRPSIEVE_TEXT, names, 1));
    return add_group(self, "", 0);
}

cs_status cs_table_add_file(chirpsieve_table *table, const cs_hdf *file) {
    reading self = {.table = table, .file = file, .main_group = ""};
    const cs_status status = add_file(&self);
    cs_pool_release(&self.pool);
    return status;
}
