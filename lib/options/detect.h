/* The options of a network search: those of `search`, all optional, and its own. */
#ifndef CS_LIB_OPTIONS_DETECT_H
#define CS_LIB_OPTIONS_DETECT_H

#include "lib/options/search.h"
#include "lib/placement/options.h"

typedef struct {
    cs_search_options search;
    /* Each item is for the detector that it starts with, as in H1:FILE, or else for all. */
    cs_texts channel_names, segment_files, gating_files, psd_files, asd_files, psd_models;

    cs_placement_options placement; /* its waveforms and band are those of the search */

    double follow_up_rate; /* triggers a second, of each detector */
    int slides;
    double slide_step, candidate_window; /* s */
    double confident_ifar;               /* years; 0: a hundred times the live time */
    double removal_window;               /* s, on each side */

    /* For the program only. */
    cs_texts veto_files;
    const char *population, *report, *bank_output;
} cs_detect_options;

/* Resolving it checks only each value. cs_detect_options_finish does the rest, once the defaults
 * that follow from the inputs have been suggested. */
extern const cs_option_table cs_detect_option_table;

cs_status cs_detect_options_finish(const cs_options *given, cs_pool *pool,
                                   cs_detect_options *options);

/* The strain's options as they apply to one detector. */
cs_status cs_detect_strain_options(const cs_detect_options *options, const char *detector,
                                   cs_strain_options *strain);

/* Of each IFO:VALUE that is for none of these detectors. */
void cs_detect_warn_of_unused(const cs_detect_options *options, cs_texts detectors);

#endif
