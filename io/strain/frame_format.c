/* Strain in .gwf frames, through libframel. A part is a run of frames whose samples follow each
 * other without a gap. Frames are found by their place in the file's table of contents, since
 * libframel's search by time knows neither negative times nor frames that are partly filled. */
#include "io/strain/file.h"

#ifndef CS_HAVE_FRAMEL

const cs_strain_format cs_frame_strain_format = {0};

cs_status cs_frame_strain_list(cs_strain_listing *listing, const char *path) {
    (void)listing;
    return cs_fail(CS_BAD_INPUT,
                   "%s is a frame file, and this build cannot read those; install libframel (conda "
                   "install -c conda-forge libframel) and build again with CMAKE_PREFIX_PATH set "
                   "to where it is, or give the strain as HDF5",
                   path);
}

#else

#include <FrameL.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "io/input_files.h"

/* libframel keeps its errors and buffers in globals. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

typedef enum { PROCESSED, RAW, SIMULATED, KIND_COUNT } channel_kind;

/* The channel follows it, as the file spells it. */
typedef struct {
    int first_frame, frame_count;
    int64_t ends[]; /* of each frame's samples, from the start of the part */
} frame_run;

static const char *channel_of(const frame_run *run) {
    return (const char *)(run->ends + run->frame_count);
}

typedef struct {
    FrFile *file;
    FrVect *vector; /* the last that was read: a frame is compressed as a whole */
    int frame;
    double start; /* GPS */
    bool checked_again;
} open_frames;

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

/* A file that was written to since it was listed needs that check again. */
static cs_status check_still_whole(const char *path, open_frames *frames) {
    if (frames->checked_again || cs_input_file_check_unchanged(path) == CS_OK)
        return CS_OK;
    frames->checked_again = true;
    return check_whole(path, &(int){0});
}

/* All below is called with the lock held, but for the format's own functions. */

static cs_status open_frames_of(const char *path, open_frames *frames) {
    /* libframel would take a path with a blank for two; it reads from a handle as well. */
    FrIO *handle = FrIOOpenR((char *)path);
    frames->file = handle ? FrFileINewFd(handle) : NULL;
    if (!frames->file || !FrTOCReadFull(frames->file) || frames->file->error != FR_OK)
        return cs_fail(CS_BAD_INPUT, "%s is cut short or damaged: it has no list of frames", path);
    return CS_OK;
}

static void replace_vector(open_frames *frames, FrVect *vector) {
    if (frames->vector)
        FrVectFree(frames->vector);
    frames->vector = vector;
}

static void close_frames(open_frames *frames) {
    replace_vector(frames, NULL);
    if (frames->file)
        FrFileIEnd(frames->file);
}

static const FrTOCts *channels_of(const FrTOC *contents, channel_kind kind) {
    return kind == PROCESSED ? contents->proc : kind == RAW ? contents->adc : contents->sim;
}

/* The format's times are unsigned, but LAL and gwpy write negative ones into them. */
static double frame_start(const FrTOC *contents, int frame) {
    const uint32_t seconds = contents->GTimeS[frame], least_negative = 3U << 30;
    return (seconds >= least_negative ? seconds - 0x1p32 : seconds) +
           1e-9 * (int32_t)contents->GTimeN[frame];
}

/* Reads the channel's header, which the file is at, for its offset from the frame's start. */
static bool read_offset(FrFile *file, channel_kind kind, double *offset) {
    FrProcData *processed = kind == PROCESSED ? FrProcDataRead(file) : NULL;
    FrAdcData *raw = kind == RAW ? FrAdcDataRead(file) : NULL;
    FrSimData *simulated = kind == SIMULATED ? FrSimDataRead(file) : NULL;
    if (processed) {
        *offset = processed->timeOffset;
        FrProcDataFree(processed);
    } else if (raw) {
        *offset = raw->timeOffset;
        FrAdcDataFree(raw);
    } else if (simulated) {
        *offset = simulated->timeOffset;
        FrSimDataFree(simulated);
    }
    return processed || raw || simulated;
}

