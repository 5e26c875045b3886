/* Where strain comes from. A source lists its parts, files or arrays, and each part's format says
 * which seconds are flagged and reads the samples. */
#ifndef CS_LIB_STRAIN_SOURCE_H
#define CS_LIB_STRAIN_SOURCE_H

#include "base/intervals.h"
#include "lib/condition/layout.h"
#include "lib/condition/noise_curve.h"
#include "lib/strain/options.h"

/* On either side of 0: simulated strain often starts before it. */
#define CS_MAX_GPS_TIME 1e10
enum { CS_MAX_STRAIN_SECONDS = 366 * 86400, CS_MAX_GATE_SECONDS = 65536 };

/* What is wrong with a second of a part. */
typedef enum {
    CS_SECOND_GOOD,
    CS_SECOND_ABSENT,
    CS_SECOND_FLAGGED,
    CS_SECOND_NOT_FINITE,
    CS_SECOND_CONSTANT,
    CS_SECOND_TOO_LARGE /* to be strain */
} cs_second_state;

typedef struct cs_strain_format cs_strain_format;

typedef struct {
    const char *name; /* a file's path */
    const cs_strain_format *format;
    const void *object;  /* the format's own: the dataset, channel or array that has the samples */
    size_t object_size;  /* of a file's, which holds no address */
    const char *channel; /* "H1:STRAIN" */
    int32_t rate;
    int64_t first_sample, end_sample; /* GPS time x rate; none is missing between them */
    double moved;                     /* seconds by which they were rounded to that */
    cs_span span;                     /* the whole seconds among them; may be empty */
    /* Set after listing. */
    cs_span used;        /* the seconds that the search could need */
    uint8_t *states;     /* a cs_second_state for each of those */
    uint32_t *checksums; /* and what it held when it was first read */
} cs_strain_part;

/* Keeps one part open between reads. Starts as {.threads = ...}. */
typedef struct {
    int threads;
    const cs_strain_part *part;
    void *state; /* the format's own */
} cs_strain_cursor;

/* Only `read` is needed. */
struct cs_strain_format {
    size_t state_bytes; /* the state starts as zeros */
    cs_status (*open)(cs_strain_cursor *cursor);
    /* Sets the states of those of the seconds that the part's quality flags rule out. */
    cs_status (*rule_out)(cs_strain_cursor *cursor, const char *quality_flags, cs_span seconds,
                          uint8_t *states);
    /* `first` counts from the part's first sample. */
    cs_status (*read)(cs_strain_cursor *cursor, int64_t first, int64_t count, double *samples);
    void (*close)(cs_strain_cursor *cursor); /* after a failure to open too */
};

/* All that a source holds for one detector. */
typedef struct {
    cs_strain_part *parts; /* at least one, in any order */
    int32_t part_count;
    const char *channel; /* NULL: --channel-name, or else the parts' own */
    const cs_strain_gate *gates;
    int32_t gate_count;
    const cs_intervals *segments;      /* tidy: the times that may be used; NULL: all */
    const cs_noise_curve *noise_curve; /* NULL: --psd-model's, or PSDs are estimated */
    cs_texts side_files;               /* those that were read, apart from the parts */
} cs_strain_contents;

/* Lets several processes share the listing of files and the search for bad seconds. All call
 * `combine` as often, with their status so far. If all are CS_OK, it ORs their bytes together in
 * place. */
typedef struct {
    int part, parts;
    cs_status (*combine)(void *context, cs_status status, uint8_t *bytes, int64_t count);
    void *context;
} cs_survey_team;

typedef struct {
    const cs_strain_options *options;
    int threads;         /* for reading; 0 is 1 */
    cs_survey_team team; /* {0}: this process works alone */
    /* Polled while opening, if not NULL; true fails with CS_STOPPED. */
    bool (*should_stop)(void *context);
    void *context;
} cs_strain_request;

typedef struct {
    /* Fills in contents that start as {0}. Arrays that it makes belong to the pool. */
    cs_status (*list)(const void *context, const cs_strain_request *request, cs_pool *pool,
                      cs_strain_contents *contents);
    const void *context;
} cs_strain_source;

/* One detector's strain in memory. NaN marks seconds that are missing. */
typedef struct {
    const char *detector; /* "H1" */
    double start;         /* GPS */
    double sample_rate;
    int64_t count;
    const double *doubles; /* either these, */
    const float *floats;   /* or these */
    /* Optional, as in cs_strain_contents. */
    const cs_strain_gate *gates;
    int32_t gate_count;
    const cs_interval *segments; /* in any order; NULL: all the time */
    int32_t segment_count;
    const cs_noise_curve *noise_curve;
} cs_strain_array;

/* The array and all that it points to outlive the cs_strain. */
cs_strain_source cs_strain_in_memory(const cs_strain_array *array);

/* The rest is for sources and formats. */

static inline cs_status cs_strain_poll(const cs_strain_request *request) {
    return request->should_stop && request->should_stop(request->context)
               ? cs_fail(CS_STOPPED, "stopped early")
               : CS_OK;
}

/* Sets the rate, the samples and the span from what the part claims. */
cs_status cs_strain_part_set_times(cs_strain_part *part, double start, double spacing,
                                   double samples);

/* Moves the part's end. */
cs_status cs_strain_part_set_length(cs_strain_part *part, double samples);

/* The second in which a sample lies, before GPS 0 too. */
static inline int64_t cs_second_of(int64_t sample, int32_t rate) {
    return sample / rate - (sample % rate < 0);
}

/* For a part without quality flags: refuses to be asked for any but DATA. */
cs_status cs_strain_part_lacks_flags(const cs_strain_part *part, const char *quality_flags);

/* Opens the part, unless it is the open one. NULL only closes. */
cs_status cs_strain_cursor_move(cs_strain_cursor *cursor, const cs_strain_part *part);

/* These two use the open part. */
cs_status cs_strain_cursor_rule_out(cs_strain_cursor *cursor, const char *quality_flags,
                                    cs_span seconds, uint8_t *states);
cs_status cs_strain_cursor_read(cs_strain_cursor *cursor, cs_span seconds, double *samples);

#endif
