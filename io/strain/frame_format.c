/* Strain in .gwf frames, through libframel. */
#include "io/strain/file.h"

#ifndef CS_HAVE_FRAMEL

cs_status cs_frame_strain_describe(cs_pool *pool, const char *channel, cs_strain_part *file) {
    (void)pool;
    (void)channel;
    return cs_fail(CS_BAD_INPUT,
                   "%s is a frame file, and this build cannot read those; install libframel (conda "
                   "install -c conda-forge libframel) and build again with CMAKE_PREFIX_PATH set "
                   "to where it is, or give the strain as HDF5",
                   file->name);
}

#else

#include <FrameL.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

/* libframel keeps its errors and buffers in globals. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    FrFile *file;
    FrVect *vector;
} open_frames;

static open_frames *state_of(const cs_strain_cursor *cursor) {
    return cursor->state;
}

static cs_span frame_span(const FrTOC *contents, int frame) {
    const double start = contents->GTimeS[frame] + 1e-9 * contents->GTimeN[frame];
    return (cs_span){llround(start), llround(start + contents->dt[frame])};
}

static cs_status open_locked(cs_strain_cursor *cursor) {
    const char *path = cursor->part->name;
    /* libframel would take a path with a blank for two; it reads from a handle as well. */
    FrIO *handle = FrIOOpenR((char *)path);
    FrFile *frames = state_of(cursor)->file = handle ? FrFileINewFd(handle) : NULL;
    const FrTOC *contents = frames ? FrTOCReadFull(frames) : NULL;
    if (!contents || frames->error != FR_OK || contents->nFrame < 1)
        return cs_fail(CS_BAD_INPUT, "%s is cut short or damaged: it has no list of frames", path);
    for (int frame = 0; frame < contents->nFrame; frame++)
        if (contents->GTimeN[frame] != 0 || !(contents->dt[frame] >= 1) ||
            contents->dt[frame] > CS_MAX_STRAIN_SECONDS ||
            contents->dt[frame] != round(contents->dt[frame]))
            return cs_fail(CS_BAD_INPUT, "%s: frame %d does not start and end on whole seconds",
                           path, frame);
    return CS_OK;
}

static cs_status open_file(cs_strain_cursor *cursor) {
    pthread_mutex_lock(&library_lock);
    const cs_status status = open_locked(cursor);
    pthread_mutex_unlock(&library_lock);
    return status;
}

static void drop_vector(cs_strain_cursor *cursor) {
    if (state_of(cursor)->vector)
        FrVectFree(state_of(cursor)->vector);
    state_of(cursor)->vector = NULL;
}

static void close_file(cs_strain_cursor *cursor) {
    pthread_mutex_lock(&library_lock);
    drop_vector(cursor);
    if (state_of(cursor)->file)
        FrFileIEnd(state_of(cursor)->file);
    state_of(cursor)->file = NULL;
    pthread_mutex_unlock(&library_lock);
}

static const FrTOC *contents_of(const cs_strain_cursor *cursor) {
    return state_of(cursor)->file->toc;
}

/* A frame is compressed as a whole, so the cursor keeps the last one that it unpacked. */
static cs_status load_frame(cs_strain_cursor *cursor, cs_span span) {
    const cs_strain_part *file = cursor->part;
    const double seconds = (double)cs_span_length(span);
    pthread_mutex_lock(&library_lock);
    drop_vector(cursor);
    const FrVect *vector = state_of(cursor)->vector =
        FrFileIGetVectD(state_of(cursor)->file, (char *)file->object, (double)span.start, seconds);
    pthread_mutex_unlock(&library_lock);
    /* libframel fills in missing samples, and then chains a second vector to say which. */
    if (!vector || vector->next || vector->type != FR_VECT_8R || vector->nDim != 1 ||
        llround(vector->GTime) != span.start ||
        (file->rate > 0 && (double)vector->nData != seconds * file->rate))
        return cs_fail(CS_BAD_INPUT, "%s: %s is damaged or incomplete from GPS %lld to %lld",
                       file->name, file->channel, (long long)span.start, (long long)span.end);
    return CS_OK;
}

/* The named channel, or else the only one that could be strain. */
static cs_status choose_channel(cs_pool *pool, const FrTOC *contents, const char *wanted,
                                cs_strain_part *file) {
    const FrTOCts *const lists[] = {contents->proc, contents->adc, contents->sim};
    const char *chosen = NULL;
    char names[400] = "";
    int matches = 0;
    for (int i = 0; i < CS_COUNT_OF(lists); i++)
        for (const FrTOCts *entry = lists[i]; entry; entry = entry->next) {
            const size_t used = strlen(names);
            snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", entry->name);
            if (wanted ? strcasecmp(entry->name, wanted) == 0 : !strcasestr(entry->name, "MASK")) {
                chosen = entry->name;
                matches++;
            }
        }
    if (!chosen || (matches > 1 && !wanted))
        return cs_fail(CS_BAD_INPUT, "%s holds %s; give one of them as --channel-name%s%s",
                       file->name, names, wanted ? ", not " : "", wanted ? wanted : "");
    CS_TRY(cs_text_format(pool, &file->channel, "%s", chosen));
    file->object = file->channel;
    return CS_OK;
}