static bool is_real_series(const FrVect *vector) {
    const int type = vector->type;
    return vector->nDim == 1 &&
           (type == FR_VECT_8R || type == FR_VECT_4R || type == FR_VECT_2S || type == FR_VECT_4S ||
            type == FR_VECT_8S || type == FR_VECT_2U || type == FR_VECT_4U || type == FR_VECT_8U);
}

/* Leaves frames->vector NULL if the frame holds none of the channel. */
static cs_status read_vector(open_frames *frames, const char *path, const char *channel,
                             int frame) {
    FrFile *file = frames->file;
    replace_vector(frames, NULL);
    frames->frame = frame;
    bool readable = frame < file->toc->nFrame;
    for (channel_kind kind = 0; kind < KIND_COUNT && readable && !frames->vector; kind++) {
        const FrTOCts *entry = channels_of(file->toc, kind);
        while (entry && strcmp(entry->name, channel) != 0)
            entry = entry->next;
        if (!entry || entry->position[frame] == 0)
            continue;
        double offset = 0;
        readable =
            FrTOCSetPos(file, entry->position[frame]) == 0 && read_offset(file, kind, &offset);
        frames->start = frame_start(file->toc, frame) + offset;
        frames->vector = readable ? FrVectReadNext(file, frames->start, channel) : NULL;
    }
    if (frames->vector && frames->vector->nData == 0)
        replace_vector(frames, NULL);
    /* Where libframel has filled in missing samples, it chains a second vector to say which. */
    if (!readable || file->error != FR_OK || (frames->vector && frames->vector->next))
        return cs_fail(CS_BAD_INPUT, "%s: %s is damaged or incomplete in frame %d", path, channel,
                       frame);
    if (frames->vector && !is_real_series(frames->vector))
        return cs_fail(CS_BAD_INPUT, "%s: %s must be one column of real numbers", path, channel);
    return CS_OK;
}

static cs_status unpack_frame(cs_strain_cursor *cursor, int frame, int64_t count,
                              const double **samples) {
    const frame_run *run = cursor->part->object;
    open_frames *frames = cursor->state;
    if (!frames->vector || frames->frame != frame) {
        CS_TRY(check_still_whole(cursor->part->name, frames));
        CS_TRY(read_vector(frames, cursor->part->name, channel_of(run), frame));
    }
    if (frames->vector && frames->vector->type != FR_VECT_8R)
        replace_vector(frames, FrVectCopyToD(frames->vector, 1, NULL));
    if (!frames->vector || frames->vector->compress != 0 || (int64_t)frames->vector->nData != count)
        return cs_fail(CS_BAD_INPUT, "%s: frame %d of %s cannot be unpacked", cursor->part->name,
                       frame, channel_of(run));
    *samples = frames->vector->dataD;
    return CS_OK;
}

static cs_status copy_samples(cs_strain_cursor *cursor, int64_t first, int64_t end,
                              double *samples) {
    const frame_run *run = cursor->part->object;
    for (int i = 0; i < run->frame_count && first < end; i++) {
        const int64_t start = i > 0 ? run->ends[i - 1] : 0;
        const int64_t count = CS_MIN(run->ends[i], end) - first;
        if (count <= 0)
            continue;
        const double *unpacked = NULL;
        CS_TRY(unpack_frame(cursor, run->first_frame + i, run->ends[i] - start, &unpacked));
        memcpy(samples, unpacked + (first - start), count * sizeof *samples);
        samples += count;
        first += count;
    }
    return CS_OK;
}

static cs_status open_file(cs_strain_cursor *cursor) {
    CS_TRY(check_still_whole(cursor->part->name, cursor->state));
    pthread_mutex_lock(&library_lock);
    const cs_status status = open_frames_of(cursor->part->name, cursor->state);
    pthread_mutex_unlock(&library_lock);
    return status;
}

static cs_status read_samples(cs_strain_cursor *cursor, int64_t first, int64_t count,
                              double *samples) {
    pthread_mutex_lock(&library_lock);
    const cs_status status = copy_samples(cursor, first, first + count, samples);
    if (status != CS_OK)
        replace_vector(cursor->state, NULL);
    pthread_mutex_unlock(&library_lock);
    return status;
}

