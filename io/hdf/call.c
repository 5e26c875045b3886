#include "io/hdf/call.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Many builds of HDF5 are not thread-safe. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

const char *cs_hdf_format_name(char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, CS_HDF_NAME_BYTES, format, arguments);
    va_end(arguments);
    return name;
}

cs_hdf_call cs_hdf_begin(const cs_hdf *file, const char *name, bool writing) {
    static bool started;
    pthread_mutex_lock(&lock);
    if (!started) /* HDF5's exit handler crashes on a file that a full disk kept from closing. */
        H5dont_atexit();
    started = true;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* a setting of the thread */

    cs_hdf_call call = {.file = file, .name = name, .writing = writing};
    const char *at = strrchr(name, '@');
    const int length = at ? (int)(at - name) : (int)strlen(name);
    snprintf(call.object, sizeof call.object, "%.*s", CS_MAX(length, 1), length ? name : "/");
    call.attribute = at ? at + 1 : NULL;
    return call;
}

void cs_hdf_end(cs_hdf_call *call) {
    while (call->handle_count > 0)
        H5Idec_ref(call->handles[--call->handle_count]);
    cs_pool_release(&call->scratch);
    pthread_mutex_unlock(&lock);
}

enum { REASON_BYTES = 256 };

static herr_t take_innermost(unsigned depth, const H5E_error2_t *error, void *reason) {
    static const char marker[] = "errno = ";
    const char *number = strstr(error->desc, marker);
    if (number)
        snprintf(reason, REASON_BYTES, "%s", strerror(strtol(number + strlen(marker), NULL, 10)));
    else if (depth == 0)
        snprintf(reason, REASON_BYTES, "%s", error->desc);
    return 0;
}

cs_status cs_hdf_check(const cs_hdf_call *call, int64_t result) {
    if (result >= 0)
        return CS_OK;
    char reason[REASON_BYTES] = "HDF5 gave no reason";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, reason);
    if (call->writing)
        return cs_fail(CS_FAILED, "cannot write %s: %s", call->file->path, reason);
    return cs_fail(CS_BAD_INPUT,
                   "%s: cannot read %s (%s). The file is cut short or damaged, or it needs a newer "
                   "HDF5 than " H5_PACKAGE_VERSION ": copy it again, or save it with h5py's "
                   "default libver",
                   call->file->path, call->name[0] ? call->name : "it", reason);
}

cs_status cs_hdf_keep(cs_hdf_call *call, hid_t opened, hid_t *handle) {
    *handle = opened;
    CS_TRY(cs_hdf_check(call, opened));
    if (call->handle_count == CS_HDF_MAX_HANDLES) {
        H5Idec_ref(opened);
        return cs_fail(CS_FAILED, "%s: too many HDF5 handles for one call", call->name);
    }
    call->handles[call->handle_count++] = opened;
    return CS_OK;
}

bool cs_hdf_object_exists(const cs_hdf_call *call) {
    /* A missing group on the way is an error to HDF5, so only a positive answer counts. */
    return !strcmp(call->object, "/") || H5Lexists(call->file->id, call->object, H5P_DEFAULT) > 0;
}

cs_status cs_hdf_complex_type(cs_hdf_call *call, hid_t part, const char *real,
                              const char *imaginary, hid_t *type) {
    const size_t bytes = H5Tget_size(part);
    CS_TRY(cs_hdf_keep(call, H5Tcreate(H5T_COMPOUND, 2 * bytes), type));
    CS_TRY(cs_hdf_check(call, H5Tinsert(*type, real, 0, part)));
    return cs_hdf_check(call, H5Tinsert(*type, imaginary, bytes, part));
}

cs_status cs_hdf_memory_type(cs_hdf_call *call, cs_hdf_type type, hid_t *memory_type) {
    if (type == CS_HDF_COMPLEX)
        return cs_hdf_complex_type(call, H5T_NATIVE_FLOAT, "r", "i", memory_type);
    if (type == CS_HDF_TEXT) {
        CS_TRY(cs_hdf_keep(call, H5Tcopy(H5T_C_S1), memory_type));
        CS_TRY(cs_hdf_check(call, H5Tset_size(*memory_type, H5T_VARIABLE)));
        return cs_hdf_check(call, H5Tset_cset(*memory_type, H5T_CSET_UTF8));
    }
    const hid_t numbers[] = {H5T_NATIVE_UINT8, H5T_NATIVE_INT32,  H5T_NATIVE_UINT32,
                             H5T_NATIVE_INT64, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,
                             H5T_NATIVE_DOUBLE};
    *memory_type = numbers[type];
    return CS_OK;
}

size_t cs_hdf_item_bytes(cs_hdf_type type) {
    static const size_t bytes[] = {1, 4, 4, 8, 8, 4, 8, sizeof(cs_complex), sizeof(char *)};
    return bytes[type];
}

cs_status cs_hdf_select_rows(cs_hdf_call *call, hid_t space, int64_t first, int64_t rows,
                             hid_t *memory_space) {
    hsize_t start[H5S_MAX_RANK] = {first}, shape[H5S_MAX_RANK] = {0};
    const int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    CS_TRY(cs_hdf_check(call, rank));
    if (rank == 0 || first < 0 || rows < 0 || (hsize_t)first + rows > shape[0])
        return cs_fail(call->writing ? CS_FAILED : CS_BAD_INPUT,
                       "%s: %s has %lld rows, but %lld are needed", call->file->path, call->name,
                       (long long)shape[0], (long long)first + rows);
    shape[0] = rows;
    CS_TRY(
        cs_hdf_check(call, H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, shape, NULL)));
    return cs_hdf_keep(call, H5Screate_simple(rank, shape, NULL), memory_space);
}
