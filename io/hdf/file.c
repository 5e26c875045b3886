/* Opening and closing files, and what is in them by name. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/hdf/call.h"
#include "io/input_files.h"

/* Many cluster file systems have no locks, and files that appear by renaming need none. */
static cs_status access_without_locks(cs_hdf_call *call, hid_t *access) {
    CS_TRY(cs_hdf_keep(call, H5Pcreate(H5P_FILE_ACCESS), access));
    return cs_hdf_check(call, H5Pset_file_locking(*access, false, true));
}

bool cs_hdf_recognises(const char *path) {
    struct stat status;
    CS_HDF_CALL(call, NULL, "", false);
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && H5Fis_hdf5(path) > 0;
}

static cs_status check_readable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return cs_fail(CS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return cs_fail(CS_BAD_INPUT, "%s is a %s, where an HDF5 file is needed", path,
                       S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
    if (status.st_size == 0)
        return cs_fail(CS_BAD_INPUT, "%s is empty, where an HDF5 file is needed", path);
    if (!cs_hdf_recognises(path))
        return cs_fail(CS_BAD_INPUT, "%s is not an HDF5 file", path);
    return CS_OK;
}

static cs_status adopt(const cs_hdf_call *call, hid_t id, cs_hdf *file) {
    file->id = CS_MAX(id, 0);
    return cs_hdf_check(call, id);
}

cs_status cs_hdf_open(const char *path, cs_hdf *file) {
    *file = (cs_hdf){0};
    snprintf(file->path, sizeof file->path, "%s", path);
    CS_TRY(cs_input_file_note(path));
    CS_TRY(check_readable(path));
    CS_HDF_CALL(call, file, "", false);
    hid_t access = 0;
    CS_TRY(access_without_locks(&call, &access));
    return adopt(&call, H5Fopen(path, H5F_ACC_RDONLY, access), file);
}

static cs_status open_for_writing(cs_hdf *file, bool is_new) {
    CS_HDF_CALL(call, file, "", true);
    hid_t access = 0;
    CS_TRY(access_without_locks(&call, &access));
    /* Columns go straight to the file: each is written once, and a failed write leaks its cache. */
    CS_TRY(cs_hdf_check(&call, H5Pset_cache(access, 0, 0, 0, 0)));
    const char *path = file->output.temporary;
    return adopt(&call,
                 is_new ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                        : H5Fopen(path, H5F_ACC_RDWR, access),
                 file);
}

cs_status cs_hdf_create(const char *path, cs_hdf *file) {
    *file = (cs_hdf){0};
    snprintf(file->path, sizeof file->path, "%s", path);
    CS_TRY(cs_output_open(path, &file->output));
    const cs_status status =
        file->output.pending
            ? open_for_writing(file, true)
            : cs_fail(CS_BAD_INPUT, "cannot write HDF5 to the pipe or device %s; name a file",
                      path);
    if (status != CS_OK)
        cs_output_discard(&file->output);
    return status;
}

cs_status cs_hdf_create_in_memory(cs_hdf *file) {
    *file = (cs_hdf){0};
    /* HDF5 tells open files apart by their names. */
    snprintf(file->path, sizeof file->path, "the results in memory at %p", (void *)file);
    CS_HDF_CALL(call, file, "", true);
    hid_t access = 0;
    CS_TRY(access_without_locks(&call, &access));
    CS_TRY(cs_hdf_check(&call, H5Pset_fapl_core(access, 1 << 20, false)));
    return adopt(&call, H5Fcreate(file->path, H5F_ACC_TRUNC, H5P_DEFAULT, access), file);
}

cs_status cs_hdf_suspend(cs_hdf *file) {
    CS_HDF_CALL(call, file, "", true);
    const hid_t id = file->id;
    file->id = 0;
    return cs_hdf_check(&call, H5Fclose(id));
}

cs_status cs_hdf_resume(cs_hdf *file) {
    return open_for_writing(file, false);
}

cs_status cs_hdf_commit(cs_hdf *file) {
    cs_status status = cs_hdf_suspend(file);
    if (status == CS_OK)
        status = cs_output_commit(&file->output);
    cs_output_discard(&file->output);
    return status;
}

void cs_hdf_close(cs_hdf *file) {
    if (file->id > 0) {
        CS_HDF_CALL(call, file, "", false);
        H5Fclose(file->id);
    }
    file->id = 0;
    cs_output_discard(&file->output);
}

bool cs_hdf_has(const cs_hdf *file, const char *name) {
    CS_HDF_CALL(call, file, name, false);
    return cs_hdf_object_exists(&call) &&
           (!call.attribute ||
            H5Aexists_by_name(file->id, call.object, call.attribute, H5P_DEFAULT) > 0);
}

typedef struct {
    cs_pool *pool;
    char **names;
    int64_t count;
} name_list;

static cs_status add_name(name_list *list, const char *name) {
    const size_t bytes = strlen(name) + 1;
    CS_TRY(CS_GROW_HOST_ARRAY(list->pool, list->names, list->count + 1));
    CS_TRY(CS_HOST_ARRAY(list->pool, list->names[list->count], bytes));
    memcpy(list->names[list->count++], name, bytes);
    return CS_OK;
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *info, void *list) {
    (void)group, (void)info;
    return add_name(list, name) == CS_OK ? 0 : -1;
}

static herr_t visit_attribute(hid_t object, const char *name, const H5A_info_t *info, void *list) {
    (void)object, (void)info;
    return add_name(list, name) == CS_OK ? 0 : -1;
}

cs_status cs_hdf_list(const cs_hdf *file, const char *group, cs_pool *pool, char ***names,
                      int64_t *count) {
    CS_HDF_CALL(call, file, group, false);
    if (!cs_hdf_object_exists(&call))
        return cs_fail(CS_BAD_INPUT, "%s has no %s", file->path, call.object);
    name_list list = {.pool = pool};
    const herr_t result =
        call.attribute ? H5Aiterate_by_name(file->id, call.object, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                            visit_attribute, &list, H5P_DEFAULT)
                       : H5Literate_by_name(file->id, call.object, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                            visit_link, &list, H5P_DEFAULT);
    *names = list.names;
    *count = list.count;
    return cs_hdf_check(&call, result);
}
