/* A bank of checked templates, from its columns and the search's options. */
#ifndef CS_LIB_BANK_BANK_H
#define CS_LIB_BANK_BANK_H

#include "lib/bank/source.h"
#include "lib/bank/templates.h"
#include "lib/options/table.h"

enum { CS_MAX_CHISQ_BINS = 100000 };

/* Each field is the pycbc_inspiral option of the same name. */
typedef struct {
    const char *bank_file;
    cs_texts approximants; /* MODEL or MODEL:CONDITION; none: the bank's column */
    int order;             /* twice the post-Newtonian order of the phase; -1: the highest */
    double low_frequency_cutoff;
    bool enable_bank_start_frequency;
    double max_template_length; /* s; 0: no limit */
    const char *chisq_bins;     /* a number or an expression; NULL: none */
    cs_texts sgchisq_locations; /* CONDITION:Q-OFFSET,...; none if the veto is off */
    bool use_compressed_waveforms;
    const char *waveform_decompression_method; /* NULL: the one that the bank names */
    cs_spectrum_shape spectrum;
    double segment_start_pad, psd_inverse_length; /* s; every template must fit in the pad */
} cs_bank_options;

/* Reads, resolves and checks every template. The caller releases bank->pool, even on failure. */
cs_status cs_bank_read(const cs_bank_options *options, cs_bank_source source, int threads,
                       cs_bank *bank);

typedef struct {
    int rank, count;
    int threads;
} cs_bank_share;

/* The same in two steps, between which the ranks exchange bank->outcomes: share.count equal shares,
 * of which the first step fills in this rank's. */
cs_status cs_bank_read_share(const cs_bank_options *options, cs_bank_source source,
                             cs_bank_share share, cs_bank *bank);
cs_status cs_bank_finish(const cs_bank_options *options, cs_bank *bank);

#endif
