#include "io/hdf/source.h"

#include <ctype.h>
#include <string.h>

#include "io/input_files.h"

static bool find_complex_members(cs_hdf_source *from) {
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

static cs_hdf_content classify(cs_hdf_source *from) {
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

static cs_status measure(cs_hdf_source *from) {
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

/* A link can lead into another file, which is then an input too. */
static cs_status note_holder(const cs_hdf_source *from) {
    const cs_hdf *file = from->call->file;
    char path[PATH_MAX];
    const bool named = !file->output.pending && H5Fget_name(from->id, path, sizeof path) > 0;
    return named && strcmp(path, file->path) != 0 ? cs_input_file_note(path) : CS_OK;
}

static cs_status open_source(cs_hdf_call *call, cs_hdf_source *from) {
    *from = (cs_hdf_source){.call = call, .memory_space = H5S_ALL};
    if (!cs_hdf_has(call->file, call->name))
        return cs_fail(CS_BAD_INPUT, "%s has no %s", call->file->path, call->name);
    CS_TRY(cs_hdf_keep(call, H5Oopen(call->file->id, call->object, H5P_DEFAULT), &from->id));
    CS_TRY(note_holder(from));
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

cs_status cs_hdf_open_as(cs_hdf_call *call, cs_hdf_type type, cs_hdf_source *from) {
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

static cs_status check_filters(const cs_hdf_source *from) {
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

cs_status cs_hdf_transfer(const cs_hdf_source *from, hid_t type, void *values) {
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

cs_status cs_hdf_describe(const cs_hdf *file, const char *name, cs_hdf_info *info) {
    CS_HDF_CALL(call, file, name, false);
    cs_hdf_source from;
    const cs_status status = open_source(&call, &from);
    *info = from.info;
    return status;
}
