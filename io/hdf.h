/* Checked HDF5 reading and writing, from any thread. A cs_hdf is the only handle to release.
 *
 *     cs_hdf file = {0};
 *     status = work(&file);   // CS_TRY(cs_hdf_open(path, &file)); CS_TRY(cs_hdf_read(...));
 *     cs_hdf_close(&file);
 *
 * A name is a dataset, "strain/Strain", or an attribute, "strain/Strain@Xstart" or "@parameters".
 * Messages name the file and the object. Reading converts any stored number (or bool) to the type
 * asked for, and refuses what that type cannot hold: fractions and out-of-range values as integers,
 * and, as floats, data whose largest value would overflow or vanish. */
#ifndef CS_IO_HDF_H
#define CS_IO_HDF_H

#include "base/pool.h"
#include "io/output_file.h"

typedef struct {
    int64_t id; /* 0 when closed */
    char path[PATH_MAX];
    cs_output_file output;
} cs_hdf;

/* Types in memory. */
typedef enum {
    CS_HDF_UINT8,
    CS_HDF_INT32,
    CS_HDF_UINT32,
    CS_HDF_INT64,
    CS_HDF_UINT64,
    CS_HDF_FLOAT,
    CS_HDF_DOUBLE,
    CS_HDF_COMPLEX, /* cs_complex; stored as h5py's complex64 */
    CS_HDF_TEXT     /* const char *; read with cs_hdf_load_text */
} cs_hdf_type;

typedef enum {
    CS_HDF_HOLDS_GROUP,
    CS_HDF_HOLDS_INTEGERS, /* or bools */
    CS_HDF_HOLDS_REALS,
    CS_HDF_HOLDS_COMPLEX,
    CS_HDF_HOLDS_TEXT,
    CS_HDF_HOLDS_OTHER
} cs_hdf_content;

enum { CS_HDF_MAX_RANK = 4, CS_HDF_NAME_BYTES = 512 };

typedef struct {
    cs_hdf_content content;
    int item_bytes; /* as stored: 4 tells that a time was saved as float32 */
    bool is_unsigned;
    int rank; /* 0: a scalar */
    int64_t shape[CS_HDF_MAX_RANK];
    int64_t count; /* all items */
} cs_hdf_info;

/* A name made as by printf, which lasts until the enclosing block ends. */
#define CS_HDF_NAME(...) cs_hdf_format_name((char[CS_HDF_NAME_BYTES]){0}, __VA_ARGS__)
const char *cs_hdf_format_name(char *name, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* ---- Files ---- */

/* Whether `path` is a readable file with HDF5's signature. */
bool cs_hdf_recognises(const char *path);

/* For reading. A missing, damaged or foreign file is CS_BAD_INPUT. */
cs_status cs_hdf_open(const char *path, cs_hdf *file);

/* For writing, under a temporary name until cs_hdf_commit. What is written can be read back. */
cs_status cs_hdf_create(const char *path, cs_hdf *file);

/* The same, but only in memory, until it is closed. */
cs_status cs_hdf_create_in_memory(cs_hdf *file);

/* Between the two, a created file is whole and closed, and others may write to its columns. */
cs_status cs_hdf_suspend(cs_hdf *file);
cs_status cs_hdf_resume(cs_hdf *file);

/* Closes a created file, syncs it and gives it its name. */
cs_status cs_hdf_commit(cs_hdf *file);

/* Safe at any time. A created file that was not committed is removed. */
void cs_hdf_close(cs_hdf *file);

/* ---- Reading ---- */

bool cs_hdf_has(const cs_hdf *file, const char *name);

cs_status cs_hdf_describe(const cs_hdf *file, const char *name, cs_hdf_info *info);

/* A group's members ("/" for the top), or with "group@" its attributes, in order of name. */
cs_status cs_hdf_list(const cs_hdf *file, const char *group, cs_pool *pool, char ***names,
                      int64_t *count);

/* The object must have exactly `count` items, in any shape: 1 reads a scalar. */
cs_status cs_hdf_read(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                      void *values);

/* Rows first .. first + rows - 1 of a dataset's first dimension. */
cs_status cs_hdf_read_rows(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t first,
                           int64_t rows, void *values);

/* Reads every item into a new host array; `array` is the address of a pointer. More than `limit`
 * items are refused before anything is allocated. */
cs_status cs_hdf_load(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t limit,
                      cs_pool *pool, void *array, int64_t *count);

/* The same for fixed-length or variable-length strings, ASCII or UTF-8. */
cs_status cs_hdf_load_text(const cs_hdf *file, const char *name, int64_t limit, cs_pool *pool,
                           char ***texts, int64_t *count);

/* The reverse of cs_hdf_append_member, for numbers; there must be exactly `count`. */
cs_status cs_hdf_read_member(const cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                             void *first, size_t stride);

/* One string. */
cs_status cs_hdf_read_text(const cs_hdf *file, const char *name, cs_pool *pool, const char **text);

/* ---- Writing: groups on the way to a name are created ---- */

cs_status cs_hdf_make_group(cs_hdf *file, const char *name);

/* A dataset or an attribute. With NULL values, a dataset is left for cs_hdf_write_rows. */
cs_status cs_hdf_write(cs_hdf *file, const char *name, cs_hdf_type type, int rank,
                       const int64_t *shape, const void *values);

cs_status cs_hdf_write_rows(cs_hdf *file, const char *name, cs_hdf_type type, int64_t first,
                            int64_t rows, const void *values);

/* A column of numbers in one piece, whose bytes, from `address` on, the caller writes itself. */
cs_status cs_hdf_reserve_column(cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                                int64_t *address);

/* A column of names, stored at the width of the longest: far smaller and faster than CS_HDF_TEXT.
 */
cs_status cs_hdf_write_names(cs_hdf *file, const char *name, int64_t count,
                             const char *const *names);

/* Adds to a column, which the first call creates, even for a count of 0. */
cs_status cs_hdf_append(cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                        const void *values);

/* A column from one member of an array of structs: `first` is &array[0].member. */
cs_status cs_hdf_append_member(cs_hdf *file, const char *name, cs_hdf_type type, int64_t count,
                               const void *first, size_t stride);

static inline cs_status cs_hdf_write_column(cs_hdf *file, const char *name, cs_hdf_type type,
                                            int64_t count, const void *values) {
    return cs_hdf_write(file, name, type, 1, &count, values);
}

static inline cs_status cs_hdf_write_integer(cs_hdf *file, const char *name, int64_t value) {
    return cs_hdf_write(file, name, CS_HDF_INT64, 0, NULL, &value);
}

static inline cs_status cs_hdf_write_real(cs_hdf *file, const char *name, double value) {
    return cs_hdf_write(file, name, CS_HDF_DOUBLE, 0, NULL, &value);
}

static inline cs_status cs_hdf_write_text(cs_hdf *file, const char *name, const char *text) {
    return cs_hdf_write(file, name, CS_HDF_TEXT, 0, NULL, &text);
}

#endif
