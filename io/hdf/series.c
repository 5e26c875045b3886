#include "io/hdf/series.h"

#include <string.h>
#include <zlib.h>

#include "io/hdf/call.h"

/* The stored blocks that hold some rows. */
typedef struct {
    int64_t rows_each, first, count; /* `count` stays 0 if the dataset is stored any other way */
    size_t *offsets;                 /* of each block in `bytes`, and of their end */
    unsigned char *bytes;
} packed_blocks;

/* Rows in a block, if the dataset holds our doubles under gzip alone; otherwise 0. */
static cs_status gzip_block_rows(cs_hdf_call *call, hid_t dataset, hsize_t *rows) {
    hid_t creation = 0, type = 0;
    CS_TRY(cs_hdf_keep(call, H5Dget_create_plist(dataset), &creation));
    CS_TRY(cs_hdf_keep(call, H5Dget_type(dataset), &type));
    const bool suits =
        H5Tequal(type, H5T_NATIVE_DOUBLE) > 0 && H5Pget_nfilters(creation) == 1 &&
        H5Pget_filter2(creation, 0, NULL, NULL, NULL, 0, NULL, NULL) == H5Z_FILTER_DEFLATE &&
        H5Pget_chunk(creation, 1, rows) == 1;
    if (!suits)
        *rows = 0;
    return CS_OK;
}

static cs_status fetch_blocks(cs_pool *pool, const cs_hdf *file, const char *name, int64_t first,
                              int64_t count, packed_blocks *blocks) {
    CS_HDF_CALL(call, file, name, false);
    hid_t dataset = 0;
    hsize_t rows = 0;
    CS_TRY(cs_hdf_keep(&call, H5Dopen2(file->id, name, H5P_DEFAULT), &dataset));
    CS_TRY(gzip_block_rows(&call, dataset, &rows));
    if (rows == 0 || rows > (hsize_t)count)
        return CS_OK;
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
        CS_TRY(cs_hdf_check(&call, H5Dread_chunk(dataset, H5P_DEFAULT, &start, &skipped_filters,
                                                 blocks->bytes + blocks->offsets[i])));
        if (skipped_filters)
            return CS_OK;
    }
    blocks->count = needed;
    return CS_OK;
}

static cs_status read_series(cs_pool *pool, const cs_hdf *file, const char *name, int64_t first,
                             int64_t count, int threads, double *values) {
    packed_blocks blocks = {0};
    CS_TRY(fetch_blocks(pool, file, name, first, count, &blocks));
    if (blocks.count == 0)
        return cs_hdf_read_rows(file, name, CS_HDF_DOUBLE, first, count, values);
    const int64_t rows = blocks.rows_each;
    double *ends = NULL; /* for the first and the last block, which may be wanted only in part */
    CS_TRY(CS_HOST_ARRAY(pool, ends, 2 * rows));
    int damaged = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : damaged)
    for (int64_t i = 0; i < blocks.count; i++) {
        const int64_t start = (blocks.first + i) * rows - first;
        const int64_t begin = CS_MAX(start, 0), end = CS_MIN(start + rows, count);
        double *block = end - begin == rows ? values + start : ends + (i > 0) * rows;
        uLongf size = rows * sizeof *block;
        damaged += uncompress((Bytef *)block, &size, blocks.bytes + blocks.offsets[i],
                              blocks.offsets[i + 1] - blocks.offsets[i]) != Z_OK ||
                   size != rows * sizeof *block;
        if (end - begin < rows)
            memcpy(values + begin, block + (begin - start), (end - begin) * sizeof *block);
    }
    if (damaged)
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
