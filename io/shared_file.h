/* One plain HDF5 file whose large columns all ranks and threads write at once. Rank 0 makes the
 * columns, each in one piece, and the others write their rows straight to those bytes. Every rank
 * calls create, begin, end and sync, as in lib/pipeline/team.h. */
#ifndef CS_IO_SHARED_FILE_H
#define CS_IO_SHARED_FILE_H

#include "io/hdf.h"
#include "lib/pipeline/work_queue.h"

enum { CS_MOST_SHARED_COLUMNS = 16 };

/* From one member, of 4 or 8 bytes, of an array of structs. */
typedef struct {
    const char *name;
    cs_hdf_type type;
    size_t offset, bytes;
} cs_shared_column;

#define CS_SHARED_COLUMN(name, type, row, member)                                                  \
    { name, type, offsetof(row, member), sizeof(((row *)0)->member) }

typedef struct {
    const char *group;
    const cs_shared_column *columns;
    int column_count;
    size_t stride;
    int64_t row_count;
    int64_t addresses[CS_MOST_SHARED_COLUMNS]; /* set by cs_shared_file_begin */
} cs_shared_table;

/* Starts as {0}. */
typedef struct {
    const cs_work_queue *queue;
    int writers; /* all the ranks; or 1, where some cannot reach the file */
    cs_hdf hdf;  /* on rank 0, which commits and closes it; not open between begin and end */

    const char *name;
    char temporary[PATH_MAX];
    int descriptor;
} cs_shared_file;

cs_status cs_shared_file_create(const char *path, const cs_work_queue *queue, cs_shared_file *file);

cs_status cs_shared_file_begin(cs_shared_file *file, cs_shared_table *tables, int table_count);

/* From any thread of a writer. `scratch` has room for 8 bytes a row. */
cs_status cs_shared_file_write(const cs_shared_file *file, const cs_shared_table *table,
                               int64_t first, int64_t count, const void *rows, char *scratch);

/* Call it if cs_shared_file_begin succeeded. */
cs_status cs_shared_file_end(cs_shared_file *file, cs_status status);

/* Puts the other ranks' rows on the disk, before rank 0 commits the file. */
cs_status cs_shared_file_sync(cs_shared_file *file, cs_status status);

#endif
