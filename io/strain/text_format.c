/* Strain as GWOSC publishes it in text, plain or gzipped: one sample a line, under
 *
 *     # Gravitational wave strain for GW150914_R1 for H1 (see http://losc.ligo.org)
 *     # This file has 4096 samples per second
 *     # starting GPS 1126259447 duration 32
 *
 * Text cannot be entered in the middle, so opening a file reads all of it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "io/strain.h"
#include "io/strain/file.h"
#include "io/text/lines.h"
#include "io/text/stream.h"

/* Four times GWOSC's largest files. */
enum { MAX_SAMPLES = 1 << 28, MAX_BYTES_A_SAMPLE = 32 };
static const int64_t MAX_BYTES = (int64_t)MAX_SAMPLES * MAX_BYTES_A_SAMPLE;

typedef struct {
    const char *detector;
    double rate, start, duration; /* NaN until found */
} header;

static double number_at(const char *text) {
    char *end = NULL;
    const double value = strtod(text, &end);
    return end > text ? value : NAN;
}

static void take_comment(const cs_text_line *line, header *head) {
    char text[256];
    snprintf(text, sizeof text, "%.*s", (int)CS_MIN(line->length, sizeof text), line->text);
    const char *rate = strcasestr(text, "has "), *start = strcasestr(text, "starting GPS");
    const char *duration = strcasestr(text, "duration");
    if (rate && strcasestr(rate, "samples per second"))
        head->rate = number_at(rate + strlen("has"));
    if (start && duration) {
        head->start = number_at(start + strlen("starting GPS"));
        head->duration = number_at(duration + strlen("duration"));
    }
    if (!head->detector)
        head->detector = cs_detector_named_in(text);
}

static cs_status read_header(const char *path, header *head) {
    *head = (header){NULL, NAN, NAN, NAN};
    cs_text_stream in = {0};
    const cs_status status = cs_text_stream_open(path, MAX_BYTES, &in);
    cs_text_line line = {.rest = in.block};
    while (status == CS_OK && cs_text_next_line(&line) && line.is_comment)
        take_comment(&line, head);
    cs_text_stream_close(&in);
    return status;
}

bool cs_is_text_strain(const char *path) {
    header head;
    struct stat about; /* a look into a pipe would take its first lines from their reader */
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && read_header(path, &head) == CS_OK &&
           !(isnan(head.rate) && isnan(head.start));
}

typedef struct {
    cs_pool pool;
    double *samples;
} loaded_file;

static cs_status take_sample(const char *path, const cs_text_line *line, double *sample) {
    char *end = NULL;
    *sample = strtod(line->text, &end);
    if (end == line->text || end + strspn(end, " \t,;") != line->text + line->length)
        return cs_fail(CS_BAD_INPUT, "%s, line %lld: \"%.*s\" is not one sample of strain", path,
                       (long long)line->number, (int)CS_MIN(line->length, 60), line->text);
    return CS_OK;
}

static cs_status load(const cs_strain_part *part, cs_text_stream *in, loaded_file *file) {
    const int64_t expected = part->end_sample - part->first_sample;
    int64_t count = 0;
    cs_text_line line = {0};
    CS_TRY(cs_text_stream_open(part->name, MAX_BYTES, in));
    while (in->size > 0 && count <= expected) {
        /* As the samples come, since a header can claim gigabytes. */
        CS_TRY(CS_GROW_HOST_ARRAY(&file->pool, file->samples, count + in->size));
        for (line.rest = in->block; count <= expected && cs_text_next_line(&line);)
            if (!line.is_comment)
                CS_TRY(take_sample(part->name, &line, &file->samples[count++]));
        CS_TRY(cs_text_stream_next(in));
    }
    if (count != expected)
        return cs_fail(CS_BAD_INPUT,
                       "%s has %s%lld samples, but its header promises %lld; fetch it again, or "
                       "correct the header's duration",
                       part->name, count > expected ? "more than " : "",
                       (long long)CS_MIN(count, expected), (long long)expected);
    return CS_OK;
}

static cs_status open_file(cs_strain_cursor *cursor) {
    cs_text_stream in = {0};
    const cs_status status = load(cursor->part, &in, cursor->state);
    cs_text_stream_close(&in);
    return status;
}

static cs_status read_samples(cs_strain_cursor *cursor, int64_t first, int64_t count,
                              double *samples) {
    const loaded_file *file = cursor->state;
    memcpy(samples, file->samples + first, count * sizeof *samples);
    return CS_OK;
}

static void close_file(cs_strain_cursor *cursor) {
    cs_pool_release(&((loaded_file *)cursor->state)->pool);
}

const cs_strain_format cs_text_strain_format = {sizeof(loaded_file), open_file, NULL, read_samples,
                                                close_file};

cs_status cs_text_strain_list(cs_strain_listing *listing, const char *path) {
    header head;
    CS_TRY(read_header(path, &head));
    const double samples = round(head.duration * head.rate);
    if (!(head.rate > 0 && samples >= 0) || isnan(head.start))
        return cs_fail(CS_BAD_INPUT,
                       "%s: its header needs both \"# This file has N samples per second\" and "
                       "\"# starting GPS T duration D\"",
                       path);
    if (samples > MAX_SAMPLES)
        return cs_fail(CS_BAD_INPUT,
                       "%s claims %.0f samples; the limit for text is %d, so split it or use HDF5",
                       path, samples, MAX_SAMPLES);
    cs_held_channel held = {.name = "STRAIN", .takes_any_name = true};
    if (head.detector)
        CS_TRY(cs_text_format(listing->pool, &held.name, "%s:STRAIN", head.detector));
    CS_TRY(cs_channels_choose(listing, path, &held, 1));
    cs_strain_part part = {.name = path, .format = &cs_text_strain_format, .channel = held.chosen};
    CS_TRY(cs_strain_part_set_times(&part, head.start, 1 / head.rate, samples));
    return cs_strain_listing_add(listing, part);
}
