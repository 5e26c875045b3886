/* Reading datasets and attributes, without HDF5's silent narrowing. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "io/hdf/source.h"

enum { MAX_FIXED_TEXT_BYTES = 1 << 30 };

static cs_status read_floats(const cs_hdf_source *from, bool is_complex, float *values) {
    cs_hdf_call *call = from->call;
    const int parts = is_complex ? 2 : 1;
    const bool narrows = from->info.content != CS_HDF_HOLDS_INTEGERS &&
                         from->info.item_bytes > parts * (int)sizeof(float);
    hid_t type = narrows ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    if (is_complex)
        CS_TRY(cs_hdf_complex_type(call, type, from->members[0], from->members[1], &type));
    if (!narrows)
        return cs_hdf_transfer(from, type, values);

    double *wide = NULL, largest = 0;
    CS_TRY(CS_HOST_ARRAY(&call->scratch, wide, parts * from->count));
    CS_TRY(cs_hdf_transfer(from, type, wide));
    for (int64_t i = 0; i < parts * from->count; i++) {
        if (isfinite(wide[i]))
            largest = CS_MAX(largest, fabs(wide[i]));
        values[i] = (float)wide[i];
    }
    if (largest > FLT_MAX || (largest > 0 && largest < FLT_MIN))
        return cs_fail(CS_BAD_INPUT,
                       "%s: the largest value of %s, %g, does not fit single precision; rescale it",
                       call->file->path, call->name, largest);
    return CS_OK;
}

static cs_status read_integers(const cs_hdf_source *from, cs_hdf_type type, void *values) {
    cs_hdf_call *call = from->call;
    const cs_hdf_info *info = &from->info;
    const int bytes = (int)cs_hdf_item_bytes(type);
    const bool is_signed = type == CS_HDF_INT32 || type == CS_HDF_INT64;
    hid_t memory_type = 0;
    CS_TRY(cs_hdf_memory_type(call, type, &memory_type));
    const bool fits = info->is_unsigned ? info->item_bytes + is_signed <= bytes
                                        : is_signed && info->item_bytes <= bytes;
    if (info->content == CS_HDF_HOLDS_INTEGERS && fits)
        return cs_hdf_transfer(from, memory_type, values);

    long double *wide = NULL; /* holds every 64-bit integer exactly */
    CS_TRY(CS_HOST_ARRAY(&call->scratch, wide, from->count));
    CS_TRY(cs_hdf_transfer(from, H5T_NATIVE_LDOUBLE, wide));
    const long double end = ldexpl(1, 8 * bytes - is_signed), lowest = is_signed ? -end : 0;
    const long double exact = info->content == CS_HDF_HOLDS_INTEGERS ? INFINITY
                              : info->item_bytes <= 4                ? 0x1p24L
                                                                     : 0x1p53L;
    for (int64_t i = 0; i < from->count; i++) {
        if (!(wide[i] >= lowest && wide[i] < end && wide[i] == floorl(wide[i])))
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s holds %.20Lg, but must be whole numbers from %.0Lf to %.0Lf",
                           call->file->path, call->name, wide[i], lowest, end - 1);
        if (fabsl(wide[i]) > exact)
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s was saved as floating point, which has lost the last digits of "
                           "%.0Lf; save it as integers",
                           call->file->path, call->name, wide[i]);
    }
    return cs_hdf_transfer(from, memory_type, values);
}

static cs_status read_numbers(const cs_hdf_source *from, cs_hdf_type type, void *values) {
    if (type == CS_HDF_DOUBLE)
        return cs_hdf_transfer(from, H5T_NATIVE_DOUBLE, values);
    if (type == CS_HDF_FLOAT || type == CS_HDF_COMPLEX)
        return read_floats(from, type == CS_HDF_COMPLEX, values);
    return read_integers(from, type, values);
}

