/* Reading datasets and attributes, without HDF5's silent narrowing. */
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "io/hdf/call.h"

enum { MAX_FIXED_TEXT_BYTES = 1 << 30 };

/* An open dataset or attribute, and the part of it that is wanted. */
typedef struct {
    cs_hdf_call *call;
    hid_t id, type, space;
    hid_t memory_space; /* H5S_ALL unless rows were selected */
    int64_t count;
    cs_hdf_info info;
    char members[2][32]; /* of a complex number: the real part's name, then the other's */
} source;

static bool find_complex_members(source *from) {
    if (H5Tget_nmembers(from->type) != 2)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        char *name = H5Tget_member_name(from->type, i);
        const int initial = name ? tolower((unsigned char)name[0]) : 0;
        if ((initial == 'r' || initial == 'i') && strlen(name) < sizeof from->members[0] &&
            H5Tget_member_class(from->type, i) == H5T_FLOAT)
            snprintf(from->members[initial == 'i'], sizeof from->members[0], "%s", name);
        H5free_memory(name);
    }
    return from->members[0][0] && from->members[1][0];
}

static cs_hdf_content classify(source *from) {
    switch (H5Tget_class(from->type)) {
    case H5T_INTEGER:
    case H5T_ENUM:
        return CS_HDF_HOLDS_INTEGERS;
    case H5T_FLOAT:
        return CS_HDF_HOLDS_REALS;
    case H5T_STRING:
        return CS_HDF_HOLDS_TEXT;
    case H5T_COMPOUND:
        return find_complex_members(from) ? CS_HDF_HOLDS_COMPLEX : CS_HDF_HOLDS_OTHER;
    default:
        return CS_HDF_HOLDS_OTHER;
    }
}

static cs_status measure(source *from) {
    const cs_hdf_call *call = from->call;
    cs_hdf_info *info = &from->info;
    hsize_t shape[H5S_MAX_RANK];
    info->rank = H5Sget_simple_extent_dims(from->space, shape, NULL);
    CS_TRY(cs_hdf_check(call, info->rank));
    if (info->rank > CS_HDF_MAX_RANK)
        return cs_fail(CS_BAD_INPUT, "%s: %s has %d dimensions, and at most %d can be read",
                       call->file->path, call->name, info->rank, CS_HDF_MAX_RANK);
    info->count = H5Sget_simple_extent_type(from->space) != H5S_NULL;
    for (int i = 0; i < info->rank; i++) {
        info->shape[i] = (int64_t)shape[i];
        if (info->shape[i] < 0 || __builtin_mul_overflow(info->count, shape[i], &info->count))
            return cs_fail(CS_BAD_INPUT, "%s: %s has an impossible size", call->file->path,
                           call->name);
    }
    from->count = info->count;
    info->content = classify(from);
    info->item_bytes = (int)H5Tget_size(from->type);
    info->is_unsigned =
        info->content == CS_HDF_HOLDS_INTEGERS && H5Tget_sign(from->type) == H5T_SGN_NONE;
    return CS_OK;
}

static cs_status open_source(cs_hdf_call *call, source *from) {
    *from = (source){.call = call, .memory_space = H5S_ALL};
    if (!cs_hdf_has(call->file, call->name))
        return cs_fail(CS_BAD_INPUT, "%s has no %s", call->file->path, call->name);
    CS_TRY(cs_hdf_keep(call, H5Oopen(call->file->id, call->object, H5P_DEFAULT), &from->id));
    if (call->attribute) {
        CS_TRY(cs_hdf_keep(call, H5Aopen(from->id, call->attribute, H5P_DEFAULT), &from->id));
        CS_TRY(cs_hdf_keep(call, H5Aget_type(from->id), &from->type));
        CS_TRY(cs_hdf_keep(call, H5Aget_space(from->id), &from->space));
    } else if (H5Iget_type(from->id) == H5I_DATASET) {
        CS_TRY(cs_hdf_keep(call, H5Dget_type(from->id), &from->type));
        CS_TRY(cs_hdf_keep(call, H5Dget_space(from->id), &from->space));
    } else {
        from->info.content =
            H5Iget_type(from->id) == H5I_GROUP ? CS_HDF_HOLDS_GROUP : CS_HDF_HOLDS_OTHER;
        return CS_OK;
    }
    return measure(from);
}

static cs_status open_as(cs_hdf_call *call, cs_hdf_type type, source *from) {
    static const char *const contents[] = {"a group",         "integers", "real numbers",
                                           "complex numbers", "text",     "records or arrays"};
    CS_TRY(open_source(call, from));
    const cs_hdf_content held = from->info.content;
    const cs_hdf_content wanted = type == CS_HDF_TEXT      ? CS_HDF_HOLDS_TEXT
                                  : type == CS_HDF_COMPLEX ? CS_HDF_HOLDS_COMPLEX
                                                           : CS_HDF_HOLDS_REALS;
    if (held == wanted || (held == CS_HDF_HOLDS_INTEGERS && wanted == CS_HDF_HOLDS_REALS))
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s: %s holds %s, not %s", call->file->path, call->name,
                   contents[held], contents[wanted]);
}

