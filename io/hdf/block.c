#include "io/hdf_block.h"

#include "io/hdf/call.h"

cs_status cs_hdf_write_block(cs_hdf *file, const char *name, cs_hdf_type type, int rank,
                             const int64_t *start, const int64_t *shape, const void *values) {
    CS_HDF_CALL(call, file, name, true);
    hsize_t corner[CS_HDF_MAX_RANK], sides[CS_HDF_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        corner[axis] = start[axis];
        sides[axis] = shape[axis];
    }
    hid_t memory_type = 0, dataset = 0, stored = 0, held = 0;
    CS_TRY(cs_hdf_memory_type(&call, type, &memory_type));
    CS_TRY(cs_hdf_keep(&call, H5Dopen2(file->id, name, H5P_DEFAULT), &dataset));
    CS_TRY(cs_hdf_keep(&call, H5Dget_space(dataset), &stored));
    CS_TRY(cs_hdf_keep(&call, H5Screate_simple(rank, sides, NULL), &held));
    CS_TRY(cs_hdf_check(&call,
                        H5Sselect_hyperslab(stored, H5S_SELECT_SET, corner, NULL, sides, NULL)));
    CS_TRY(cs_hdf_check(&call, H5Dwrite(dataset, memory_type, held, stored, H5P_DEFAULT, values)));
    return cs_hdf_check(&call, H5Dflush(dataset));
}
