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
    cs_held_channel *held; /* whose objects are their datasets' names */
    int64_t count;
} series_search;

static cs_status add_series(series_search *search, cs_held_channel series) {
    CS_TRY(CS_GROW_HOST_ARRAY(search->pool, search->held, search->count + 1));
    search->held[search->count++] = series;
    return CS_OK;
}

static cs_status consider(series_search *search, const char *object, const char *base_name) {
    cs_held_channel series = {.name = base_name, .alias = base_name, .object = object};
    const char *name = CS_HDF_NAME("%s@channel", object), *detector = cs_detector_named_in(object);
    if (cs_hdf_has(search->hdf, name)) {
        CS_TRY(cs_hdf_read_text(search->hdf, name, search->pool, &series.name));
    } else if (detector && !base_name[strspn(base_name, "0123456789")]) {
        /* Mock data challenges keep each stretch under its detector and start, as H1/1238166018. */
        CS_TRY(cs_text_format(search->pool, &series.name, "%s:STRAIN", detector));
    }
    return add_series(search, series);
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

static cs_status find_series(series_search *search) {
    if (!cs_hdf_has(search->hdf, GWOSC_STRAIN))
        return search_group(search, "/", 1);
    cs_held_channel series = {.name = "STRAIN", .takes_any_name = true, .object = GWOSC_STRAIN};
    if (cs_hdf_has(search->hdf, "meta/Detector")) {
        CS_TRY(cs_hdf_read_text(search->hdf, "meta/Detector", search->pool, &series.name));
        CS_TRY(cs_text_format(search->pool, &series.name, "%s:STRAIN", series.name));
    }
    return add_series(search, series);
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
        fabs(start) > 1 << 24)
        return cs_fail(CS_BAD_INPUT,
                       "%s: %s is a float32, which cannot hold a GPS time; save it as float64",
                       file->name, name);
    return cs_strain_part_set_times(file, start, spacing, (double)series.count);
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

static cs_status rule_out_flagged(cs_pool *pool, const cs_strain_cursor *cursor, const char *flags,
                                  cs_span span, uint8_t *states) {
    const cs_strain_part *file = cursor->part;
    uint32_t required[CS_COUNT_OF(masks)] = {1}; /* the first bit always means "data present" */
    while (*(flags += strspn(flags, ", "))) {
        const size_t length = strcspn(flags, ", ");
        CS_TRY(require_flag(pool, cursor->state, flags, length, required));
        flags += length;
    }
    const int64_t seconds = cs_span_length(span);
    const int64_t first = span.start - cs_second_of(file->first_sample, file->rate);
    uint32_t *bits = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, bits, seconds));
    for (int m = 0; m < CS_COUNT_OF(masks); m++) {
        if (!required[m])
            continue;
        cs_hdf_info mask;
        CS_TRY(cs_hdf_describe(cursor->state, masks[m].bits, &mask));
        /* A series that ends in mid-second may have no flags for that; the last ones then hold. */
        const bool ends_early = span.start >= file->span.end && first == mask.count && first > 0;
        CS_TRY(cs_hdf_read_rows(cursor->state, masks[m].bits, CS_HDF_UINT32, first - ends_early,
                                seconds, bits));
        for (int64_t i = 0; i < seconds; i++)
            if ((bits[i] & required[m]) != required[m])
                states[i] = CS_SECOND_FLAGGED;
    }
    return CS_OK;
}

static cs_status rule_out(cs_strain_cursor *cursor, const char *quality_flags, cs_span seconds,
                          uint8_t *states) {
    if (!cs_hdf_has(cursor->state, masks[0].bits))
        return cs_strain_part_lacks_flags(cursor->part, quality_flags);
    cs_pool pool = {0};
    const cs_status status = rule_out_flagged(&pool, cursor, quality_flags, seconds, states);
    cs_pool_release(&pool);
    return status;
}

static cs_status open_file(cs_strain_cursor *cursor) {
    return cs_hdf_open(cursor->part->name, cursor->state);
}

static cs_status read_samples(cs_strain_cursor *cursor, int64_t first, int64_t count,
                              double *samples) {
    return cs_hdf_read_series(cursor->state, cursor->part->object, first, count, cursor->threads,
                              samples);
}

static void close_file(cs_strain_cursor *cursor) {
    cs_hdf_close(cursor->state);
}

const cs_strain_format cs_hdf_strain_format = {sizeof(cs_hdf), open_file, rule_out, read_samples,
                                               close_file};

/* Series of one name are a channel's stretches only if they hold different times. */
static cs_status check_apart(const cs_strain_listing *listing, const cs_strain_part *part) {
    for (int32_t i = listing->part_count - 1; i >= 0 && listing->parts[i].name == part->name; i--) {
        const cs_strain_part *other = &listing->parts[i];
        if (strcmp(other->channel, part->channel) == 0 &&
            cs_span_length(cs_span_overlap(other->span, part->span)) > 0)
            return cs_fail(CS_BAD_INPUT,
                           "%s holds %s twice for the same times, as %s and %s; keep one of them",
                           part->name, part->channel, (const char *)other->object,
                           (const char *)part->object);
    }
    return CS_OK;
}

static cs_status list_open(cs_strain_listing *listing, const cs_hdf *hdf, const char *path) {
    series_search search = {.hdf = hdf, .pool = listing->pool};
    CS_TRY(find_series(&search));
    if (search.count == 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s holds no strain: neither GWOSC's " GWOSC_STRAIN
                       " nor a time series saved by gwpy",
                       path);
    CS_TRY(cs_channels_choose(listing, path, search.held, search.count));
    for (const cs_held_channel *held = search.held; held < search.held + search.count; held++) {
        if (!held->chosen)
            continue;
        cs_strain_part part = {.name = path,
                               .format = &cs_hdf_strain_format,
                               .object = held->object,
                               .object_size = strlen(held->object) + 1,
                               .channel = held->chosen};
        CS_TRY(read_times(hdf, &part));
        CS_TRY(check_apart(listing, &part));
        CS_TRY(cs_strain_listing_add(listing, part));
    }
    return CS_OK;
}

cs_status cs_hdf_strain_list(cs_strain_listing *listing, const char *path) {
    cs_hdf hdf = {0};
    cs_status status = cs_hdf_open(path, &hdf);
    if (status == CS_OK)
        status = list_open(listing, &hdf, path);
    cs_hdf_close(&hdf);
    return status;
}
