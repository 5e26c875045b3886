#include "io/strain/catalog.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DETECTOR = 8 };

/* What the options ask for, with --pad-data; without bounds where they give none. */
static cs_span requested_span(const cs_strain_options *options) {
    const int pad = options->condition.pad_data;
    return (cs_span){options->gps_start_time ? options->gps_start_time - pad : 0,
                     options->gps_end_time ? options->gps_end_time + pad : INT64_MAX};
}

static bool is_cache(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension &&
           (strcasecmp(extension, ".lcf") == 0 || strcasecmp(extension, ".cache") == 0);
}

static cs_status sieve(const char *pattern, cs_paths *paths) {
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return cs_fail(CS_BAD_INPUT, "--frame-sieve %s is not a regular expression", pattern);
    int32_t kept = 0;
    for (int32_t i = 0; i < paths->count; i++)
        if (regexec(&expression, paths->items[i], 0, NULL, 0) == 0)
            paths->items[kept++] = paths->items[i];
    regfree(&expression);
    paths->count = kept;
    return kept ? CS_OK : cs_fail(CS_BAD_INPUT, "--frame-sieve %s matches no file", pattern);
}

static cs_status gather_paths(cs_strain *strain, cs_paths *paths) {
    const cs_strain_options *options = &strain->options;
    cs_pool *pool = &strain->pool;
    for (int i = 0; i < options->frame_file_count; i++) {
        const char *path = options->frame_files[i];
        CS_TRY(cs_paths_add(pool, is_cache(path) ? &strain->caches : paths, path));
    }
    for (int i = 0; i < options->frame_cache_count; i++)
        CS_TRY(cs_paths_add(pool, &strain->caches, options->frame_caches[i]));
    for (int32_t i = 0; i < strain->caches.count; i++)
        CS_TRY(cs_frame_cache_read(pool, strain->caches.items[i], requested_span(options), paths));
    if (paths->count == 0 && strain->caches.count > 0)
        return cs_fail(CS_BAD_INPUT, "%s lists no file between --gps-start-time and --gps-end-time",
                       strain->caches.items[0]);
    if (paths->count == 0)
        return cs_fail(CS_BAD_INPUT, "there is no strain; give --frame-files or --frame-cache");
    return options->frame_sieve ? sieve(options->frame_sieve, paths) : CS_OK;
}

/* Ties go by path, so that the order in which the files were named does not matter. */
static int by_time(const void *left, const void *right) {
    const cs_strain_file *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->span.end != b->span.end)
        return a->span.end > b->span.end ? -1 : 1;
    return strcmp(a->path, b->path);
}

static cs_status settle_span(cs_strain *strain) {
    const cs_strain_options *options = &strain->options;
    const int pad = options->condition.pad_data;
    cs_span held = strain->files[0].span;
    for (int32_t i = 1; i < strain->file_count; i++)
        held.end = CS_MAX(held.end, strain->files[i].span.end);
    const cs_span most = cs_span_widen(held, -pad, -pad);
    if (cs_span_length(most) <= 0)
        return cs_fail(CS_BAD_INPUT,
                       "the files hold %lld s, and --pad-data %d at each end leaves nothing; give "
                       "more strain, or a smaller pad",
                       (long long)cs_span_length(held), pad);
    const cs_span span = {options->gps_start_time ? options->gps_start_time : most.start,
                          options->gps_end_time ? options->gps_end_time : most.end};
    if (span.start < most.start || span.end > most.end || cs_span_length(span) <= 0)
        return cs_fail(CS_BAD_INPUT,
                       "GPS %lld to %lld is asked for, but the files hold %lld to %lld; with "
                       "--pad-data %d, --gps-start-time and --gps-end-time can reach from %lld to "
                       "%lld",
                       (long long)span.start, (long long)span.end, (long long)held.start,
                       (long long)held.end, pad, (long long)most.start, (long long)most.end);
    strain->plan.span = span;
    strain->padded = cs_span_widen(span, pad, pad);
    return CS_OK;
}

