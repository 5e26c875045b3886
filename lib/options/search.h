/* The options of a search, under pycbc_inspiral's names. */
#ifndef CS_LIB_OPTIONS_SEARCH_H
#define CS_LIB_OPTIONS_SEARCH_H

#include "lib/bank/bank.h"
#include "lib/bank/plan_bytes.h"
#include "lib/cluster/cuts.h"
#include "lib/options/options.h"
#include "lib/simulate/campaign.h"
#include "lib/strain/options.h"

typedef enum { CS_TRANSPORT_AUTO, CS_TRANSPORT_MPI, CS_TRANSPORT_NCCL } cs_transport;

#define CS_TRANSPORT_CHOICES "auto|mpi|nccl"

typedef struct {
    cs_strain_options strain;
    cs_bank_options bank;
    cs_search_settings search; /* without its tile sets, which come with the bank */
    cs_trigger_cuts cuts;
    cs_campaign_options injections;
    double cluster_window;
    int slice_size;
    cs_plan_bytes stored_plan; /* a checkpoint's, the same on every rank; it outlives the search */
    const char *invpsd_fill;

    /* For the program only. */
    const char *output, *csv, *timing_csv;
    const char *checkpoint_dir;
    double checkpoint_interval, checkpoint_exit_maxtime;
    int checkpoint_exit_code;
    cs_transport exchange;
    bool dry_run;
} cs_search_options;

extern const cs_option_table cs_search_option_table;

/* The table's last step. */
cs_status cs_search_options_finish(const cs_options *given, cs_pool *pool, void *settings);

#endif
