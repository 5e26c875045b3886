#include "io/scratch_folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

const char *cs_temporary_directory(void) {
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/tmp";
}

cs_status cs_scratch_folder_make(char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/chirpsieve-XXXXXX", cs_temporary_directory());
    if (mkdtemp(path))
        return CS_OK;
    path[0] = '\0';
    return cs_fail(CS_BAD_INPUT, "cannot make a folder in %s: %s; set TMPDIR to a writable one",
                   cs_temporary_directory(), strerror(errno));
}

static cs_status list(cs_pool *pool, const char *folder, DIR *entries, const char ***paths,
                      int *count) {
    for (const struct dirent *entry = readdir(entries); entry; entry = readdir(entries)) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        CS_TRY(CS_GROW_HOST_ARRAY(pool, *paths, *count + 1));
        CS_TRY(cs_text_format(pool, &(*paths)[*count], "%s/%s", folder, entry->d_name));
        ++*count;
    }
    return CS_OK;
}

cs_status cs_scratch_folder_list(cs_pool *pool, const char *folder, const char ***paths,
                                 int *count) {
    *paths = NULL;
    *count = 0;
    DIR *entries = opendir(folder);
    if (!entries)
        return cs_fail(CS_FAILED, "cannot list %s: %s", folder, strerror(errno));
    const cs_status status = list(pool, folder, entries, paths, count);
    closedir(entries);
    return status;
}

void cs_scratch_folder_remove(char path[PATH_MAX]) {
    if (!path[0])
        return;
    cs_pool pool = {0};
    const char **files = NULL;
    int count = 0;
    cs_scratch_folder_list(&pool, path, &files, &count);
    for (int i = 0; i < count; i++)
        unlink(files[i]);
    cs_pool_release(&pool);
    rmdir(path);
    path[0] = '\0';
}
