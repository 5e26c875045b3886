/* From strain files to conditioned chunks.
 *
 *     CS_TRY(cs_strain_open(&options, &strain));           // the same on every rank
 *     const cs_strain_plan *plan = cs_strain_plan_of(strain);
 *     CS_TRY(cs_strain_reader_create(strain, device, NULL, &reader));
 *     CS_TRY(cs_strain_read_chunk(reader, index, &chunk, &times));
 */
#ifndef CS_IO_STRAIN_H
#define CS_IO_STRAIN_H

#include "base/stage_clock.h"
#include "io/psd_file.h"
#include "lib/condition/layout.h"

/* Lets several processes share the search for bad seconds. Each calls `combine` exactly once, with
 * its status so far. If all are CS_OK, it ORs their bytes together in place. */
typedef struct {
    int part, parts;
    cs_status (*combine)(void *context, cs_status status, uint8_t *bytes, int64_t count);
    void *context;
} cs_survey_team;

/* Options by their names; NULL or 0 where one is not given. It all outlives the cs_strain. */
typedef struct {
    const char *const *frame_files; /* .gwf frames, or HDF5 from GWOSC or gwpy */
    int frame_file_count;
    const char *const *frame_caches;
    int frame_cache_count;
    const char *frame_sieve;
    const char *channel_name;
    int64_t gps_start_time, gps_end_time;
    const char *segment_file; /* a text table of the spans whose data may be used */
    /* GWOSC's flags that each second must have, like "DATA,CBC_CAT2"; NULL is "DATA". */
    const char *quality_flags;
    const char *gating_file;
    cs_psd_source psd;      /* none set: PSDs are estimated */
    const char *psd_output; /* written by cs_strain_write_psd */
    cs_condition_settings condition;
    int threads;         /* for reading; 0 is 1 */
    cs_survey_team team; /* {0}: this process works alone */
    /* Polled while opening, if not NULL, with the team's context; true fails with CS_STOPPED. */
    bool (*should_stop)(void *context);
} cs_strain_options;

typedef struct {
    cs_span span;
    const char *reason; /* a phrase, like "no file holds it" */
} cs_omission;

typedef struct {
    const char *detector; /* "H1" */
    const char *channel;
    cs_span span; /* --gps-start-time and --gps-end-time, as given or as the files imply */
    const cs_chunk_layout *chunks; /* in order of time; at least one */
    int32_t chunk_count;
    int32_t most_segments, most_psds; /* in any one chunk */
    const cs_span *analysed;          /* the chunks' spans, joined where they touch */
    int32_t analysed_count;
    int64_t analysed_seconds;
    const cs_omission *omissions; /* for the caller to report */
    int32_t omission_count;
    const cs_strain_gate *file_gates; /* those of the gating file that touch the data */
    int32_t file_gate_count;
    /* For cs_hash_inputs: the strain files in use, in order of time, then the text files. */
    const char *const *inputs;
    int32_t input_count;
    uint64_t hash; /* of the layout, the gates and a supplied PSD; not of the strain itself */
    size_t host_bytes, device_bytes; /* about what a reader needs, with one chunk */
} cs_strain_plan;

typedef struct cs_strain cs_strain;
typedef struct cs_strain_reader cs_strain_reader;

/* Checks the options, reads through the files once for seconds that cannot be used, and lays out
 * the chunks. Close *strain after a failure too. */
cs_status cs_strain_open(const cs_strain_options *options, cs_strain **strain);
void cs_strain_close(cs_strain *strain);

const cs_strain_plan *cs_strain_plan_of(const cs_strain *strain);

/* A reader keeps its working arrays from chunk to chunk, and is used by one thread at a time.
 * `hooks` may be NULL. */
cs_status cs_strain_reader_create(const cs_strain *strain, cs_device *device,
                                  const cs_chunk_hooks *hooks, cs_strain_reader **reader);
void cs_strain_reader_destroy(cs_strain_reader *reader);

/* `chunk` starts as {0} or holds an earlier chunk, whose arrays are reused; the caller releases
 * its pool. Hooks can leave it without segments. Adds to the read and condition stages of `times`,
 * whose items are seconds of data. */
cs_status cs_strain_read_chunk(cs_strain_reader *reader, int32_t index, cs_chunk *chunk,
                               cs_stage_times *times);

/* Saves the chunk's last PSD if --psd-output is given. PyCBC's file holds the job's last, so call
 * this for the last chunk. */
cs_status cs_strain_write_psd(const cs_strain *strain, const cs_chunk *chunk);

#endif
