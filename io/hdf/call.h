/* Private to io/hdf: one call into HDF5, which holds the lock and owns the handles it opens. */
#ifndef CS_IO_HDF_CALL_H
#define CS_IO_HDF_CALL_H

#include <hdf5.h>

#include "io/hdf.h"

enum { CS_HDF_MAX_HANDLES = 16 };

typedef struct {
    const cs_hdf *file;
    const char *name;
    bool writing;
    char object[CS_HDF_NAME_BYTES]; /* the name, up to any '@' */
    const char *attribute;          /* what follows the '@', or NULL */
    hid_t handles[CS_HDF_MAX_HANDLES];
    int handle_count;
    cs_pool scratch;
} cs_hdf_call;

cs_hdf_call cs_hdf_begin(const cs_hdf *file, const char *name, bool writing);
void cs_hdf_end(cs_hdf_call *call);

/* Declares a call that ends when its block is left, by whichever way. */
#define CS_HDF_CALL(call, file, name, writing)                                                     \
    __attribute__((cleanup(cs_hdf_end), unused)) cs_hdf_call call =                                \
        cs_hdf_begin(file, name, writing)

/* Turns a negative result into a failure that gives HDF5's own reason. */
cs_status cs_hdf_check(const cs_hdf_call *call, int64_t result);

/* Checks a new handle, stores it in *handle and closes it at the end of the call. */
cs_status cs_hdf_keep(cs_hdf_call *call, hid_t opened, hid_t *handle);

/* Whether the call's object exists, leaving its attribute aside. */
bool cs_hdf_object_exists(const cs_hdf_call *call);

/* A pair of `part` numbers with these member names. */
cs_status cs_hdf_complex_type(cs_hdf_call *call, hid_t part, const char *real,
                              const char *imaginary, hid_t *type);

cs_status cs_hdf_memory_type(cs_hdf_call *call, cs_hdf_type type, hid_t *memory_type);
size_t cs_hdf_item_bytes(cs_hdf_type type);

/* Selects rows in a dataset's space, and makes the matching space in memory. */
cs_status cs_hdf_select_rows(cs_hdf_call *call, hid_t space, int64_t first, int64_t rows,
                             hid_t *memory_space);

#endif