static cs_status check_filters(const source *from) {
    hid_t creation = 0;
    CS_TRY(cs_hdf_keep(from->call, H5Dget_create_plist(from->id), &creation));
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[32] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(creation, i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s is compressed with %s (filter %d), which this HDF5 cannot read; "
                           "save it with gzip or without compression",
                           from->call->file->path, from->call->name, name, filter);
    }
    return CS_OK;
}

static cs_status transfer(const source *from, hid_t type, void *values) {
    if (from->count == 0)
        return CS_OK;
    if (from->call->attribute)
        return cs_hdf_check(from->call, H5Aread(from->id, type, values));
    const hid_t selection = from->memory_space == H5S_ALL ? H5S_ALL : from->space;
    const cs_status status = cs_hdf_check(
        from->call, H5Dread(from->id, type, from->memory_space, selection, H5P_DEFAULT, values));
    if (status != CS_OK) /* A missing filter is the likeliest cause, and has a plainer message. */
        CS_TRY(check_filters(from));
    return status;
}

static cs_status read_floats(const source *from, bool is_complex, float *values) {
    cs_hdf_call *call = from->call;
    const int parts = is_complex ? 2 : 1;
    const bool narrows = from->info.content != CS_HDF_HOLDS_INTEGERS &&
                         from->info.item_bytes > parts * (int)sizeof(float);
    hid_t type = narrows ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    if (is_complex)
        CS_TRY(cs_hdf_complex_type(call, type, from->members[0], from->members[1], &type));
    if (!narrows)
        return transfer(from, type, values);

    double *wide = NULL, largest = 0;
    CS_TRY(CS_HOST_ARRAY(&call->scratch, wide, parts * from->count));
    CS_TRY(transfer(from, type, wide));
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

static cs_status read_integers(const source *from, cs_hdf_type type, void *values) {
    cs_hdf_call *call = from->call;
    const cs_hdf_info *info = &from->info;
    const int bytes = (int)cs_hdf_item_bytes(type);
    const bool is_signed = type == CS_HDF_INT32 || type == CS_HDF_INT64;
    hid_t memory_type = 0;
    CS_TRY(cs_hdf_memory_type(call, type, &memory_type));
    const bool fits = info->is_unsigned ? info->item_bytes + is_signed <= bytes
                                        : is_signed && info->item_bytes <= bytes;
    if (info->content == CS_HDF_HOLDS_INTEGERS && fits)
        return transfer(from, memory_type, values);

    long double *wide = NULL; /* holds every 64-bit integer exactly */
    CS_TRY(CS_HOST_ARRAY(&call->scratch, wide, from->count));
    CS_TRY(transfer(from, H5T_NATIVE_LDOUBLE, wide));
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
    return transfer(from, memory_type, values);
}

static cs_status read_numbers(const source *from, cs_hdf_type type, void *values) {
    if (type == CS_HDF_DOUBLE)
        return transfer(from, H5T_NATIVE_DOUBLE, values);
    if (type == CS_HDF_FLOAT || type == CS_HDF_COMPLEX)
        return read_floats(from, type == CS_HDF_COMPLEX, values);
    return read_integers(from, type, values);
}

static cs_status read_fixed_text(const source *from, cs_pool *pool, char **texts) {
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
    return transfer(from, type, block);
}

static cs_status read_variable_text(const source *from, cs_pool *pool, char **texts) {
    CS_TRY(transfer(from, from->type, texts));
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

cs_status cs_hdf_describe(const cs_hdf *file, const char *name, cs_hdf_info *info) {
    CS_HDF_CALL(call, file, name, false);
    source from;
    const cs_status status = open_source(&call, &from);
    *info = from.info;
    return status;
}

static cs_status check_count(const source *from, int64_t count) {
    if (from->count == count)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "%s: %s has %lld values, but should have %lld",
                   from->call->file->path, from->call->name, (long long)from->count,
                   (long long)count);
}

cs_status cs_hdf_read(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                      void *values) {
    CS_HDF_CALL(call, file, name, false);
    source from;
    CS_TRY(open_as(&call, type, &from));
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
    source from;
    CS_TRY(open_as(&call, type, &from));
    CS_TRY(cs_hdf_select_rows(&call, from.space, first, rows, &from.memory_space));
    from.count = H5Sget_select_npoints(from.space);
    return read_numbers(&from, type, values);
}

cs_status cs_hdf_load(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t limit,
                      cs_pool *pool, void *array, int64_t *count) {
    CS_HDF_CALL(call, file, name, false);
    source from;
    CS_TRY(open_as(&call, type, &from));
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
