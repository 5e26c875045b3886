/* Lists many files. Each is opened by one process of the team, and frame files, which must be read
 * whole to be checked, only if they may lie in the span. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "io/input_files.h"
#include "io/strain/file.h"

enum { MOST_SERIES = 64 };

/* Frame files whose names differ only in the times of OBS-TYPE-START-DURATION.gwf (LIGO-T010150).
 */
typedef struct {
    const char *prefix;
    size_t length;
    int32_t first_part, part_count; /* of one that was opened */
    bool misnamed;                  /* one holds other times than its name says */
} file_series;

typedef struct {
    const char *path;
    file_series *series; /* NULL: the name tells nothing */
    cs_span named;
    bool outside; /* the span, by its name */
    bool wanted;  /* in this round */
} listed_file;

typedef struct {
    cs_pool scratch;
    cs_strain_listing *listing;
    const cs_strain_request *request;
    listed_file *files;
    int32_t count;
    file_series series[MOST_SERIES];
    int series_count;
} lister;

static file_series *series_of(lister *self, const char *prefix, size_t length) {
    file_series *series = self->series, *end = series + self->series_count;
    while (series < end &&
           (series->length != length || memcmp(series->prefix, prefix, length) != 0))
        series++;
    if (series == self->series + MOST_SERIES)
        return NULL;
    if (series == end)
        self->series[self->series_count++] = (file_series){.prefix = prefix, .length = length};
    return series;
}

static void read_names(lister *self, cs_span span) {
    regex_t pattern;
    if (regcomp(&pattern, "^(.+)-([0-9]{1,10})-([1-9][0-9]{0,6})\\.gwf$", REG_EXTENDED) != 0)
        return;
    for (listed_file *file = self->files; file < self->files + self->count; file++) {
        const char *name = basename(file->path);
        regmatch_t found[4];
        if (regexec(&pattern, name, CS_COUNT_OF(found), found, 0) != 0)
            continue;
        const int64_t start = strtoll(name + found[2].rm_so, NULL, 10);
        file->named = (cs_span){start, start + strtoll(name + found[3].rm_so, NULL, 10)};
        file->series = series_of(self, name, found[1].rm_eo);
        file->outside = file->series && (start >= span.end || file->named.end <= span.start);
    }
    regfree(&pattern);
}

static void compare_with_name(const listed_file *file, const cs_strain_listing *listing,
                              int32_t first_part) {
    file_series *series = file->series;
    if (!series || first_part == listing->part_count)
        return;
    for (int32_t i = first_part; i < listing->part_count; i++) {
        const cs_strain_part *part = &listing->parts[i];
        series->misnamed |= part->first_sample < file->named.start * part->rate ||
                            part->end_sample > file->named.end * part->rate;
    }
    series->first_part = first_part;
    series->part_count = listing->part_count - first_part;
}

/* Stops at a file that fails, whose size stays 0. */
static cs_status pack_share(lister *self, int64_t *sizes, cs_packed_parts *packed) {
    const cs_survey_team *team = &self->request->team;
    cs_strain_listing own = *self->listing;
    own.pool = packed->pool;
    own.parts = NULL;
    for (int32_t i = 0, turn = 0; i < self->count; i++) {
        if (!self->files[i].wanted || turn++ % team->parts != team->part)
            continue;
        CS_TRY(cs_strain_poll(self->request));
        own.part_count = 0;
        if (cs_strain_list_file(&own, self->files[i].path) != CS_OK)
            break;
        const size_t before = packed->size;
        CS_TRY(cs_parts_pack(own.parts, own.part_count, packed));
        sizes[i] = (int64_t)(packed->size - before);
    }
    return CS_OK;
}

