#include "io/triggers/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "io/input_files.h"
#include "io/plain_file.h"
#include "io/provenance.h"

enum { SIGNATURE_BYTES = 16 };
static const char main_signature[] = "chirpsieve units", share_signature[] = "chirpsieve share";
static const char plan_signature[] = "chirpsieve plans", plan_name[] = "bank.plan";
static const char share_prefix[] = "rank-";

/* The ranks of a killed job can outlive their launcher by a moment. */
static const double lock_seconds = 5;

/* A body of that size follows it; then, in a journal, the records. */
typedef struct {
    char signature[SIGNATURE_BYTES];
    uint64_t version, body_bytes, checksum;
} header;

typedef struct cs_checkpoint_file {
    const cs_checkpoint *checkpoint;
    char path[PATH_MAX];
    int descriptor; /* -1: absent, or given to the journal */
    int64_t size;
    header head;
    bool is_new;
} checkpoint_file;

static checkpoint_file file_named(const cs_checkpoint *checkpoint, const char *name) {
    checkpoint_file file = {.checkpoint = checkpoint, .descriptor = -1};
    snprintf(file.path, sizeof file.path, "%s/%s", checkpoint->folder, name);
    return file;
}

static checkpoint_file main_file(const cs_checkpoint *checkpoint) {
    return file_named(checkpoint, "units.journal");
}

static cs_status close_file(const checkpoint_file *file, cs_status status) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    return status;
}

static cs_status cannot_use(const char *path, int error) {
    return cs_fail(CS_BAD_INPUT, "--checkpoint-dir: cannot use %s: %s", path, strerror(error));
}

/* A file system without locks fails otherwise than with EWOULDBLOCK, and is used without one. */
static cs_status lock(const checkpoint_file *file) {
    const double deadline = cs_now() + lock_seconds;
    while (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (cs_now() > deadline)
            return cs_fail(CS_BAD_INPUT,
                           "another search is using the checkpoint in %s; wait for it, or give "
                           "each search its own --checkpoint-dir",
                           file->checkpoint->folder);
        usleep(20000);
    }
    return CS_OK;
}

static cs_status open_for_writing(checkpoint_file *file) {
    if (cs_output_make_folder(file->checkpoint->folder) != CS_OK)
        return cs_fail(CS_BAD_INPUT, "--checkpoint-dir: %s", cs_error_message());
    CS_TRY(cs_output_check_not_input(file->path));
    file->descriptor = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    file->is_new = file->descriptor >= 0;
    if (!file->is_new && errno == EEXIST)
        file->descriptor = open(file->path, O_RDWR | O_CLOEXEC);
    return file->descriptor >= 0 ? lock(file) : cannot_use(file->path, errno);
}

/* A file that is absent, and is only to be read, is left with a size of 0. */
static cs_status open_file(checkpoint_file *file) {
    if (!file->checkpoint->read_only)
        CS_TRY(open_for_writing(file));
    else if ((file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC)) < 0)
        return errno == ENOENT ? CS_OK : cannot_use(file->path, errno);
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return cannot_use(file->path, errno);
    file->size = facts.st_size;
    return CS_OK;
}

static cs_status read_bytes(const checkpoint_file *file, int64_t offset, size_t bytes, void *to) {
    const int error = cs_read_at(file->descriptor, offset, bytes, to);
    return error ? cannot_use(file->path, error) : CS_OK;
}

/* Leaves the version 0 if the file does not start with that signature. */
static cs_status read_header(checkpoint_file *file, const char *signature) {
    header head = {0};
    if (file->size >= (int64_t)sizeof head)
        CS_TRY(read_bytes(file, 0, sizeof head, &head));
    if (memcmp(head.signature, signature, SIGNATURE_BYTES) != 0)
        return CS_OK;
    file->head = head;
    if (head.version < CS_FIRST_CHECKPOINT_VERSION || head.version > CS_CHECKPOINT_VERSION)
        return cs_fail(CS_BAD_INPUT,
                       "%s has format version %llu, and this program uses version %d; resume with "
                       "the program that wrote it, or use another --checkpoint-dir",
                       file->path, (unsigned long long)head.version, CS_CHECKPOINT_VERSION);
    return CS_OK;
}

