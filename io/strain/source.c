/* The strain files that the options name, and the tables that go with them. */
#include <regex.h>
#include <string.h>
#include <strings.h>

#include "io/psd_file.h"
#include "io/strain.h"
#include "io/strain/file.h"
#include "io/strain/tables.h"
#include "lib/options/words.h"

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
    return options->frame_sieve ? sieve(options->frame_sieve, paths) : CS_OK;
}

static cs_status read_tables(const cs_strain_options *options, cs_pool *pool,
                             cs_strain_contents *contents) {
    if (options->psd.psd_file || options->psd.asd_file) {
        cs_noise_curve *curve;
        CS_TRY(CS_HOST_ARRAY(pool, curve, 1));
        CS_TRY(cs_noise_curve_load(pool, &options->psd, curve));
        contents->noise_curve = curve;
    }
    if (options->gating_file)
        CS_TRY(
            cs_gate_file_read(pool, options->gating_file, &contents->gates, &contents->gate_count));
    if (options->segment_file) {
        cs_intervals *segments;
        CS_TRY(CS_HOST_ARRAY(pool, segments, 1));
        CS_TRY(cs_segment_file_read(pool, options->segment_file, segments));
        contents->segments = segments;
    }
    const char *const tables[] = {options->segment_file, options->gating_file,
                                  options->psd.psd_file, options->psd.asd_file};
    for (int i = 0; i < CS_COUNT_OF(tables); i++)
        if (tables[i])
            CS_TRY(cs_words_add(pool, &contents->side_files, tables[i], ""));
    return CS_OK;
}

static cs_status list(const void *context, const cs_strain_request *request, cs_pool *pool,
                      cs_strain_contents *contents) {
    (void)context;
    const cs_strain_options *options = request->options;
    cs_texts paths = {0};
    CS_TRY(cs_psd_file_check_name(options->psd_output));
    CS_TRY(gather_paths(options, pool, &contents->side_files, &paths));
    CS_TRY(read_tables(options, pool, contents));
    CS_TRY(CS_HOST_ARRAY(pool, contents->parts, paths.count));
    for (int32_t i = 0; i < paths.count; i++) {
        CS_TRY(cs_strain_poll(request));
        CS_TRY(cs_strain_file_describe(pool, paths.items[i], options->channel_name,
                                       &contents->parts[i]));
    }
    contents->part_count = paths.count;
    return CS_OK;
}

const cs_strain_source cs_strain_files = {list, NULL};
