/* NFS keeps hosts consistent only from a close to the next open, and writes a cached page whole. So
 * HDF5 has the file closed while rows are written, and no writer reads it or has any of it cached.
 */
#include "io/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io/plain_file.h"
#include "lib/pipeline/team.h"

static cs_status outcome_of(const cs_shared_file *file, int error) {
    return error ? cs_fail(CS_FAILED, "cannot write %s: %s", file->name, strerror(error)) : CS_OK;
}

cs_status cs_shared_file_create(const char *path, const cs_work_queue *queue,
                                cs_shared_file *file) {
    file->queue = queue;
    file->name = path;
    const cs_status status = queue->rank == 0 ? cs_hdf_create(path, &file->hdf) : CS_OK;
    memcpy(file->temporary, file->hdf.output.temporary, sizeof file->temporary);
    CS_TRY(cs_team_broadcast(queue, status, file->temporary, sizeof file->temporary));
    int64_t cut_off = access(file->temporary, W_OK) != 0;
    CS_TRY(cs_team_total(queue, CS_OK, &cut_off, 1));
    file->writers = cut_off ? 1 : queue->count;
    return CS_OK;
}

static cs_status make_columns(cs_hdf *hdf, cs_shared_table *tables, int table_count) {
    for (cs_shared_table *table = tables; table < tables + table_count; table++)
        for (int i = 0; i < table->column_count; i++)
            CS_TRY(cs_hdf_reserve_column(
                hdf, CS_HDF_NAME("%s/%s", table->group, table->columns[i].name),
                table->columns[i].type, table->row_count, &table->addresses[i]));
    return cs_hdf_suspend(hdf);
}

/* Writers of one file take turns on ext4, and the turns are shorter once its blocks are there.
 * Where that cannot be done, writing works all the same. */
static void allocate_blocks(int descriptor) {
    fallocate(descriptor, 0, 0, lseek(descriptor, 0, SEEK_END));
}

static cs_status open_for_rows(cs_shared_file *file) {
    file->descriptor = -1;
    if (file->queue->rank >= file->writers)
        return CS_OK;
    file->descriptor = open(file->temporary, O_WRONLY | O_CLOEXEC);
    CS_TRY(outcome_of(file, file->descriptor < 0 ? errno : 0));
    if (file->queue->rank > 0)
        return CS_OK;
    allocate_blocks(file->descriptor);
    if (file->writers > 1)
        posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return CS_OK;
}

cs_status cs_shared_file_begin(cs_shared_file *file, cs_shared_table *tables, int table_count) {
    const cs_work_queue *queue = file->queue;
    const cs_status made = queue->rank == 0 ? make_columns(&file->hdf, tables, table_count) : CS_OK;
    for (cs_shared_table *table = tables; table < tables + table_count; table++)
        CS_TRY(cs_team_broadcast(queue, made, table->addresses, sizeof table->addresses));
    const cs_status status = cs_team_agree(queue, open_for_rows(file));
    if (status != CS_OK && file->descriptor >= 0)
        close(file->descriptor);
    return status;
}

/* Inlined with a constant size, for which the copy is one instruction. */
static inline void pack(const char *first, size_t stride, int64_t count, size_t bytes, char *to) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * bytes, first + i * stride, bytes);
}

cs_status cs_shared_file_write(const cs_shared_file *file, const cs_shared_table *table,
                               int64_t first, int64_t count, const void *rows, char *scratch) {
    for (int i = 0; i < table->column_count; i++) {
        const cs_shared_column *column = &table->columns[i];
        const char *members = (const char *)rows + column->offset;
        if (column->bytes == sizeof(float))
            pack(members, table->stride, count, sizeof(float), scratch);
        else
            pack(members, table->stride, count, sizeof(double), scratch);
        CS_TRY(outcome_of(file, cs_write_at(file->descriptor,
                                            table->addresses[i] + first * (int64_t)column->bytes,
                                            count * column->bytes, scratch)));
    }
    return CS_OK;
}

static cs_status close_for_rows(const cs_shared_file *file, cs_status status) {
    if (file->descriptor < 0)
        return status;
    return close(file->descriptor) != 0 && status == CS_OK ? outcome_of(file, errno) : status;
}

cs_status cs_shared_file_end(cs_shared_file *file, cs_status status) {
    CS_TRY(cs_team_agree(file->queue, close_for_rows(file, status)));
    return cs_team_agree(file->queue, file->queue->rank == 0 ? cs_hdf_resume(&file->hdf) : CS_OK);
}

static cs_status sync_rows(cs_shared_file *file) {
    CS_TRY(open_for_rows(file));
    const bool synced = file->descriptor < 0 || fdatasync(file->descriptor) == 0;
    return close_for_rows(file, outcome_of(file, synced ? 0 : errno));
}

cs_status cs_shared_file_sync(cs_shared_file *file, cs_status status) {
    return cs_team_agree(file->queue,
                         status == CS_OK && file->queue->rank > 0 ? sync_rows(file) : status);
}
