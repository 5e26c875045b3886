/* Strain in HDF5, as GWOSC publishes it, or as gwpy or PyCBC save a time series. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "io/hdf/series.h"
#include "io/strain/file.h"

#define GWOSC_STRAIN "strain/Strain"

enum { NAME_BYTES = 512, MAX_FLAGS = 32, MAX_DEPTH = 3 };

/* The attributes that hold a series' start and spacing, in each program's files. */
static const struct {
    const char *start, *spacing;
} conventions[] = {{"Xstart", "Xspacing"}, {"x0", "dx"}, {"start_time", "delta_t"}};

/* -1 if the object is no time series. */
static int convention_of(const cs_hdf *hdf, const char *object) {
    for (int i = 0; i < CS_COUNT_OF(conventions); i++)
        if (cs_hdf_has(hdf, CS_HDF_NAME("%s@%s", object, conventions[i].spacing)))
            return i;
    return -1;
}

typedef struct {
    const cs_hdf *hdf;
    cs_pool *pool;
    const char *wanted;
    const char *object, *channel; /* of the last series that suits */
    int matches, seen;
    char names[NAME_BYTES]; /* of those seen */
} series_search;

static cs_status consider(series_search *search, const char *object, const char *base_name) {
    const char *channel = base_name, *name = CS_HDF_NAME("%s@channel", object);
    if (cs_hdf_has(search->hdf, name))
        CS_TRY(cs_hdf_read_text(search->hdf, name, search->pool, &channel));
    const size_t used = strlen(search->names);
    snprintf(search->names + used, NAME_BYTES - used, "%s%s", used ? ", " : "", channel);
    search->seen++;
    const bool matches = !search->wanted || strcasecmp(search->wanted, channel) == 0 ||
                         strcasecmp(search->wanted, base_name) == 0;
    if (matches || search->matches == 0) {
        search->object = object;
        search->channel = channel;
    }
    search->matches += matches;
    return CS_OK;
}

/* `group` ends in a slash. */
static cs_status search_group(series_search *search, const char *group, int depth) {
    char **members = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_list(search->hdf, group, search->pool, &members, &count));
    for (int64_t i = 0; i < count; i++) {
        const char *object = NULL;
        cs_hdf_info info;
        CS_TRY(cs_text_format(search->pool, &object, "%s%s", group, members[i]));
        CS_TRY(cs_hdf_describe(search->hdf, object, &info));
        if (info.content == CS_HDF_HOLDS_GROUP && depth < MAX_DEPTH) {
            CS_TRY(cs_text_format(search->pool, &object, "%s/", object));
            CS_TRY(search_group(search, object, depth + 1));
        } else if (convention_of(search->hdf, object) >= 0) {
            CS_TRY(consider(search, object, members[i]));
        }
    }
    return CS_OK;
}

static cs_status find_series(cs_pool *pool, const cs_hdf *hdf, const char *channel,
                             cs_strain_part *file) {
    series_search search = {hdf, pool, .wanted = channel};
    CS_TRY(search_group(&search, "/", 1));
    if (search.seen == 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s holds no strain: neither GWOSC's " GWOSC_STRAIN
                       " nor a time series saved by gwpy",
                       file->name);
    /* A lone series that names no detector is whatever the user says it is. */
    const bool nameless = search.seen == 1 && !strchr(search.channel, ':');
    if (search.matches != 1 && !nameless)
        return cs_fail(CS_BAD_INPUT, "%s holds %s; give one of them as --channel-name%s%s",
                       file->name, search.names, channel ? ", not " : "", channel ? channel : "");
    file->object = search.object;
    file->channel = channel ? channel : search.channel;
    return CS_OK;
}

static cs_status name_gwosc_strain(cs_pool *pool, const cs_hdf *hdf, const char *channel,
                                   cs_strain_part *file) {
    file->object = GWOSC_STRAIN;
    file->channel = channel ? channel : "STRAIN";
    if (!cs_hdf_has(hdf, "meta/Detector"))
        return CS_OK;
    const char *detector = NULL;
    CS_TRY(cs_hdf_read_text(hdf, "meta/Detector", pool, &detector));
    return cs_text_format(pool, &file->channel, "%s:STRAIN", detector);
}

static cs_status read_times(const cs_hdf *hdf, cs_strain_part *file) {
    const char *object = file->object;
    cs_hdf_info series, stored_start;
    CS_TRY(cs_hdf_describe(hdf, object, &series));
    if (series.content != CS_HDF_HOLDS_REALS || series.rank != 1)
        return cs_fail(CS_BAD_INPUT, "%s: %s must be one column of real numbers", file->name,
                       object);
    const int convention = CS_MAX(convention_of(hdf, object), 0);
    const char *name = CS_HDF_NAME("%s@%s", object, conventions[convention].start);
    double start = 0, spacing = 0;
    CS_TRY(cs_hdf_read(hdf, CS_HDF_NAME("%s@%s", object, conventions[convention].spacing),
                       CS_HDF_DOUBLE, 1, &spacing));
    CS_TRY(cs_hdf_read(hdf, name, CS_HDF_DOUBLE, 1, &start));
    CS_TRY(cs_hdf_describe(hdf, name, &stored_start));
    if (stored_start.content == CS_HDF_HOLDS_REALS && stored_start.item_bytes < 8 &&
        start > 1 << 24)
        return cs_fail(CS_BAD_INPUT,
                       "%s: %s is a float32, which cannot hold a GPS time; save it as float64",
                       file->name, name);
    return cs_strain_part_set_times(file, start, spacing, (double)series.count);
}

