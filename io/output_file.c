#include "io/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/input_files.h"

enum { SUFFIX_BYTES = 48 };

static cs_status cannot_write(cs_status status, const char *path) {
    return cs_fail(status, "cannot write %s: %s", path, strerror(errno));
}

static cs_status refuse_overwriting(const char *output, const char *input) {
    return cs_fail(CS_BAD_INPUT, "the output %s would overwrite the input %s; choose another name",
                   output, input);
}

cs_status cs_output_check_not_input(const char *path) {
    const char *input = cs_input_file_at(path);
    return input ? refuse_overwriting(path, input) : CS_OK;
}

cs_status cs_output_make_folder(const char *folder) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/", folder) >= PATH_MAX)
        return cs_fail(CS_BAD_INPUT, "cannot make a folder: %s", strerror(ENAMETOOLONG));
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        /* For a folder that exists, some file systems give other reasons than that. */
        const int reason = mkdir(path, 0777) == 0 ? 0 : errno;
        struct stat found;
        if (reason && !(stat(path, &found) == 0 && S_ISDIR(found.st_mode)))
            return cs_fail(CS_BAD_INPUT, "cannot make the folder %s: %s", path,
                           reason == EEXIST ? "a file has that name" : strerror(reason));
        *slash = '/';
    }
    return CS_OK;
}

/* One spelling for each place, whether or not a file is there yet. */
static cs_status resolve(const char *path, char resolved[PATH_MAX]) {
    if (!path[0])
        return cs_fail(CS_BAD_INPUT, "the name of an output file is empty");
    if (path[strlen(path) - 1] == '/') {
        errno = EISDIR;
        return cannot_write(CS_BAD_INPUT, path);
    }
    if (realpath(path, resolved))
        return CS_OK;
    if (errno != ENOENT)
        return cannot_write(CS_BAD_INPUT, path);
    char given[PATH_MAX], folder[PATH_MAX];
    snprintf(given, sizeof given, "%s", path);
    const char *parent = dirname(given), *slash = strrchr(path, '/');
    if (!realpath(parent, folder))
        return cs_fail(CS_BAD_INPUT, "cannot write %s: there is no folder %s; create it first",
                       path, parent);
    if (snprintf(resolved, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return cannot_write(CS_BAD_INPUT, path);
    }
    return CS_OK;
}

/* Renaming over /dev/null or a pipe would destroy it. */
static bool written_in_place(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* The name is random, so that a rank which finds it on another host has found this file. */
static FILE *create_temporary(cs_output_file *output) {
    const char *name = strrchr(output->path, '/') + 1;
    const int kept = (int)(name - output->path) + (int)strnlen(name, NAME_MAX - SUFFIX_BYTES);
    unsigned long long token = 0;
    if (getentropy(&token, sizeof token) != 0)
        return NULL;
    snprintf(output->temporary, PATH_MAX, "%.*s.%016llx.partial", kept, output->path, token);
    return fopen(output->temporary, "wxe");
}

cs_status cs_output_open(const char *path, cs_output_file *output) {
    *output = (cs_output_file){0};
    if (written_in_place(path)) {
        snprintf(output->path, PATH_MAX, "%s", path);
        snprintf(output->temporary, PATH_MAX, "%s", path);
        output->stream = fopen(path, "we");
        return output->stream ? CS_OK : cannot_write(CS_BAD_INPUT, path);
    }
    CS_TRY(resolve(path, output->path));
    CS_TRY(cs_output_check_not_input(path));
    struct stat earlier;
    const bool replaces = stat(output->path, &earlier) == 0;
    if (replaces && S_ISDIR(earlier.st_mode))
        return cs_fail(CS_BAD_INPUT, "cannot write %s: it is a folder; name a file", path);
    if (replaces && access(output->path, W_OK) != 0)
        return cannot_write(CS_BAD_INPUT, path);
    output->stream = create_temporary(output);
    if (!output->stream)
        return cannot_write(errno == ENOSPC || errno == EDQUOT ? CS_FAILED : CS_BAD_INPUT, path);
    output->pending = true;
    if (replaces) /* Some file systems have no modes, which is no reason to stop. */
        fchmod(fileno(output->stream), (earlier.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
    return CS_OK;
}

/* Makes a rename last through a power cut, where the file system can. */
static void sync_folder(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static cs_status finish(cs_output_file *output) {
    FILE *stream = output->stream;
    if (fflush(stream) != 0 || ferror(stream) || (output->pending && fsync(fileno(stream)) != 0))
        return cannot_write(CS_FAILED, output->path);
    output->stream = NULL;
    if (fclose(stream) != 0)
        return cannot_write(CS_FAILED, output->path);
    if (!output->pending)
        return CS_OK;
    CS_TRY(cs_output_check_not_input(output->path));
    if (rename(output->temporary, output->path) != 0)
        return cannot_write(CS_FAILED, output->path);
    output->pending = false;
    sync_folder(output->path);
    return CS_OK;
}

cs_status cs_output_commit(cs_output_file *output) {
    const cs_status status = finish(output);
    cs_output_discard(output);
    return status;
}

void cs_output_discard(cs_output_file *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->pending)
        unlink(output->temporary);
    output->stream = NULL;
    output->pending = false;
}

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static cs_status check_distinct(const char *path, const char *const *others, int count) {
    char place[PATH_MAX], other_place[PATH_MAX];
    CS_TRY(resolve(path, place));
    for (int i = 0; i < count; i++)
        if (others[i] && resolve(others[i], other_place) == CS_OK && !strcmp(place, other_place))
            return cs_fail(CS_BAD_INPUT,
                           "%s and %s are the same file; give each output its own name", others[i],
                           path);
    return CS_OK;
}

cs_status cs_output_check(const char *const *outputs, int output_count, const char *const *inputs,
                          int input_count) {
    for (int i = 0; i < output_count; i++) {
        if (!outputs[i] || written_in_place(outputs[i]))
            continue;
        for (int j = 0; j < input_count; j++)
            if (inputs[j] && same_file(outputs[i], inputs[j]))
                return refuse_overwriting(outputs[i], inputs[j]);
        CS_TRY(check_distinct(outputs[i], outputs, i));
        cs_output_file trial;
        CS_TRY(cs_output_open(outputs[i], &trial));
        cs_output_discard(&trial);
    }
    return CS_OK;
}