static cs_status read_fixed_text(const cs_hdf_source *from, cs_pool *pool, char **texts) {
    const size_t width = H5Tget_size(from->type) + 1;
    if ((double)width * (double)from->count > MAX_FIXED_TEXT_BYTES)
        return cs_fail(CS_BAD_INPUT, "%s: %s holds more than the limit of %d bytes of text",
                       from->call->file->path, from->call->name, MAX_FIXED_TEXT_BYTES);
    hid_t type = 0; /* The stored type, since HDF5 converts no character set into another. */
    char *block = NULL;
    CS_TRY(cs_hdf_keep(from->call, H5Tcopy(from->type), &type));
    CS_TRY(cs_hdf_check(from->call, H5Tset_size(type, width)));
    CS_TRY(cs_hdf_check(from->call, H5Tset_strpad(type, H5T_STR_NULLTERM)));
    CS_TRY(CS_HOST_ARRAY(pool, block, width * from->count));
    for (int64_t i = 0; i < from->count; i++)
        texts[i] = block + i * width;
    return cs_hdf_transfer(from, type, block);
}

static cs_status read_variable_text(const cs_hdf_source *from, cs_pool *pool, char **texts) {
    CS_TRY(cs_hdf_transfer(from, from->type, texts));
    size_t bytes = 0;
    for (int64_t i = 0; i < from->count; i++)
        bytes += (texts[i] ? strlen(texts[i]) : 0) + 1;
    char *next = cs_pool_take(pool, CS_POOL_HOST, bytes, 1);
    for (int64_t i = 0; i < from->count; i++) {
        char *stored = texts[i];
        texts[i] = next;
        if (next)
            next = stpcpy(next, stored ? stored : "") + 1;
        H5free_memory(stored);
    }
    return next ? CS_OK : CS_FAILED;
}

static cs_status check_count(const cs_hdf_source *from, int64_t count) {
    if (from->count == count)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values, but should have %lld",
                   from->call->file->path, from->call->name, (long long)from->count,
                   (long long)count);
}

cs_status cs_hdf_read(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                      void *values) {
    CS_HDF_CALL(call, file, name, false);
    cs_hdf_source from;
    CS_TRY(cs_hdf_open_as(&call, type, &from));
    CS_TRY(check_count(&from, count));
    return read_numbers(&from, type, values);
}

cs_status cs_hdf_read_member(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                             void *first, size_t stride) {
    CS_HDF_CALL(call, file, name, false);
    const size_t bytes = cs_hdf_item_bytes(type);
    char *packed = NULL;
    CS_TRY(CS_HOST_ARRAY(&call.scratch, packed, count * bytes));
    CS_TRY(cs_hdf_read(file, name, type, count, packed));
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)first + i * stride, packed + i * bytes, bytes);
    return CS_OK;
}

cs_status cs_hdf_read_rows(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t first,
                           int64_t rows, void *values) {
    CS_HDF_CALL(call, file, name, false);
    cs_hdf_source from;
    CS_TRY(cs_hdf_open_as(&call, type, &from));
    CS_TRY(cs_hdf_select_rows(&call, from.space, first, rows, &from.memory_space));
    from.count = H5Sget_select_npoints(from.space);
    return read_numbers(&from, type, values);
}

cs_status cs_hdf_load(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t limit,
                      cs_pool *pool, void *array, int64_t *count) {
    CS_HDF_CALL(call, file, name, false);
    cs_hdf_source from;
    CS_TRY(cs_hdf_open_as(&call, type, &from));
    if (from.count > limit)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values, more than the limit of %lld",
                       file->path, name, (long long)from.count, (long long)limit);
    void *values = cs_pool_take(pool, CS_POOL_HOST, from.count, cs_hdf_item_bytes(type));
    if (!values)
        return CS_FAILED;
    memcpy(array, &values, sizeof values);
    *count = from.count;
    if (type != CS_HDF_TEXT)
        return read_numbers(&from, type, values);
    return H5Tis_variable_str(from.type) > 0 ? read_variable_text(&from, pool, values)
                                             : read_fixed_text(&from, pool, values);
}

cs_status cs_hdf_load_text(const cs_hdf *file, const char *name, int64_t limit, cs_pool *pool,
                           char ***texts, int64_t *count) {
    return cs_hdf_load(file, name, CS_HDF_TEXT, limit, pool, texts, count);
}

cs_status cs_hdf_read_text(const cs_hdf *file, const char *name, cs_pool *pool, const char **text) {
    char **texts = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_load_text(file, name, 1, pool, &texts, &count));
    if (count == 0)
        return cs_fail(CS_BAD_INPUT, "%s: %s is empty, but should be text", file->path, name);
    *text = texts[0];
    return CS_OK;
}
