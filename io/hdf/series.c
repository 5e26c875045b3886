#include "io/hdf/series.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "io/hdf/call.h"

/* Where some rows of a dataset are. All stays 0 if only HDF5 can make sense of them. */
typedef struct {
    int descriptor; /* of the file, and the rows' place in it, if they are stored as they are */
    int64_t position;
    int64_t rows_each, first, count; /* or else, of the gzip blocks that hold them */
    size_t *offsets;                 /* of each block in `bytes`, and of their end */
    unsigned char *bytes;
} stored_rows;

static herr_t read_block(hid_t dataset, hsize_t start, uint32_t *skipped_filters, void *bytes,
                         size_t size) {
#if H5_VERSION_GE(2, 0, 0)
    return H5Dread_chunk2(dataset, H5P_DEFAULT, &start, skipped_filters, bytes, &size);
#else
    (void)size;
    return H5Dread_chunk(dataset, H5P_DEFAULT, &start, skipped_filters, bytes);
#endif
}

static cs_status fetch_blocks(cs_pool *pool, cs_hdf_call *call, hid_t dataset, hsize_t rows,
                              int64_t first, int64_t count, stored_rows *blocks) {
    blocks->rows_each = (int64_t)rows;
    blocks->first = first / blocks->rows_each;
    const int64_t needed = cs_divide_up(first + count, blocks->rows_each) - blocks->first;
    CS_TRY(CS_HOST_ARRAY(pool, blocks->offsets, needed + 1));
    for (int64_t i = 0; i < needed; i++) {
        hsize_t start = (blocks->first + i) * rows, size = 0;
        if (H5Dget_chunk_storage_size(dataset, &start, &size) < 0 || size == 0 ||
            size > compressBound(rows * sizeof(double)))
            return CS_OK;
        blocks->offsets[i + 1] = blocks->offsets[i] + size;
    }
    CS_TRY(CS_HOST_ARRAY(pool, blocks->bytes, blocks->offsets[needed]));
    for (int64_t i = 0; i < needed; i++) {
        const hsize_t start = (blocks->first + i) * rows;
        uint32_t skipped_filters = 0;
        CS_TRY(cs_hdf_check(call, read_block(dataset, start, &skipped_filters,
                                             blocks->bytes + blocks->offsets[i],
                                             blocks->offsets[i + 1] - blocks->offsets[i])));
        if (skipped_filters)
            return CS_OK;
    }
    blocks->count = needed;
    return CS_OK;
}

static cs_status locate(cs_pool *pool, const cs_hdf *file, const char *name, int64_t first,
                        int64_t count, stored_rows *stored) {
    CS_HDF_CALL(call, file, name, false);
    hid_t dataset = 0, creation = 0, type = 0, space = 0, selection = 0, holder = 0;
    CS_TRY(cs_hdf_keep(&call, H5Dopen2(file->id, name, H5P_DEFAULT), &dataset));
    CS_TRY(cs_hdf_keep(&call, H5Dget_create_plist(dataset), &creation));
    CS_TRY(cs_hdf_keep(&call, H5Dget_type(dataset), &type));
    CS_TRY(cs_hdf_keep(&call, H5Dget_space(dataset), &space));
    CS_TRY(cs_hdf_select_rows(&call, space, first, count, &selection));
    if (H5Tequal(type, H5T_NATIVE_DOUBLE) <= 0)
        return CS_OK;
    hsize_t rows = 0;
    if (H5Pget_nfilters(creation) == 1 &&
        H5Pget_filter2(creation, 0, NULL, NULL, NULL, 0, NULL, NULL) == H5Z_FILTER_DEFLATE &&
        H5Pget_chunk(creation, 1, &rows) == 1 && rows <= (hsize_t)count)
        return fetch_blocks(pool, &call, dataset, rows, first, count, stored);
    /* A link can put the dataset in another file, which closes when this call ends. */
    CS_TRY(cs_hdf_keep(&call, H5Iget_file_id(dataset), &holder));
    const haddr_t address = H5Dget_offset(dataset);
    int *descriptor = NULL;
    if (holder == file->id && address != HADDR_UNDEF &&
        H5Fget_vfd_handle(file->id, H5P_DEFAULT, (void **)&descriptor) >= 0) {
        stored->descriptor = *descriptor;
        stored->position = (int64_t)(address + first * sizeof(double));
    }
    return CS_OK;
}

/* These two return how many parts they could not read. */
static int copy_rows(const stored_rows *stored, int64_t count, int threads, double *values) {
    enum { PART = 1 << 16 };
    int damaged = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : damaged)
    for (int64_t first = 0; first < count; first += PART) {
        const ssize_t bytes = CS_MIN(PART, count - first) * sizeof *values;
        damaged += pread(stored->descriptor, values + first, bytes,
                         stored->position + first * sizeof *values) != bytes;
    }
    return damaged;
}

/* `ends` has room for the first and the last block, which may be wanted only in part. */
static int inflate_rows(const stored_rows *blocks, int64_t first, int64_t count, int threads,
                        double *ends, double *values) {
    const int64_t rows = blocks->rows_each;
    int damaged = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : damaged)
    for (int64_t i = 0; i < blocks->count; i++) {
        const int64_t start = (blocks->first + i) * rows - first;
        const int64_t begin = CS_MAX(start, 0), end = CS_MIN(start + rows, count);
        double *block = end - begin == rows ? values + start : ends + (i > 0) * rows;
        uLongf size = rows * sizeof *block;
        damaged += uncompress((Bytef *)block, &size, blocks->bytes + blocks->offsets[i],
                              blocks->offsets[i + 1] - blocks->offsets[i]) != Z_OK ||
                   size != rows * sizeof *block;
        if (end - begin < rows)
            memcpy(values + begin, block + (begin - start), (end - begin) * sizeof *block);
    }
    return damaged;
}

static cs_status read_series(cs_pool *pool, const cs_hdf *file, const char *name, int64_t first,
                             int64_t count, int threads, double *values) {
    stored_rows stored = {0};
    CS_TRY(locate(pool, file, name, first, count, &stored));
    if (stored.position == 0 && stored.count == 0)
        return cs_hdf_read_rows(file, name, CS_HDF_DOUBLE, first, count, values);
    double *ends = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, ends, 2 * stored.rows_each));
    if (stored.count > 0 ? inflate_rows(&stored, first, count, threads, ends, values)
                         : copy_rows(&stored, count, threads, values))
        return cs_fail(CS_BAD_INPUT,
                       "%s: %s is damaged between samples %lld and %lld; fetch it again",
                       file->path, name, (long long)first, (long long)(first + count));
    return CS_OK;
}

cs_status cs_hdf_read_series(const cs_hdf *file, const char *name, int64_t first, int64_t count,
                             int threads, double *values) {
    cs_pool pool = {0};
    const cs_status status = read_series(&pool, file, name, first, count, threads, values);
    cs_pool_release(&pool);
    return status;
}
