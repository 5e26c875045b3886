#include "io/input_files.h"

#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

typedef struct noted_file {
    const char *path;
    struct stat facts;
    const struct noted_file *earlier;
} noted_file;

static struct {
    pthread_mutex_t lock;
    bool tracked;
    cs_pool pool;
    void *by_path; /* tsearch's tree */
    const noted_file *latest;
} inputs = {.lock = PTHREAD_MUTEX_INITIALIZER};

void cs_input_files_track(void) {
    inputs.tracked = true;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const noted_file *)left)->path, ((const noted_file *)right)->path);
}

static const noted_file *find(const char *path) {
    const noted_file *const *node =
        tfind(&(noted_file){.path = path}, &inputs.by_path, compare_paths);
    return node ? *node : NULL;
}

static cs_status add(const char *path, const struct stat *facts) {
    noted_file *file = NULL;
    CS_TRY(CS_HOST_ARRAY(&inputs.pool, file, 1));
    *file = (noted_file){.facts = *facts, .earlier = inputs.latest};
    CS_TRY(cs_text_format(&inputs.pool, &file->path, "%s", path));
    inputs.latest = file;
    return tsearch(file, &inputs.by_path, compare_paths) ? CS_OK
                                                         : cs_fail(CS_FAILED, "out of host memory");
}

cs_status cs_input_file_note(const char *path) {
    struct stat facts;
    if (!inputs.tracked || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return CS_OK; /* opening it reports any fault */
    pthread_mutex_lock(&inputs.lock);
    const cs_status status = find(path) ? CS_OK : add(path, &facts);
    pthread_mutex_unlock(&inputs.lock);
    return status;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Any write moves the time of the last change of status, which unlike the other cannot be set back.
 */
static bool is_same_version(const struct stat *a, const struct stat *b) {
    return is_same_file(a, b) && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

cs_status cs_input_file_check_unchanged(const char *path) {
    pthread_mutex_lock(&inputs.lock);
    const noted_file *file = find(path);
    pthread_mutex_unlock(&inputs.lock);
    struct stat facts;
    if (!file || (stat(path, &facts) == 0 && is_same_version(&facts, &file->facts)))
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "%s changed during the run; start again once nothing else writes to it", path);
}

cs_status cs_input_files_check_unchanged(const char *const *paths, int count) {
    for (int i = 0; i < count; i++)
        CS_TRY(cs_input_file_check_unchanged(paths[i]));
    return CS_OK;
}

const char *cs_input_file_at(const char *path) {
    struct stat facts, now;
    if (stat(path, &facts) != 0)
        return NULL;
    pthread_mutex_lock(&inputs.lock);
    const noted_file *file = inputs.latest;
    pthread_mutex_unlock(&inputs.lock);
    for (; file; file = file->earlier) /* A removed file's number is soon given to another. */
        if (is_same_file(&facts, &file->facts) && stat(file->path, &now) == 0 &&
            is_same_file(&facts, &now))
            return file->path;
    return NULL;
}