/* The body is NULL unless the file is whole so far, and its checksum is from that seed. */
static cs_status read_body(checkpoint_file *file, const char *signature, uint64_t seed,
                           cs_pool *pool, const char **body) {
    *body = NULL;
    CS_TRY(read_header(file, signature));
    const header *head = &file->head;
    if (head->version == 0 || head->body_bytes > file->size - sizeof *head)
        return CS_OK;
    char *bytes = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, bytes, head->body_bytes + 2));
    CS_TRY(read_bytes(file, sizeof *head, head->body_bytes, bytes));
    if (cs_hash_bytes(bytes, head->body_bytes, seed) == head->checksum)
        *body = bytes;
    return CS_OK;
}

static header header_of(const char *signature, uint64_t seed, const char *body, size_t bytes) {
    header head = {.version = CS_CHECKPOINT_VERSION,
                   .body_bytes = bytes,
                   .checksum = cs_hash_bytes(body, bytes, seed)};
    memcpy(head.signature, signature, SIGNATURE_BYTES);
    return head;
}

static cs_status start_afresh(checkpoint_file *file, const char *signature, uint64_t seed,
                              const char *body, size_t bytes) {
    file->head = header_of(signature, seed, body, bytes);
    file->size = (int64_t)(sizeof file->head + bytes);
    int error = ftruncate(file->descriptor, 0) == 0 ? 0 : errno;
    if (!error)
        error = cs_write_at(file->descriptor, 0, sizeof file->head, &file->head);
    if (!error)
        error = cs_write_at(file->descriptor, sizeof file->head, bytes, body);
    return error ? cannot_use(file->path, error) : CS_OK;
}

static cs_status give_to_journal(checkpoint_file *file, cs_journal *journal) {
    const int descriptor = file->descriptor;
    file->descriptor = -1;
    int64_t end = 0;
    CS_TRY(cs_input_file_note(file->path));
    CS_TRY(cs_journal_adopt(journal, descriptor, file->path,
                            (int64_t)(sizeof file->head + file->head.body_bytes), &end));
    if (end == file->size)
        return CS_OK;
    cs_warn("the last %lld bytes of the checkpoint %s are cut off or damaged; that work will be "
            "redone",
            (long long)(file->size - end), file->path);
    return file->checkpoint->read_only || ftruncate(descriptor, end) == 0
               ? CS_OK
               : cannot_use(file->path, errno);
}

static cs_status check_facts(cs_checkpoint *checkpoint, const cs_search_facts *facts,
                             const char *body, size_t bytes) {
    CS_TRY(cs_search_facts_unpack(body, bytes, &checkpoint->stored));
    if (cs_search_facts_compare(facts, &checkpoint->stored) == CS_OK)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "the checkpoint in %s is from another search: %s; undo the change, or use "
                   "another --checkpoint-dir",
                   checkpoint->folder, cs_error_message());
}

cs_status cs_checkpoint_open(cs_checkpoint *checkpoint, const cs_search_facts *facts) {
    cs_pool *pool = &checkpoint->stored.pool;
    CS_TRY(CS_HOST_ARRAY(pool, checkpoint->first, 1));
    checkpoint_file *file = checkpoint->first;
    *file = main_file(checkpoint);
    const char *body = NULL;
    CS_TRY(open_file(file));
    CS_TRY(read_body(file, main_signature, 0, pool, &body));
    if (body) {
        CS_TRY(check_facts(checkpoint, facts, body, file->head.body_bytes));
    } else {
        if (file->descriptor >= 0 && !file->is_new)
            cs_warn("the checkpoint %s is empty or damaged; its work will be redone", file->path);
        if (checkpoint->read_only)
            return CS_OK;
        char *packed = NULL;
        size_t size = 0;
        CS_TRY(cs_search_facts_pack(facts, pool, &packed, &size));
        CS_TRY(start_afresh(file, main_signature, 0, packed, size));
    }
    checkpoint->identity = file->head.checksum;
    return CS_OK;
}

void cs_checkpoint_close(cs_checkpoint *checkpoint) {
    if (checkpoint->first)
        close_file(checkpoint->first, CS_OK);
    cs_pool_release(&checkpoint->stored.pool);
}

