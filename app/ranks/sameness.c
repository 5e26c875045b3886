#include "app/ranks/sameness.h"

#include <string.h>
#include <sys/stat.h>

#include "app/ranks/messages.h"
#include "app/ranks/stop_request.h"
#include "io/provenance.h"

#define REMEDY "the ranks of a job share one search, so start separate searches as separate jobs"

/* Names and values by turns, each ended by a zero. */
typedef struct {
    char *text;
    size_t bytes;
} fact_list;

static cs_status append(cs_pool *pool, fact_list *facts, const char *word) {
    const size_t bytes = strlen(word) + 1;
    CS_TRY(CS_GROW_HOST_ARRAY(pool, facts->text, facts->bytes + bytes));
    memcpy(facts->text + facts->bytes, word, bytes);
    facts->bytes += bytes;
    return CS_OK;
}

static cs_status add_fact(cs_pool *pool, fact_list *facts, const char *name, const char *value) {
    CS_TRY(append(pool, facts, name));
    return append(pool, facts, value);
}

static const char *after(const char *word) {
    return word + strlen(word) + 1;
}

static const char *value_of(const fact_list *facts, const char *name) {
    for (const char *at = facts->text; at < facts->text + facts->bytes; at = after(after(at)))
        if (strcmp(at, name) == 0)
            return after(at);
    return "absent";
}

static bool is_common(const char *name) {
    for (int i = 0; i < cs_common_option_count; i++)
        if (cs_common_options[i].name && strcmp(cs_common_options[i].name, name) == 0)
            return true;
    return false;
}

static cs_status add_option(cs_pool *pool, fact_list *facts, const cs_options *options,
                            const cs_resolved_option *option) {
    const cs_option *row = cs_options_rows(options, &(int){0});
    while (strcmp(row->name, option->name) != 0)
        row++;
    if (is_common(row->name) || (row->flags & CS_IGNORED))
        return CS_OK;
    const bool may_move = (row->flags & CS_PATH) && strcmp(row->name, "output") != 0;
    char flag[128];
    snprintf(flag, sizeof flag, "%s%s", row->flags & CS_POSITIONAL ? "the " : "--", row->name);
    return add_fact(pool, facts, flag, may_move ? "given" : option->value);
}

static cs_status list_facts(cs_pool *pool, const char *name, const cs_options *options,
                            fact_list *facts) {
    CS_TRY(add_fact(pool, facts, "the program's version", cs_program_version()));
    CS_TRY(add_fact(pool, facts, "the program's revision", cs_program_revision()));
    CS_TRY(add_fact(pool, facts, "the command", name));
    int count = 0;
    const cs_resolved_option *resolved = cs_options_resolved(options, &count);
    for (int i = 0; i < count; i++)
        CS_TRY(add_option(pool, facts, options, &resolved[i]));
    return CS_OK;
}

/* Compares the facts that `named` has. */
static cs_status compare_facts(const fact_list *named, const fact_list *own,
                               const fact_list *first) {
    for (const char *at = named->text; at < named->text + named->bytes; at = after(after(at)))
        if (strcmp(value_of(own, at), value_of(first, at)) != 0)
            return cs_fail(CS_BAD_INPUT, "%s is %.200s here, and %.200s on rank 0; " REMEDY, at,
                           value_of(own, at), value_of(first, at));
    return CS_OK;
}

static cs_status compare_command(cs_pool *pool, const cs_ranks *ranks, const char *name,
                                 const cs_options *options) {
    fact_list own = {0};
    CS_TRY(list_facts(pool, name, options, &own));
    fact_list first = own;
    CS_TRY(cs_ranks_broadcast(ranks, &first.bytes, sizeof first.bytes));
    if (ranks->rank > 0)
        CS_TRY(CS_HOST_ARRAY(pool, first.text, first.bytes));
    CS_TRY(cs_ranks_broadcast(ranks, first.text, first.bytes));
    const cs_status status = compare_facts(&first, &own, &first);
    return cs_ranks_agree(ranks, status == CS_OK ? compare_facts(&own, &own, &first) : status);
}

cs_status cs_ranks_compare_command(const cs_ranks *ranks, const char *name,
                                   const cs_options *options) {
    cs_pool pool = {0};
    const cs_status status =
        ranks->count > 1 ? compare_command(&pool, ranks, name, options) : CS_OK;
    cs_pool_release(&pool);
    return status;
}

