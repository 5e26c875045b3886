/* One strain file, in whichever format. */
#ifndef CS_IO_STRAIN_FILE_H
#define CS_IO_STRAIN_FILE_H

#include "io/hdf.h"
#include "lib/condition/layout.h"

#define CS_MAX_GPS_TIME 1e10
enum { CS_MAX_STRAIN_SECONDS = 366 * 86400 };

/* What is wrong with a second of a file. */
typedef enum {
    CS_SECOND_GOOD,
    CS_SECOND_ABSENT,
    CS_SECOND_FLAGGED,
    CS_SECOND_NOT_FINITE,
    CS_SECOND_CONSTANT
} cs_second_state;

typedef struct cs_strain_format cs_strain_format;

typedef struct {
    const char *path;
    const cs_strain_format *format;
    const char *object; /* the dataset or channel that holds the samples */
    const char *channel;
    int32_t rate;
    cs_span span;         /* the whole seconds that it holds */
    int64_t first_sample; /* of span.start */
    cs_span used;         /* the part that the search could need */
    uint8_t *states;      /* a cs_second_state for each of those seconds */
} cs_strain_file;

/* Keeps one file open between reads. Starts as {.threads = ...}. */
typedef struct {
    int threads;
    const cs_strain_file *file;
    cs_hdf hdf;
    void *frame_file, *frame_vector;
} cs_strain_cursor;

struct cs_strain_format {
    /* Fills in the file from its path. `channel` is NULL if the user named none. */
    cs_status (*describe)(cs_pool *pool, const char *channel, cs_strain_file *file);
    cs_status (*open)(cs_strain_cursor *cursor);
    /* Sets the states of the seconds that the file itself rules out. */
    cs_status (*mark)(cs_strain_cursor *cursor, const char *quality_flags);
    cs_status (*read)(cs_strain_cursor *cursor, cs_span span, double *samples);
    void (*close)(cs_strain_cursor *cursor);
};

extern const cs_strain_format cs_hdf_strain_format, cs_frame_strain_format;

cs_status cs_strain_file_describe(cs_pool *pool, const char *path, const char *channel,
                                  cs_strain_file *file);

/* For formats: sets the rate, the span and the first sample from what the file claims. */
cs_status cs_strain_file_set_times(cs_strain_file *file, double start, double spacing,
                                   double samples);

/* For formats without quality flags: refuses to be asked for any but DATA. */
cs_status cs_strain_file_lacks_flags(const cs_strain_file *file, const char *quality_flags);

/* Opens the file, unless it is the open one. NULL only closes. */
cs_status cs_strain_cursor_move(cs_strain_cursor *cursor, const cs_strain_file *file);

#endif
