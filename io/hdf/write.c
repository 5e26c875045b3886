/* Writing datasets and attributes. Nothing is compressed: that would outlast the search. */
#include <string.h>

#include "io/hdf/call.h"

/* A column's chunks follow the size of its first part, so that small files stay small. */
enum { FEWEST_CHUNK_ROWS = 512, MOST_CHUNK_ROWS = 1 << 16, GATHERED_ROWS = 1 << 20 };

static cs_status with_parent_groups(cs_hdf_call *call, hid_t *links) {
    CS_TRY(cs_hdf_keep(call, H5Pcreate(H5P_LINK_CREATE), links));
    return cs_hdf_check(call, H5Pset_create_intermediate_group(*links, 1));
}

static cs_status ensure_group(cs_hdf_call *call) {
    if (cs_hdf_object_exists(call))
        return CS_OK;
    hid_t links = 0, group = 0;
    CS_TRY(with_parent_groups(call, &links));
    return cs_hdf_keep(
        call, H5Gcreate2(call->file->id, call->object, links, H5P_DEFAULT, H5P_DEFAULT), &group);
}

cs_status cs_hdf_make_group(cs_hdf *file, const char *name) {
    CS_HDF_CALL(call, file, name, true);
    return ensure_group(&call);
}

static cs_status dataset_properties(cs_hdf_call *call, hid_t *links, hid_t *creation) {
    CS_TRY(with_parent_groups(call, links));
    CS_TRY(cs_hdf_keep(call, H5Pcreate(H5P_DATASET_CREATE), creation));
    return cs_hdf_check(call, H5Pset_obj_track_times(*creation, false));
}

/* A chunk_rows of 0 makes a dataset of fixed size. */
static cs_status create_dataset(cs_hdf_call *call, hid_t type, hid_t space, hsize_t chunk_rows,
                                hid_t *dataset) {
    hid_t links = 0, creation = 0;
    CS_TRY(dataset_properties(call, &links, &creation));
    if (chunk_rows > 0)
        CS_TRY(cs_hdf_check(call, H5Pset_chunk(creation, 1, &chunk_rows)));
    /* Every row of a column is written, so only text needs its chunks filled first. */
    if (chunk_rows > 0 && H5Tget_class(type) != H5T_STRING)
        CS_TRY(cs_hdf_check(call, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER)));
    return cs_hdf_keep(
        call, H5Dcreate2(call->file->id, call->object, type, space, links, creation, H5P_DEFAULT),
        dataset);
}

static cs_status store(cs_hdf_call *call, hid_t dataset, hid_t type, hid_t memory_space,
                       hid_t space, const void *values) {
    CS_TRY(cs_hdf_check(call, H5Dwrite(dataset, type, memory_space, space, H5P_DEFAULT, values)));
    /* Otherwise a full disk would show only when the handle closes, which nothing checks. */
    return cs_hdf_check(call, H5Dflush(dataset));
}

static cs_status store_rows(cs_hdf_call *call, hid_t dataset, hid_t type, int64_t first,
                            int64_t rows, const void *values) {
    if (rows == 0)
        return CS_OK;
    hid_t space = 0, memory_space = 0;
    CS_TRY(cs_hdf_keep(call, H5Dget_space(dataset), &space));
    CS_TRY(cs_hdf_select_rows(call, space, first, rows, &memory_space));
    return store(call, dataset, type, memory_space, space, values);
}

cs_status cs_hdf_write(cs_hdf *file, const char *name, cs_hdf_type type, int rank,
                       const int64_t *shape, const void *values) {
    CS_HDF_CALL(call, file, name, true);
    hsize_t sizes[CS_HDF_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        sizes[i] = shape[i];
    hid_t memory_type = 0, space = 0, object = 0;
    CS_TRY(cs_hdf_memory_type(&call, type, &memory_type));
    CS_TRY(cs_hdf_keep(&call, H5Screate_simple(rank, sizes, NULL), &space));
    const bool has_values = values && H5Sget_simple_extent_npoints(space) > 0;
    if (!call.attribute) {
        CS_TRY(create_dataset(&call, memory_type, space, 0, &object));
        return has_values ? store(&call, object, memory_type, H5S_ALL, H5S_ALL, values) : CS_OK;
    }
    CS_TRY(ensure_group(&call));
    CS_TRY(cs_hdf_keep(&call,
                       H5Acreate_by_name(file->id, call.object, call.attribute, memory_type, space,
                                         H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                       &object));
    return has_values ? cs_hdf_check(&call, H5Awrite(object, memory_type, values)) : CS_OK;
}

cs_status cs_hdf_write_rows(cs_hdf *file, const char *name, cs_hdf_type type, int64_t first,
                            int64_t rows, const void *values) {
    CS_HDF_CALL(call, file, name, true);
    hid_t memory_type = 0, dataset = 0;
    CS_TRY(cs_hdf_memory_type(&call, type, &memory_type));
    CS_TRY(cs_hdf_keep(&call, H5Dopen2(file->id, name, H5P_DEFAULT), &dataset));
    return store_rows(&call, dataset, memory_type, first, rows, values);
}

cs_status cs_hdf_reserve_column(cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                                int64_t *address) {
    CS_HDF_CALL(call, file, name, true);
    hid_t memory_type = 0, space = 0, links = 0, creation = 0, dataset = 0;
    CS_TRY(cs_hdf_memory_type(&call, type, &memory_type));
    CS_TRY(cs_hdf_keep(&call, H5Screate_simple(1, &(hsize_t){count}, NULL), &space));
    CS_TRY(dataset_properties(&call, &links, &creation));
    CS_TRY(cs_hdf_check(&call, H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY)));
    CS_TRY(cs_hdf_check(&call, H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER)));
    CS_TRY(cs_hdf_keep(&call,
                       H5Dcreate2(file->id, name, memory_type, space, links, creation, H5P_DEFAULT),
                       &dataset));
    *address = count > 0 ? (int64_t)H5Dget_offset(dataset) : 0;
    return cs_hdf_check(&call, *address);
}

