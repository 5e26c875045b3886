/* Template banks: PyCBC's HDF5 layout, or a text table with the same column names. */
#ifndef CS_IO_BANK_H
#define CS_IO_BANK_H

#include <stdbool.h>

#include "base/pool.h"
#include "lib/search/settings.h"

enum { CS_MAX_TEMPLATES = 100000000, CS_MAX_CHISQ_BINS = 100000 };

/* Each field is the pycbc_inspiral option of the same name. Start from cs_bank_defaults(). */
typedef struct {
    const char *bank_file;
    const char *const *approximants; /* MODEL or MODEL:CONDITION; none: the bank's column */
    int approximant_count;
    int order; /* twice the post-Newtonian order of the phase; -1: the highest */
    double low_frequency_cutoff;
    bool enable_bank_start_frequency;
    double max_template_length;           /* s; 0: no limit */
    const char *chisq_bins;               /* a number or an expression; NULL: none */
    const char *const *sgchisq_locations; /* CONDITION:Q-OFFSET,...; none if the veto is off */
    int sgchisq_location_count;
    bool use_compressed_waveforms;
    const char *waveform_decompression_method; /* NULL: the one that the bank names */
    cs_spectrum_shape spectrum;
    int threads;
} cs_bank_options;

static inline cs_bank_options cs_bank_defaults(void) {
    return (cs_bank_options){.order = -1, .threads = 1};
}

typedef struct {
    cs_pool pool;
    cs_template *templates; /* in the file's order; they point into the pool */
    int32_t count;
    float *lengths; /* s: how long each template lasts from where it is filtered */
    cs_tile_set *tile_sets;
    int32_t tile_set_count;
} cs_bank;

/* Reads, resolves and checks every template. The caller releases bank->pool, even on failure. */
cs_status cs_bank_read(const cs_bank_options *options, cs_bank *bank);

/* Refuses a template that lasts longer than the start pad, and so would wrap round the segment.
 * Warns if one fits only without the ringing of the inverse PSD. Times are in seconds. */
cs_status cs_bank_check_lengths(const cs_bank *bank, cs_spectrum_shape spectrum, double start_pad,
                                double psd_inverse_length);

#endif
