/* From a source of strain to conditioned chunks.
 *
 *     CS_TRY(cs_strain_open(source, &request, &strain));   // the same on every rank
 *     const cs_strain_plan *plan = cs_strain_plan_of(strain);
 *     CS_TRY(cs_strain_reader_create(strain, device, NULL, &reader));
 *     CS_TRY(cs_strain_read_chunk(reader, &plan->chunks[index], &chunk, &times));
 */
#ifndef CS_LIB_STRAIN_STRAIN_H
#define CS_LIB_STRAIN_STRAIN_H

#include "base/stage_clock.h"
#include "lib/strain/source.h"

typedef struct {
    cs_span span;
    const char *reason; /* a phrase, like "no file holds it" */
} cs_omission;

typedef struct {
    const char *detector; /* "H1" */
    const char *channel;
    cs_span span;        /* --gps-start-time and --gps-end-time, as given or as the parts imply */
    cs_intervals usable; /* whole seconds that are good and listed, with those for --pad-data */
    const cs_chunk_layout *chunks; /* in order of time; at least one */
    int32_t chunk_count;
    bool is_empty; /* after a failure to open: the source is sound, but cannot serve the span */
    int32_t most_segments, most_psds; /* in any one chunk */
    const cs_span *analysed;          /* the chunks' spans, stretch by stretch */
    int32_t analysed_count;
    int64_t analysed_seconds;
    const cs_omission *omissions; /* for the caller to report */
    int32_t omission_count;
    const cs_strain_gate *file_gates; /* those of the source that touch the data */
    int32_t file_gate_count;
    const cs_noise_curve *noise_curve; /* NULL if PSDs are estimated */
    const float *psd;                  /* that curve, on a segment's bins */
    cs_texts inputs; /* the names of the parts in use, in order of time, then the side files */
    size_t host_bytes, device_bytes; /* about what a reader needs, with one chunk */
} cs_strain_plan;

typedef struct cs_strain cs_strain;
typedef struct cs_strain_reader cs_strain_reader;

/* Reads through the source once for seconds that cannot be used, and lays out the chunks. The
 * request's options outlive *strain, which is closed after a failure too. */
cs_status cs_strain_open(cs_strain_source source, const cs_strain_request *request,
                         cs_strain **strain);
void cs_strain_close(cs_strain *strain);

const cs_strain_plan *cs_strain_plan_of(const cs_strain *strain);

/* A reader keeps its working arrays from chunk to chunk, and is used by one thread at a time.
 * `hooks` may be NULL. */
cs_status cs_strain_reader_create(const cs_strain *strain, cs_device *device,
                                  const cs_chunk_hooks *hooks, cs_strain_reader **reader);
void cs_strain_reader_destroy(cs_strain_reader *reader);

/* The layout is one of the plan's, or any other whose data, with --pad-data, are usable. `chunk`
 * starts as {0} or holds an earlier chunk, whose arrays are reused; the caller releases its pool.
 * Hooks can leave it without segments. Adds to the read and condition stages of `times`, whose
 * items are seconds of data. */
cs_status cs_strain_read_chunk(cs_strain_reader *reader, const cs_chunk_layout *layout,
                               cs_chunk *chunk, cs_stage_times *times);

#endif
