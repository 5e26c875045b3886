#include "io/triggers/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "io/input_files.h"
#include "io/provenance.h"

static const char signature[] = "chirpsieve units";

/* The ranks of a killed job can outlive their launcher by a moment. */
static const double lock_seconds = 5;

/* Each fact's name and value follow it, each ended by a zero byte; then the records. */
typedef struct {
    char signature[sizeof signature - 1];
    uint64_t version, fact_bytes, fact_checksum;
} header;

typedef struct {
    const cs_checkpoint_request *request;
    cs_pool pool;
    char path[PATH_MAX];
    FILE *file;
    char *facts;
    size_t fact_bytes;
    uint64_t version;
} checkpoint;

static cs_status cannot_use(const checkpoint *state) {
    return cs_fail(CS_BAD_INPUT, "--checkpoint-dir: cannot use %s: %s", state->path,
                   strerror(errno));
}

/* A file system without locks fails otherwise than with EWOULDBLOCK, and is used without one. */
static cs_status lock(const checkpoint *state) {
    const double deadline = cs_now() + lock_seconds;
    while (flock(fileno(state->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (cs_now() > deadline)
            return cs_fail(CS_BAD_INPUT,
                           "another search is using the checkpoint in %s; wait for it, or give "
                           "each search its own --checkpoint-dir",
                           state->request->folder);
        usleep(20000);
    }
    return CS_OK;
}

static cs_status open_for_writing(checkpoint *state, bool *is_new) {
    if (cs_output_make_folder(state->request->folder) != CS_OK)
        return cs_fail(CS_BAD_INPUT, "--checkpoint-dir: %s", cs_error_message());
    CS_TRY(cs_output_check_not_input(state->path));
    int descriptor = open(state->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *is_new = descriptor >= 0;
    if (!*is_new && errno == EEXIST)
        descriptor = open(state->path, O_RDWR | O_CLOEXEC);
    state->file = descriptor < 0 ? NULL : fdopen(descriptor, "r+");
    return state->file ? lock(state) : cannot_use(state);
}

static bool has_header(FILE *file, header *head) {
    return fread(head, sizeof *head, 1, file) == 1 &&
           memcmp(head->signature, signature, sizeof head->signature) == 0;
}

/* Leaves state->facts NULL if the header is damaged. */
static cs_status read_header(checkpoint *state) {
    header head;
    struct stat file;
    if (fstat(fileno(state->file), &file) != 0)
        return cannot_use(state);
    if (!has_header(state->file, &head))
        return ferror(state->file) ? cannot_use(state) : CS_OK;
    state->version = head.version;
    if (head.version < CS_FIRST_CHECKPOINT_VERSION || head.version > CS_CHECKPOINT_VERSION)
        return cs_fail(CS_BAD_INPUT,
                       "%s has format version %llu, and this program uses version %d; resume with "
                       "the program that wrote it, or use another --checkpoint-dir",
                       state->path, (unsigned long long)head.version, CS_CHECKPOINT_VERSION);
    if (head.fact_bytes > (uint64_t)file.st_size)
        return CS_OK;
    char *facts = NULL;
    CS_TRY(CS_HOST_ARRAY(&state->pool, facts, head.fact_bytes + 2));
    if (fread(facts, 1, head.fact_bytes, state->file) == head.fact_bytes &&
        cs_hash_bytes(facts, head.fact_bytes, 0) == head.fact_checksum) {
        state->facts = facts;
        state->fact_bytes = head.fact_bytes;
    }
    return ferror(state->file) ? cannot_use(state) : CS_OK;
}

static cs_status append_text(checkpoint *state, const char *text) {
    const size_t bytes = strlen(text) + 1;
    CS_TRY(CS_GROW_HOST_ARRAY(&state->pool, state->facts, state->fact_bytes + bytes));
    memcpy(state->facts + state->fact_bytes, text, bytes);
    state->fact_bytes += bytes;
    return CS_OK;
}

static cs_status write_header(checkpoint *state) {
    for (int i = 0; i < state->request->fact_count; i++) {
        CS_TRY(append_text(state, state->request->facts[i].name));
        CS_TRY(append_text(state, state->request->facts[i].value));
    }
    header head = {.version = CS_CHECKPOINT_VERSION,
                   .fact_bytes = state->fact_bytes,
                   .fact_checksum = cs_hash_bytes(state->facts, state->fact_bytes, 0)};
    memcpy(head.signature, signature, sizeof head.signature);
    rewind(state->file);
    if (ftruncate(fileno(state->file), 0) != 0 || fwrite(&head, sizeof head, 1, state->file) != 1 ||
        fwrite(state->facts, 1, state->fact_bytes, state->file) != state->fact_bytes ||
        fflush(state->file) != 0)
        return cannot_use(state);
    return CS_OK;
}

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

static cs_status refuse(const checkpoint *state, const cs_search_fact *fact, const char *stored) {
    if (fact->path && stored)
        cs_error_set("the contents of %s (%s) have changed", fact->path, fact->name);
    else
        cs_error_set("%s was %s and is now %s", fact->name, stored ? stored : "absent",
                     fact->path ? fact->path : fact->value);
    return cs_fail(CS_BAD_INPUT,
                   "the checkpoint in %s is from another search: %s; undo the change, or use "
                   "another --checkpoint-dir",
                   state->request->folder, cs_error_message());
}

static bool is_requested(const cs_checkpoint_request *request, const char *name) {
    for (int i = 0; i < request->fact_count; i++)
        if (!strcmp(request->facts[i].name, name))
            return true;
    return false;
}

/* Both lists keep one order, so the first mismatch is a fact that was changed, added or dropped. */
static cs_status compare_facts(const checkpoint *state) {
    const cs_checkpoint_request *request = state->request;
    const char *name = state->facts, *end = state->facts + state->fact_bytes;
    for (int i = 0; i < request->fact_count; i++) {
        const cs_search_fact *fact = &request->facts[i];
        if (name < end && !strcmp(name, fact->name)) {
            if (strcmp(after(name), fact->value) != 0)
                return refuse(state, fact, after(name));
            name = after(after(name));
        } else if (fact->implied && state->version == CS_FIRST_CHECKPOINT_VERSION) {
            continue;
        } else if (name >= end || is_requested(request, name)) {
            return refuse(state, fact, NULL);
        } else {
            break;
        }
    }
    if (name < end)
        return refuse(state, &(cs_search_fact){.name = name, .value = "absent"}, after(name));
    return CS_OK;
}

static cs_status read_units(checkpoint *state, cs_journal *journal) {
    FILE *file = state->file;
    state->file = NULL;
    int64_t damaged_bytes = 0;
    CS_TRY(cs_journal_adopt(file, state->path, (int64_t)(sizeof(header) + state->fact_bytes),
                            state->request->unit_count, journal, &damaged_bytes));
    if (damaged_bytes > 0)
        cs_warn("the last %lld bytes of the checkpoint %s are cut off or damaged; that work will "
                "be redone",
                (long long)damaged_bytes, state->path);
    if (state->request->read_only)
        return CS_OK;
    journal->durable = true;
    journal->sync_interval = state->request->sync_interval;
    return ftruncate(fileno(file), journal->end) == 0 ? CS_OK : cannot_use(state);
}

static cs_status open_checkpoint(checkpoint *state, cs_journal *journal) {
    const bool read_only = state->request->read_only;
    bool is_new = false;
    if (read_only) {
        state->file = fopen(state->path, "r");
        if (!state->file)
            return errno == ENOENT ? CS_OK : cannot_use(state);
    } else {
        CS_TRY(open_for_writing(state, &is_new));
    }
    CS_TRY(cs_input_file_note(state->path));
    CS_TRY(read_header(state));
    if (state->facts) {
        CS_TRY(compare_facts(state));
        return read_units(state, journal);
    }
    if (!is_new)
        cs_warn("the checkpoint %s is empty or damaged; all work will be redone", state->path);
    if (read_only)
        return CS_OK;
    CS_TRY(write_header(state));
    return read_units(state, journal);
}

static void name_journal(const char *folder, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/units.journal", folder);
}

uint64_t cs_checkpoint_version(const char *folder) {
    char path[PATH_MAX];
    name_journal(folder, path);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    header head;
    const uint64_t version = has_header(file, &head) ? head.version : 0;
    fclose(file);
    return version;
}

cs_status cs_checkpoint_open(const cs_checkpoint_request *request, cs_journal *journal) {
    checkpoint state = {.request = request};
    name_journal(request->folder, state.path);
    const cs_status status = open_checkpoint(&state, journal);
    if (state.file)
        fclose(state.file);
    cs_pool_release(&state.pool);
    return status;
}