static cs_status write_packed(cs_hdf *file, const char *name, hsize_t count, size_t width,
                              const char *letters) {
    CS_HDF_CALL(call, file, name, true);
    hid_t type = 0, space = 0, dataset = 0;
    CS_TRY(cs_hdf_keep(&call, H5Tcopy(H5T_C_S1), &type));
    CS_TRY(cs_hdf_check(&call, H5Tset_size(type, width)));
    CS_TRY(cs_hdf_check(&call, H5Tset_strpad(type, H5T_STR_NULLPAD)));
    CS_TRY(cs_hdf_keep(&call, H5Screate_simple(1, &count, NULL), &space));
    CS_TRY(create_dataset(&call, type, space, 0, &dataset));
    return store(&call, dataset, type, H5S_ALL, H5S_ALL, letters);
}

cs_status cs_hdf_write_names(cs_hdf *file, const char *name, int64_t count,
                             const char *const *names) {
    size_t width = 1;
    for (int64_t row = 0; row < count; row++)
        width = CS_MAX(width, strlen(names[row]));
    cs_pool pool = {0};
    char *letters;
    CS_TRY(CS_HOST_ARRAY(&pool, letters, count * width));
    for (int64_t row = 0; row < count; row++)
        strncpy(letters + row * width, names[row], width);
    const cs_status status = write_packed(file, name, count, width, letters);
    cs_pool_release(&pool);
    return status;
}

static cs_status open_column(cs_hdf_call *call, hid_t type, int64_t expected, hid_t *dataset,
                             hsize_t *rows) {
    hid_t space = 0;
    if (cs_hdf_object_exists(call)) {
        CS_TRY(cs_hdf_keep(call, H5Dopen2(call->file->id, call->object, H5P_DEFAULT), dataset));
        CS_TRY(cs_hdf_keep(call, H5Dget_space(*dataset), &space));
        *rows = H5Sget_simple_extent_npoints(space);
        return CS_OK;
    }
    const hsize_t unlimited = H5S_UNLIMITED;
    *rows = 0;
    CS_TRY(cs_hdf_keep(call, H5Screate_simple(1, rows, &unlimited), &space));
    return create_dataset(call, type, space,
                          CS_MIN(CS_MAX(expected, FEWEST_CHUNK_ROWS), MOST_CHUNK_ROWS), dataset);
}

cs_status cs_hdf_append(cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                        const void *values) {
    CS_HDF_CALL(call, file, name, true);
    hid_t memory_type = 0, dataset = 0;
    hsize_t before = 0;
    CS_TRY(cs_hdf_memory_type(&call, type, &memory_type));
    CS_TRY(open_column(&call, memory_type, count, &dataset, &before));
    const hsize_t after = before + count;
    CS_TRY(cs_hdf_check(&call, H5Dset_extent(dataset, &after)));
    return store_rows(&call, dataset, memory_type, (int64_t)before, count, values);
}

cs_status cs_hdf_append_member(cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                               const void *first, size_t stride) {
    CS_HDF_CALL(call, file, name, true);
    const size_t bytes = cs_hdf_item_bytes(type);
    char *packed = NULL;
    CS_TRY(CS_HOST_ARRAY(&call.scratch, packed, CS_MIN(count, GATHERED_ROWS) * bytes));
    int64_t done = 0;
    do {
        const int64_t rows = CS_MIN(count - done, GATHERED_ROWS);
        for (int64_t i = 0; i < rows; i++)
            memcpy(packed + i * bytes, (const char *)first + (done + i) * stride, bytes);
        CS_TRY(cs_hdf_append(file, name, type, rows, packed));
        done += rows;
    } while (done < count);
    return CS_OK;
}
