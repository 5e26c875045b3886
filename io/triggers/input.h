/* Reads trigger files (chirpsieve's, pycbc_inspiral's or pycbc_coinc_mergetrigs'), and joins those
 * of each detector. */
#ifndef CS_IO_TRIGGERS_INPUT_H
#define CS_IO_TRIGGERS_INPUT_H

#include "io/hdf.h"
#include "lib/coinc/candidates.h"

enum { CS_MAX_INPUT_DETECTORS = 6 };

/* Some of a detector's triggers, whose hashes are still rows of a bank. */
typedef struct {
    const char *path, *detector;
    int64_t first, count;
    int64_t bank_rows; /* -1 if the file does not tell */
} cs_merged_triggers;

/* Starts as {0}; the caller releases the pool, after a failure too. */
typedef struct {
    cs_pool pool;
    /* The caller may set these three. The last two cut triggers as they are read, and so before
     * they count towards CS_MAX_SINGLES. */
    bool wants_details;
    double least_rank;  /* a reweighted SNR */
    bool has_all_times; /* in the detectors' `searched`, maybe less vetoes */

    cs_singles detectors[CS_MAX_INPUT_DETECTORS]; /* in order of name; not yet prepared */
    int detector_count;
    cs_template_summary *bank; /* in order of hash; empty unless a file lists its templates */
    int64_t bank_count;
    cs_merged_triggers *merged;
    int merged_count;
    int64_t *row_hashes, row_count; /* of the last bank that was added */
} cs_trigger_input;

/* The names of the detectors whose triggers a file holds. */
cs_status cs_trigger_file_detectors(const cs_hdf *file, cs_pool *pool, char ***names,
                                    int64_t *count);

/* Only the searched times, which can be had from all the files before any triggers. */
cs_status cs_trigger_input_add_times(cs_trigger_input *input, const cs_hdf *file);

cs_status cs_trigger_input_add(cs_trigger_input *input, const cs_hdf *file);

/* Learns the templates of an HDF5 bank, which pycbc_inspiral's trigger files do not list. */
cs_status cs_trigger_input_add_bank(cs_trigger_input *input, const char *path);

/* Once, after all the files and the bank. */
cs_status cs_trigger_input_finish(cs_trigger_input *input);

/* NULL if it is not known. */
const cs_template_summary *cs_trigger_input_template(const cs_trigger_input *input, int64_t hash);

/* NaN but for the hash, if it is not known. */
cs_template_summary cs_trigger_input_summary(const cs_trigger_input *input, int64_t hash);

/* Adds the rows of group/start_time and group/end_time to a set, without tidying it. */
cs_status cs_intervals_read(const cs_hdf *file, const char *group, cs_pool *pool,
                            cs_intervals *set);

#endif