static cs_status keep_files_in_span(cs_strain *strain) {
    int32_t kept = 0;
    for (int32_t i = 0; i < strain->file_count; i++) {
        cs_strain_file file = strain->files[i];
        file.used = cs_span_overlap(file.span, strain->padded);
        if (cs_span_length(file.used) > 0) {
            strain->files[kept++] = file;
            strain->state_count += cs_span_length(file.used);
        }
    }
    strain->file_count = kept;
    if (kept == 0)
        return cs_fail(CS_BAD_INPUT, "no file holds any of GPS %lld to %lld",
                       (long long)strain->plan.span.start, (long long)strain->plan.span.end);
    if (strain->state_count > CS_MAX_STRAIN_SECONDS)
        return cs_fail(CS_BAD_INPUT,
                       "the files hold %lld s of strain; the limit is a year, %d s, so narrow "
                       "--gps-start-time and --gps-end-time",
                       (long long)strain->state_count, CS_MAX_STRAIN_SECONDS);
    CS_TRY(CS_HOST_ARRAY(&strain->pool, strain->states, strain->state_count));
    uint8_t *states = strain->states;
    for (int32_t i = 0; i < kept; states += cs_span_length(strain->files[i++].used))
        strain->files[i].states = states;
    return CS_OK;
}

static cs_status settle_detector(cs_strain *strain) {
    const char *named = strain->options.channel_name;
    const char *channel = strain->plan.channel = named ? named : strain->files[0].channel;
    char *detector = NULL;
    CS_TRY(CS_HOST_ARRAY(&strain->pool, detector, MAX_DETECTOR + 1));
    size_t length = 0;
    for (; length < MAX_DETECTOR && isalnum((unsigned char)channel[length]); length++)
        detector[length] = (char)toupper((unsigned char)channel[length]);
    if (length == 0 || channel[length] != ':')
        return cs_fail(CS_BAD_INPUT,
                       "the channel %s names no detector; give --channel-name like H1:STRAIN",
                       channel);
    strain->plan.detector = detector;
    for (int32_t i = 0; i < strain->file_count; i++)
        if (strncasecmp(strain->files[i].channel, channel, length + 1) != 0)
            return cs_fail(CS_BAD_INPUT, "%s holds %s, but %s is %s; one run searches one detector",
                           strain->files[i].path, strain->files[i].channel,
                           named ? "--channel-name" : "another file's channel", channel);
    return CS_OK;
}

static cs_status check_rates(const cs_strain *strain) {
    const cs_strain_file *first = strain->files;
    const int wanted = strain->options.condition.sample_rate;
    for (const cs_strain_file *file = first; file < first + strain->file_count; file++)
        if (file->rate != first->rate)
            return cs_fail(CS_BAD_INPUT,
                           "%s is at %d Hz but %s is at %d Hz; give files of one rate", first->path,
                           first->rate, file->path, file->rate);
    if (first->rate % wanted != 0)
        return cs_fail(CS_BAD_INPUT,
                       "%s is at %d Hz, which is not a whole multiple of --sample-rate %d; give "
                       "that rate, or a whole fraction of it",
                       first->path, first->rate, wanted);
    return CS_OK;
}

cs_status cs_strain_list_files(cs_strain *strain) {
    cs_paths paths = {0};
    CS_TRY(gather_paths(strain, &paths));
    CS_TRY(CS_HOST_ARRAY(&strain->pool, strain->files, paths.count));
    for (int32_t i = 0; i < paths.count; i++) {
        CS_TRY(cs_strain_poll(strain));
        CS_TRY(cs_strain_file_describe(&strain->pool, paths.items[i], strain->options.channel_name,
                                       &strain->files[i]));
    }
    strain->file_count = paths.count;
    qsort(strain->files, paths.count, sizeof *strain->files, by_time);
    CS_TRY(settle_span(strain));
    CS_TRY(keep_files_in_span(strain));
    CS_TRY(settle_detector(strain));
    return check_rates(strain);
}