uint64_t cs_checkpoint_version(const char *folder) {
    const cs_checkpoint checkpoint = {.folder = folder, .read_only = true};
    checkpoint_file file = main_file(&checkpoint);
    if (open_file(&file) == CS_OK)
        read_header(&file, main_signature);
    close_file(&file, CS_OK);
    return file.head.version;
}

/* NULL unless it can be read. Why it cannot comes out when the checkpoint is opened. */
static const char *peek_at_body(checkpoint_file *file, const char *signature, uint64_t seed,
                                cs_pool *pool) {
    const char *body = NULL;
    if (open_file(file) == CS_OK)
        read_body(file, signature, seed, pool, &body);
    close_file(file, CS_OK);
    return body;
}

cs_plan_bytes cs_checkpoint_plan(const char *folder, cs_pool *pool) {
    const cs_checkpoint checkpoint = {.folder = folder, .read_only = true};
    checkpoint_file first = main_file(&checkpoint), file = file_named(&checkpoint, plan_name);
    const char *body = peek_at_body(&first, main_signature, 0, pool)
                           ? peek_at_body(&file, plan_signature, first.head.checksum, pool)
                           : NULL;
    return (cs_plan_bytes){body, body ? file.head.body_bytes : 0};
}

static cs_status write_plan(checkpoint_file *file, const cs_bank_plan *plan, cs_pool *pool) {
    cs_plan_bytes packed;
    CS_TRY(cs_plan_pack(plan, pool, &packed));
    CS_TRY(open_file(file));
    return start_afresh(file, plan_signature, file->checkpoint->identity, packed.bytes,
                        packed.size);
}

cs_status cs_checkpoint_keep_plan(const cs_checkpoint *checkpoint, const cs_bank_plan *plan) {
    if (checkpoint->read_only)
        return CS_OK;
    checkpoint_file file = file_named(checkpoint, plan_name);
    cs_pool pool = {0};
    const cs_status status = close_file(&file, write_plan(&file, plan, &pool));
    cs_pool_release(&pool);
    return status;
}

static cs_status adopt_share(checkpoint_file *file, cs_journal *journal) {
    const cs_checkpoint *checkpoint = file->checkpoint;
    const char *body = NULL;
    CS_TRY(open_file(file));
    CS_TRY(read_body(file, share_signature, checkpoint->identity, &journal->pool, &body));
    if (body)
        return give_to_journal(file, journal);
    if (file->size > 0)
        cs_warn("%s is damaged, or belongs to another units.journal; its work will be redone",
                file->path);
    if (checkpoint->read_only)
        return CS_OK;
    CS_TRY(start_afresh(file, share_signature, checkpoint->identity, "", 0));
    return give_to_journal(file, journal);
}

static void name_share(long rank, char name[NAME_MAX]) {
    snprintf(name, NAME_MAX, "%s%ld.journal", share_prefix, rank);
}

static cs_status open_share(const cs_checkpoint *checkpoint, long rank, cs_journal *journal) {
    char name[NAME_MAX];
    name_share(rank, name);
    checkpoint_file file = file_named(checkpoint, name);
    return close_file(&file, adopt_share(&file, journal));
}

/* -1 for another file. */
static long rank_of_share(const char *name) {
    const size_t length = strlen(share_prefix);
    const long rank = strncmp(name, share_prefix, length) ? -1 : strtol(name + length, NULL, 10);
    char proper[NAME_MAX];
    name_share(rank, proper);
    return strcmp(name, proper) == 0 ? rank : -1;
}

/* One rank may resume what thousands began. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

cs_status cs_checkpoint_read(cs_checkpoint *checkpoint, int rank, int rank_count,
                             cs_journal *journal) {
    if (checkpoint->identity == 0)
        return CS_OK;
    CS_TRY(rank == 0 ? give_to_journal(checkpoint->first, journal)
                     : open_share(checkpoint, rank, journal));
    DIR *folder = opendir(checkpoint->folder);
    if (!folder)
        return errno == ENOENT ? CS_OK : cannot_use(checkpoint->folder, errno);
    cs_status status = CS_OK;
    for (const struct dirent *found; status == CS_OK && (found = readdir(folder));) {
        const long writer = rank_of_share(found->d_name);
        if (writer < rank_count || writer % rank_count != rank)
            continue;
        allow_many_files();
        status = open_share(checkpoint, writer, journal);
    }
    closedir(folder);
    return status;
}