/* *all gets the packed parts of the files, in order, and `sizes` how much is each file's. */
static cs_status exchange_shares(lister *self, int64_t *sizes, uint8_t **all) {
    const cs_survey_team *team = &self->request->team;
    cs_packed_parts packed = {.pool = &self->scratch};
    int64_t *own_sizes = NULL, total = 0;
    CS_TRY(CS_HOST_ARRAY(&self->scratch, own_sizes, self->count));
    CS_TRY(CS_HOST_ARRAY(&self->scratch, packed.bytes, 0));
    CS_TRY(pack_share(self, own_sizes, &packed));
    memcpy(sizes, own_sizes, self->count * sizeof *sizes);
    CS_TRY(team->combine(team->context, CS_OK, (uint8_t *)sizes, self->count * sizeof *sizes));
    for (int32_t i = 0; i < self->count; i++)
        total += sizes[i];
    CS_TRY(CS_HOST_ARRAY(self->listing->pool, *all, total));
    for (int64_t i = 0, to = 0, from = 0; i < self->count; to += sizes[i], from += own_sizes[i++])
        memcpy(*all + to, packed.bytes + from, own_sizes[i]);
    return team->combine(team->context, CS_OK, *all, total);
}

/* Every process tries a file that another could not list, so that all fail with its message. */
static cs_status list_wanted(lister *self) {
    cs_strain_listing *listing = self->listing;
    int64_t *sizes = NULL;
    uint8_t *bytes = NULL;
    CS_TRY(CS_HOST_ARRAY(&self->scratch, sizes, self->count));
    if (self->request->team.parts > 1)
        CS_TRY(exchange_shares(self, sizes, &bytes));
    for (int64_t i = 0, at = 0; i < self->count; at += sizes[i++]) {
        const listed_file *file = &self->files[i];
        const int32_t first_part = listing->part_count;
        if (!file->wanted)
            continue;
        CS_TRY(cs_strain_poll(self->request));
        CS_TRY(sizes[i] > 0 ? cs_parts_unpack(bytes + at, file->path, listing)
                            : cs_strain_list_file(listing, file->path));
        compare_with_name(file, listing, first_part);
    }
    return CS_OK;
}

static cs_status refuse_to_open(cs_strain_cursor *cursor) {
    return cs_fail(CS_FAILED, "%s was taken to lie outside the span", cursor->part->name);
}

/* Such parts only tell how far each channel's files reach. */
static cs_status go_by_name(cs_strain_listing *listing, const listed_file *file) {
    static const cs_strain_format unopened = {.open = refuse_to_open};
    const file_series *series = file->series;
    for (int32_t i = series->first_part; i < series->first_part + series->part_count; i++) {
        const cs_strain_part like = listing->parts[i];
        if (i > series->first_part && strcmp(like.channel, listing->parts[i - 1].channel) == 0)
            continue;
        cs_strain_part part = {.name = file->path, .format = &unopened, .channel = like.channel};
        CS_TRY(cs_strain_part_set_times(&part, (double)file->named.start, 1.0 / like.rate,
                                        (double)(cs_span_length(file->named) * like.rate)));
        CS_TRY(cs_strain_listing_add(listing, part));
    }
    return CS_OK;
}

/* A name is believed only if others like it have proved true. */
static cs_status list_all(lister *self, cs_texts paths, cs_span span) {
    CS_TRY(CS_HOST_ARRAY(&self->scratch, self->files, paths.count));
    listed_file *const end = self->files + paths.count;
    for (int32_t i = 0; i < paths.count; i++)
        CS_TRY(cs_input_file_note(self->files[i].path = paths.items[i]));
    read_names(self, span);
    for (listed_file *file = self->files; file < end; file++)
        file->wanted = !file->outside;
    CS_TRY(list_wanted(self));
    for (listed_file *file = self->files; file < end; file++) {
        file->wanted = file->outside && (file->series->misnamed || file->series->part_count == 0);
        if (file->outside && !file->wanted)
            CS_TRY(go_by_name(self->listing, file));
    }
    return list_wanted(self);
}

cs_status cs_strain_list_files(cs_strain_listing *listing, const cs_strain_request *request,
                               cs_texts paths, cs_span span) {
    lister self = {.listing = listing, .request = request, .count = paths.count};
    const cs_status status = list_all(&self, paths, span);
    cs_pool_release(&self.scratch);
    if (status == CS_OK && listing->part_count == 0)
        return cs_fail(CS_BAD_INPUT, "%s holds no samples, not one whole second%s", paths.items[0],
                       paths.count > 1 ? ", nor do the other files" : "");
    return status;
}
