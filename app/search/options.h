/* The options of `chirpsieve search`, under pycbc_inspiral's names. */
#ifndef CS_APP_SEARCH_OPTIONS_H
#define CS_APP_SEARCH_OPTIONS_H

#include "app/command.h"
#include "app/ranks/exchange.h"
#include "io/bank.h"
#include "io/strain.h"
#include "lib/cluster/thinning.h"
#include "lib/simulate/campaign.h"

typedef struct {
    cs_strain_options strain;
    cs_bank_options bank;
    cs_search_settings search;
    cs_trigger_cuts cuts;
    cs_campaign_options injections;

    /* cs_search_options_resolve carries these into the structs above. */
    cs_texts frame_files, frame_caches, approximants, sgchisq_locations;
    double cluster_window;

    const char *output, *csv, *timing_csv;
    const char *checkpoint_dir;
    double checkpoint_interval, checkpoint_exit_maxtime;
    int slice_size;
    cs_transport exchange;
    bool dry_run;
} cs_search_options;

extern const cs_command cs_search_command;

cs_status cs_search_command_run(const cs_invocation *call);

/* Checks how the options fit together, and fills in what follows from them. Text that it makes
 * belongs to the pool. */
cs_status cs_search_options_resolve(const cs_options *given, cs_pool *pool,
                                    cs_search_options *options);

#endif
