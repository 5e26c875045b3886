/* The strain files that the options name, and the tables that go with them. */
#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "io/psd_file.h"
#include "io/strain.h"
#include "io/strain/file.h"
#include "io/strain/tables.h"
#include "lib/options/words.h"

/* What the options ask for, with --pad-data; without bounds where they give none. */
static cs_span requested_span(const cs_strain_options *options) {
    const int pad = options->condition.pad_data;
    return (cs_span){options->gps_start_time ? options->gps_start_time - pad : INT64_MIN,
                     options->gps_end_time ? options->gps_end_time + pad : INT64_MAX};
}

static bool is_cache(const char *path) {
    static const char *const patterns[] = {"*.lcf", "*.cache", "*.lcf.gz", "*.cache.gz"};
    for (int i = 0; i < CS_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static cs_status sieve(const char *pattern, cs_texts *paths) {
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

static cs_status gather_paths(const cs_strain_options *options, cs_pool *pool, cs_texts *caches,
                              cs_texts *paths) {
    for (int i = 0; i < options->frame_files.count; i++) {
        const char *path = options->frame_files.items[i];
        CS_TRY(cs_words_add(pool, is_cache(path) ? caches : paths, path, ""));
    }
    for (int i = 0; i < options->frame_caches.count; i++)
        CS_TRY(cs_words_add(pool, caches, options->frame_caches.items[i], ""));
    for (int32_t i = 0; i < caches->count; i++)
        CS_TRY(cs_frame_cache_read(pool, caches->items[i], requested_span(options), paths));
    if (paths->count == 0 && caches->count > 0)
        return cs_fail(CS_BAD_INPUT, "%s lists no file between --gps-start-time and --gps-end-time",
                       caches->items[0]);
    if (paths->count == 0)
        return cs_fail(CS_BAD_INPUT, "there is no strain; give --frame-files or --frame-cache");
    if (options->frame_sieve)
        CS_TRY(sieve(options->frame_sieve, paths));
    return cs_urls_to_paths(pool, paths);
}

static cs_status read_segments(const cs_strain_options *options, cs_pool *pool,
                               cs_strain_contents *contents) {
    const char *channel = contents->channel ? contents->channel : options->channel_name, *detector;
    if (!channel || !strchr(channel, ':'))
        channel = contents->parts[0].channel;
    CS_TRY(cs_text_format(pool, &detector, "%.*s", (int)strcspn(channel, ":"), channel));
    cs_intervals *segments;
    CS_TRY(CS_HOST_ARRAY(pool, segments, 1));
    contents->segments = segments;
    return cs_segment_file_read(pool, options->segment_file, detector, options->segment_names,
                                segments);
}

static cs_status read_tables(const cs_strain_options *options, cs_pool *pool,
                             cs_strain_contents *contents) {
    CS_TRY(cs_psd_file_check_name(options->psd_output));
    if (options->psd.psd_file || options->psd.asd_file) {
        cs_noise_curve *curve;
        CS_TRY(CS_HOST_ARRAY(pool, curve, 1));
        CS_TRY(cs_noise_curve_load(pool, &options->psd, curve));
        contents->noise_curve = curve;
    }
    if (options->gating_file)
        CS_TRY(
            cs_gate_file_read(pool, options->gating_file, &contents->gates, &contents->gate_count));
    if (options->segment_file)
        CS_TRY(read_segments(options, pool, contents));
    const char *const tables[] = {options->segment_file, options->gating_file,
                                  options->psd.psd_file, options->psd.asd_file};
    for (int i = 0; i < CS_COUNT_OF(tables); i++)
        if (tables[i])
            CS_TRY(cs_words_add(pool, &contents->side_files, tables[i], ""));
    return CS_OK;
}

static cs_status list_files(const void *context, const cs_strain_request *request, cs_pool *pool,
                            cs_strain_contents *contents) {
    (void)context;
    const cs_strain_options *options = request->options;
    const char *channel = options->channel_name;
    cs_strain_listing listing = {.pool = pool, .wanted = {&channel, channel != NULL}};
    cs_texts paths = {0};
    CS_TRY(gather_paths(options, pool, &contents->side_files, &paths));
    CS_TRY(cs_strain_list_files(&listing, request, paths, requested_span(options)));
    contents->parts = listing.parts;
    contents->part_count = listing.part_count;
    return read_tables(options, pool, contents);
}

const cs_strain_source cs_strain_files = {list_files, NULL};

static int compare_detectors(const cs_strain_part *a, const cs_strain_part *b) {
    return strncasecmp(a->channel, b->channel, strcspn(a->channel, ":") + 1);
}

static int by_detector(const void *left, const void *right) {
    const cs_strain_part *a = left, *b = right;
    const int order = compare_detectors(a, b);
    return order ? order
                 : (a->first_sample > b->first_sample) - (a->first_sample < b->first_sample);
}

static cs_status describe_detector(cs_pool *pool, cs_detector_files *files) {
    const cs_strain_part *first = files->parts, *end = first + files->part_count;
    const size_t length = strcspn(first->channel, ":");
    char *detector = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, detector, length + 1));
    for (size_t i = 0; i < length; i++)
        detector[i] = (char)toupper((unsigned char)first->channel[i]);
    files->detector = detector;
    files->channel = first->channel;
    files->rate = first->rate;
    for (const cs_strain_part *part = first; part < end;) {
        const int64_t start = part->span.start;
        int64_t reached = part->end_sample;
        for (; part < end && part->rate == first->rate && part->first_sample <= reached; part++)
            reached = CS_MAX(reached, part->end_sample);
        if (part < end && part->rate != first->rate)
            return cs_fail(CS_BAD_INPUT,
                           "%s is at %d Hz but %s is at %d Hz; give files of one rate", first->name,
                           first->rate, part->name, part->rate);
        const int64_t stop = cs_second_of(reached, first->rate);
        if (stop > start)
            CS_TRY(cs_intervals_add(pool, &files->held, (double)start, (double)stop));
    }
    if (files->held.count == 0)
        return cs_fail(CS_BAD_INPUT, "%s holds not one whole second of strain", first->name);
    return CS_OK;
}

cs_status cs_strain_parts_by_detector(cs_pool *pool, cs_strain_part *parts, int32_t part_count,
                                      cs_detector_files **list, int *count) {
    qsort(parts, part_count, sizeof *parts, by_detector);
    *list = NULL;
    *count = 0;
    for (int32_t first = 0, end = 0; first < part_count; first = end) {
        while (end < part_count && compare_detectors(&parts[first], &parts[end]) == 0)
            end++;
        CS_TRY(CS_GROW_HOST_ARRAY(pool, *list, *count + 1));
        cs_detector_files *files = &(*list)[(*count)++];
        *files = (cs_detector_files){.parts = parts + first, .part_count = end - first};
        CS_TRY(describe_detector(pool, files));
    }
    return CS_OK;
}

cs_status cs_strain_files_by_detector(cs_pool *pool, const cs_strain_options *options,
                                      cs_texts channels, cs_survey_team team,
                                      cs_detector_files **list, int *count) {
    cs_strain_listing listing = {.pool = pool, .wanted = channels, .every_detector = true};
    cs_texts caches = {0}, paths = {0};
    CS_TRY(gather_paths(options, pool, &caches, &paths));
    const cs_strain_request request = {.options = options, .team = team};
    CS_TRY(cs_strain_list_files(&listing, &request, paths, requested_span(options)));
    CS_TRY(cs_strain_parts_by_detector(pool, listing.parts, listing.part_count, list, count));
    for (int d = 0; d < *count; d++)
        (*list)[d].caches = caches;
    return CS_OK;
}

static cs_status list_detector(const void *context, const cs_strain_request *request, cs_pool *pool,
                               cs_strain_contents *contents) {
    const cs_detector_files *files = context;
    for (int i = 0; i < files->caches.count; i++)
        CS_TRY(cs_words_add(pool, &contents->side_files, files->caches.items[i], ""));
    CS_TRY(CS_HOST_ARRAY(pool, contents->parts, files->part_count));
    memcpy(contents->parts, files->parts, files->part_count * sizeof *files->parts);
    contents->part_count = files->part_count;
    contents->channel = files->channel;
    return read_tables(request->options, pool, contents);
}

cs_strain_source cs_strain_of_detector(const cs_detector_files *files) {
    return (cs_strain_source){list_detector, files};
}
