/* A finished unit of work as bytes, as a store and a checkpoint hold it.
 * docs/formats.md gives the layout; a change to it needs a new CS_CHECKPOINT_VERSION. */
#ifndef CS_LIB_PIPELINE_UNIT_RECORD_H
#define CS_LIB_PIPELINE_UNIT_RECORD_H

#include "lib/condition/chunk.h"
#include "lib/pipeline/timing.h"
#include "lib/search/trigger.h"

enum { CS_PSD_SKETCH_BINS = 4096 };

/* Every so many bins of a PSD, to plot. */
typedef struct {
    double start_time; /* GPS, of the first triggers found with it */
    double delta_f;
    int64_t count;
    float inverse[CS_PSD_SKETCH_BINS];
} cs_psd_sketch;

/* The gates and PSDs of a chunk go with its first slice. */
typedef enum {
    CS_PART_TRIGGERS, /* cs_trigger */
    CS_PART_TIMING,   /* cs_timing_row */
    CS_PART_GATES,    /* cs_strain_gate */
    CS_PART_PSDS,     /* cs_psd_sketch */
    CS_PART_COUNT,
    CS_PART_BYTES = CS_PART_TRIGGERS /* a unit without triggers keeps its own data there */
} cs_record_part;

/* The items of CS_PART_BYTES that hold so many bytes. */
static inline int64_t cs_record_cells(size_t bytes) {
    return cs_divide_up((int64_t)bytes, sizeof(cs_trigger));
}

/* The parts follow it, in order. */
typedef struct {
    uint64_t checksum; /* of all that follows; set by a store that needs it */
    int64_t unit;      /* chunk x the number of slices + slice */
    int64_t counts[CS_PART_COUNT];
} cs_unit_record;

size_t cs_record_item_size(cs_record_part part);

/* Bytes from the record's start to a part; to its end for CS_PART_COUNT. */
size_t cs_record_offset(const cs_unit_record *record, cs_record_part part);

static inline size_t cs_record_size(const cs_unit_record *record) {
    return cs_record_offset(record, CS_PART_COUNT);
}

static inline const void *cs_record_items(const cs_unit_record *record, cs_record_part part) {
    return (const char *)record + cs_record_offset(record, part);
}

#endif