static cs_status describe_open(cs_pool *pool, const cs_hdf *hdf, const char *channel,
                               cs_strain_part *file) {
    CS_TRY(cs_hdf_has(hdf, GWOSC_STRAIN) ? name_gwosc_strain(pool, hdf, channel, file)
                                         : find_series(pool, hdf, channel, file));
    return read_times(hdf, file);
}

typedef struct {
    const char *bits, *names;
} mask_place;

static const mask_place masks[] = {
    {"quality/simple/DQmask", "quality/simple/DQShortnames"},
    {"quality/injections/Injmask", "quality/injections/InjShortnames"}};

/* Adds the flag's bit to the one of `required` that goes with its mask. */
static cs_status require_flag(cs_pool *pool, const cs_hdf *hdf, const char *flag, size_t length,
                              uint32_t *required) {
    char known[NAME_BYTES] = "";
    for (int m = 0; m < CS_COUNT_OF(masks); m++) {
        char **names = NULL;
        int64_t count = 0;
        if (cs_hdf_has(hdf, masks[m].names))
            CS_TRY(cs_hdf_load_text(hdf, masks[m].names, MAX_FLAGS, pool, &names, &count));
        for (int64_t bit = 0; bit < count; bit++) {
            if (strlen(names[bit]) == length && strncasecmp(names[bit], flag, length) == 0) {
                required[m] |= 1U << bit;
                return CS_OK;
            }
            const size_t used = strlen(known);
            snprintf(known + used, sizeof known - used, " %s", names[bit]);
        }
    }
    if (length == 4 && strncasecmp(flag, "DATA", length) == 0)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "--quality-flags: %s has no flag %.*s; it has:%s", hdf->path,
                   (int)length, flag, known);
}

static cs_status rule_out_flagged(cs_pool *pool, const cs_strain_cursor *cursor,
                                  const char *flags) {
    const cs_strain_part *file = cursor->part;
    uint32_t required[CS_COUNT_OF(masks)] = {1}; /* the first bit always means "data present" */
    while (*(flags += strspn(flags, ", "))) {
        const size_t length = strcspn(flags, ", ");
        CS_TRY(require_flag(pool, cursor->state, flags, length, required));
        flags += length;
    }
    const int64_t seconds = cs_span_length(file->used);
    const int64_t first = file->used.start - file->span.start + (file->first_sample > 0);
    uint32_t *bits = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, bits, seconds));
    for (int m = 0; m < CS_COUNT_OF(masks); m++) {
        if (!required[m])
            continue;
        CS_TRY(cs_hdf_read_rows(cursor->state, masks[m].bits, CS_HDF_UINT32, first, seconds, bits));
        for (int64_t i = 0; i < seconds; i++)
            if ((bits[i] & required[m]) != required[m])
                file->states[i] = CS_SECOND_FLAGGED;
    }
    return CS_OK;
}

static cs_status rule_out(cs_strain_cursor *cursor, const char *quality_flags) {
    if (!cs_hdf_has(cursor->state, masks[0].bits))
        return cs_strain_part_lacks_flags(cursor->part, quality_flags);
    cs_pool pool = {0};
    const cs_status status = rule_out_flagged(&pool, cursor, quality_flags);
    cs_pool_release(&pool);
    return status;
}

static cs_status open_file(cs_strain_cursor *cursor) {
    return cs_hdf_open(cursor->part->name, cursor->state);
}

static cs_status read_samples(cs_strain_cursor *cursor, cs_span span, double *samples) {
    const cs_strain_part *file = cursor->part;
    return cs_hdf_read_series(cursor->state, file->object,
                              file->first_sample + (span.start - file->span.start) * file->rate,
                              cs_span_length(span) * file->rate, cursor->threads, samples);
}

static void close_file(cs_strain_cursor *cursor) {
    cs_hdf_close(cursor->state);
}

static const cs_strain_format format = {sizeof(cs_hdf), open_file, rule_out, read_samples,
                                        close_file};

cs_status cs_hdf_strain_describe(cs_pool *pool, const char *channel, cs_strain_part *file) {
    file->format = &format;
    cs_hdf hdf = {0};
    cs_status status = cs_hdf_open(file->name, &hdf);
    if (status == CS_OK)
        status = describe_open(pool, &hdf, channel, file);
    cs_hdf_close(&hdf);
    return status;
}