static void close_file(cs_strain_cursor *cursor) {
    pthread_mutex_lock(&library_lock);
    close_frames(cursor->state);
    pthread_mutex_unlock(&library_lock);
}

const cs_strain_format cs_frame_strain_format = {sizeof(open_frames), open_file, NULL, read_samples,
                                                 close_file};

/* `ends` are the file's. */
static cs_status add_run(cs_strain_listing *listing, cs_strain_part part, const frame_run *run,
                         const int64_t *ends, const char *channel) {
    if (run->frame_count == 0)
        return CS_OK;
    const size_t ends_size = run->frame_count * sizeof *ends, name_size = strlen(channel) + 1;
    char *object = NULL;
    part.object_size = sizeof *run + ends_size + name_size;
    CS_TRY(CS_HOST_ARRAY(listing->pool, object, part.object_size));
    part.object = memcpy(object, run, sizeof *run);
    memcpy(object + sizeof *run, ends + run->first_frame, ends_size);
    memcpy(object + sizeof *run + ends_size, channel, name_size);
    return cs_strain_listing_add(listing, part);
}

static cs_status list_runs(cs_strain_listing *listing, open_frames *frames, const char *path,
                           const cs_held_channel *held, int64_t *ends) {
    cs_strain_part part = {0};
    frame_run run = {0};
    for (int frame = 0; frame < frames->file->toc->nFrame; frame++) {
        CS_TRY(read_vector(frames, path, held->name, frame));
        const FrVect *vector = frames->vector;
        if (!vector)
            continue;
        cs_strain_part next = {
            .name = path, .format = &cs_frame_strain_format, .channel = held->chosen};
        CS_TRY(cs_strain_part_set_times(&next, frames->start + vector->startX[0], vector->dx[0],
                                        (double)vector->nData));
        if (run.first_frame + run.frame_count != frame || part.rate != next.rate ||
            part.end_sample != next.first_sample) {
            CS_TRY(add_run(listing, part, &run, ends, held->name));
            part = next;
            run = (frame_run){frame, 0};
        }
        run.frame_count++;
        ends[frame] = next.end_sample - part.first_sample;
        CS_TRY(cs_strain_part_set_length(&part, (double)ends[frame]));
    }
    return add_run(listing, part, &run, ends, held->name);
}

static cs_status list_channels(cs_strain_listing *listing, open_frames *frames, const char *path,
                               cs_pool *scratch) {
    cs_held_channel *held = NULL;
    int64_t count = 0;
    for (channel_kind kind = 0; kind < KIND_COUNT; kind++)
        for (const FrTOCts *entry = channels_of(frames->file->toc, kind); entry;
             entry = entry->next) {
            CS_TRY(CS_GROW_HOST_ARRAY(scratch, held, count + 1));
            held[count++] = (cs_held_channel){.name = entry->name};
        }
    if (count == 0)
        return CS_OK;
    CS_TRY(cs_channels_choose(listing, path, held, count));
    int64_t *ends = NULL;
    CS_TRY(CS_HOST_ARRAY(scratch, ends, frames->file->toc->nFrame));
    frames->file->compress = 1; /* only the vectors' lengths are needed, so they stay packed */
    for (int64_t i = 0; i < count; i++)
        if (held[i].chosen)
            CS_TRY(list_runs(listing, frames, path, &held[i], ends));
    return CS_OK;
}

cs_status cs_frame_strain_list(cs_strain_listing *listing, const char *path) {
    int version = 0;
    CS_TRY(cs_input_file_note(path));
    CS_TRY(check_whole(path, &version));
    open_frames frames = {0};
    cs_pool scratch = {0};
    pthread_mutex_lock(&library_lock);
    cs_status status = open_frames_of(path, &frames);
    if (status == CS_OK)
        status = list_channels(listing, &frames, path, &scratch);
    else if (version > 8)
        cs_error_set("%s is in version %d of the frame format, which this libframel cannot read; "
                     "rewrite it in version 8, or as HDF5",
                     path, version);
    close_frames(&frames);
    pthread_mutex_unlock(&library_lock);
    cs_pool_release(&scratch);
    return status;
}

#endif