static cs_status describe_open(cs_pool *pool, cs_strain_cursor *cursor, const char *channel,
                               cs_strain_part *file) {
    const FrTOC *contents = contents_of(cursor);
    CS_TRY(choose_channel(pool, contents, channel, file));
    cs_span span = frame_span(contents, 0);
    CS_TRY(load_frame(cursor, (cs_span){span.start, span.start + 1}));
    for (int frame = 1; frame < contents->nFrame; frame++) {
        const cs_span next = frame_span(contents, frame);
        span = (cs_span){CS_MIN(span.start, next.start), CS_MAX(span.end, next.end)};
    }
    const double spacing = state_of(cursor)->vector->dx[0];
    return cs_strain_part_set_times(file, (double)span.start, spacing,
                                    round(1 / spacing) * (double)cs_span_length(span));
}

/* A frame file of version 8 or later can end with the POSIX cksum of all that comes before
 * (LIGO-T970130). It is checked first, since libframel can loop for ever on a damaged file. */
static bool matches_checksum(FILE *stream, int64_t size, int *version) {
    enum { HEADER = 40, VERSION = 5, BYTE_ORDER_MARK = 12, SCHEME = 39, SUM = 4, BLOCK = 1 << 16 };
    unsigned char block[BLOCK];
    if (size < HEADER + SUM || fread(block, 1, HEADER, stream) != HEADER)
        return false;
    *version = block[VERSION];
    if (*version < 8 || block[SCHEME] == 0)
        return true;
    const bool little_endian = block[BYTE_ORDER_MARK] == 0x34;
    unsigned sum = 0, stored = 0;
    FrCksumGnu((char *)block, HEADER, &sum);
    for (int64_t left = size - HEADER - SUM; left > 0; left -= BLOCK) {
        const size_t count = CS_MIN(left, BLOCK);
        if (fread(block, 1, count, stream) != count)
            return false;
        FrCksumGnu((char *)block, (FRLONG)count, &sum);
    }
    for (int64_t length = size - SUM; length > 0; length >>= 8)
        FrCksumGnu(&(char){(char)length}, 1, &sum);
    if (fread(block, 1, SUM, stream) != SUM)
        return false;
    for (int i = 0; i < SUM; i++)
        stored = stored << 8 | block[little_endian ? SUM - 1 - i : i];
    return stored == ~sum;
}

static cs_status check_whole(const char *path, int *version) {
    FILE *stream = fopen(path, "rb");
    struct stat about;
    const bool whole = stream && fstat(fileno(stream), &about) == 0 &&
                       matches_checksum(stream, about.st_size, version);
    if (stream)
        fclose(stream);
    return whole
               ? CS_OK
               : cs_fail(CS_BAD_INPUT,
                         "%s is cut short or damaged: its checksum does not match; fetch it again",
                         path);
}

static cs_status rule_out(cs_strain_cursor *cursor, const char *quality_flags) {
    const cs_strain_part *file = cursor->part;
    const FrTOC *contents = contents_of(cursor);
    memset(file->states, CS_SECOND_ABSENT, cs_span_length(file->used));
    for (int frame = 0; frame < contents->nFrame; frame++) {
        const cs_span held = cs_span_overlap(frame_span(contents, frame), file->used);
        if (cs_span_length(held) > 0)
            memset(file->states + (held.start - file->used.start), CS_SECOND_GOOD,
                   cs_span_length(held));
    }
    return cs_strain_part_lacks_flags(file, quality_flags);
}

static cs_status read_samples(cs_strain_cursor *cursor, cs_span span, double *samples) {
    const FrTOC *contents = contents_of(cursor);
    const int64_t rate = cursor->part->rate;
    for (int frame = 0; frame < contents->nFrame; frame++) {
        const cs_span whole = frame_span(contents, frame), part = cs_span_overlap(whole, span);
        if (cs_span_length(part) <= 0)
            continue;
        const FrVect *vector = state_of(cursor)->vector;
        if (!vector || llround(vector->GTime) != whole.start)
            CS_TRY(load_frame(cursor, whole));
        vector = state_of(cursor)->vector;
        memcpy(samples + (part.start - span.start) * rate,
               vector->dataD + (part.start - whole.start) * rate,
               cs_span_length(part) * rate * sizeof *samples);
    }
    return CS_OK;
}

static const cs_strain_format format = {sizeof(open_frames), open_file, rule_out, read_samples,
                                        close_file};

cs_status cs_frame_strain_describe(cs_pool *pool, const char *channel, cs_strain_part *file) {
    int version = 0;
    CS_TRY(check_whole(file->name, &version));
    file->format = &format;
    cs_strain_cursor cursor = {0};
    const cs_status opened = cs_strain_cursor_move(&cursor, file);
    if (opened != CS_OK && version > 8)
        return cs_fail(CS_BAD_INPUT,
                       "%s is in version %d of the frame format, which this libframel cannot read; "
                       "rewrite it in version 8, or as HDF5",
                       file->name, version);
    CS_TRY(opened);
    const cs_status status = describe_open(pool, &cursor, channel, file);
    cs_strain_cursor_move(&cursor, NULL);
    return status;
}

#endif