/* Equal on hosts that see one file. The device's number is left out: each host chooses its own. */
static uint64_t stamp_of(const char *path) {
    struct stat file = {0};
    stat(path, &file); /* reading it reports any fault */
    const int64_t facts[] = {(int64_t)file.st_ino, file.st_size,        file.st_mtim.tv_sec,
                             file.st_mtim.tv_nsec, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
    return cs_hash_bytes(facts, sizeof facts, 0);
}

static cs_status hash_copies(const char *const *paths, const uint8_t *copied, int count,
                             uint64_t *hashes) {
    for (int i = 0; i < count; i++) {
        if (!copied[i])
            continue;
        if (cs_stop_requested())
            return cs_fail(CS_STOPPED, "stopped early");
        cs_input_file file = {.path = paths[i]};
        CS_TRY(cs_hash_inputs(&file, 1, 1));
        hashes[i] = file.hash;
    }
    return CS_OK;
}

static cs_status compare_count(const cs_ranks *ranks, int count) {
    int first = count;
    CS_TRY(cs_ranks_broadcast(ranks, &first, sizeof first));
    return cs_ranks_agree(ranks, count == first
                                     ? CS_OK
                                     : cs_fail(CS_BAD_INPUT,
                                               "the search reads %d files here, and %d on rank 0; "
                                               "give every rank the same files",
                                               count, first));
}

/* Marks the items that are not as on rank 0. */
static cs_status mark_differences(cs_pool *pool, const cs_ranks *ranks, const uint64_t *own,
                                  int count, uint8_t *differs) {
    uint64_t *first = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, first, count));
    memcpy(first, own, count * sizeof *own);
    CS_TRY(cs_ranks_broadcast(ranks, first, count * sizeof *first));
    for (int i = 0; i < count; i++)
        differs[i] = own[i] != first[i];
    return CS_OK;
}

static cs_status refuse_stale(const char *const *paths, const uint8_t *copied,
                              const uint8_t *differs, int count) {
    for (int i = 0; i < count; i++)
        if (copied[i] && differs[i])
            return cs_fail(CS_BAD_INPUT,
                           "%s does not hold what rank 0's file does; give every rank the same "
                           "files, and copy a stale one again",
                           paths[i]);
    return CS_OK;
}

static cs_status compare_files(cs_pool *pool, const cs_ranks *ranks, const char *const *paths,
                               int count) {
    CS_TRY(compare_count(ranks, count));
    uint64_t *values = NULL;
    uint8_t *copied = NULL, *copied_anywhere = NULL, *differs = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, values, count));
    CS_TRY(CS_HOST_ARRAY(pool, copied, count));
    CS_TRY(CS_HOST_ARRAY(pool, copied_anywhere, count));
    CS_TRY(CS_HOST_ARRAY(pool, differs, count));
    for (int i = 0; i < count; i++)
        values[i] = stamp_of(paths[i]);
    CS_TRY(mark_differences(pool, ranks, values, count, copied));
    memcpy(copied_anywhere, copied, count);
    CS_TRY(cs_ranks_or(ranks, copied_anywhere, count));
    CS_TRY(cs_ranks_agree(
        ranks, hash_copies(paths, ranks->rank == 0 ? copied_anywhere : copied, count, values)));
    CS_TRY(mark_differences(pool, ranks, values, count, differs));
    return cs_ranks_agree(ranks, refuse_stale(paths, copied, differs, count));
}

cs_status cs_ranks_compare_files(const cs_ranks *ranks, const char *const *paths, int count) {
    cs_pool pool = {0};
    const cs_status status = ranks->count > 1 ? compare_files(&pool, ranks, paths, count) : CS_OK;
    cs_pool_release(&pool);
    return status;
}

cs_status cs_ranks_compare_hash(const cs_ranks *ranks, const char *subject, uint64_t hash) {
    uint64_t first = hash;
    CS_TRY(cs_ranks_broadcast(ranks, &first, sizeof first));
    return cs_ranks_agree(ranks, hash == first
                                     ? CS_OK
                                     : cs_fail(CS_BAD_INPUT,
                                               "%s are not those of rank 0; give every rank the "
                                               "same files, program and libraries",
                                               subject));
}
