/* What a trigger file says besides its triggers and bank: the time searched, gates and PSDs. */
#ifndef CS_IO_TRIGGERS_SEARCH_RECORD_H
#define CS_IO_TRIGGERS_SEARCH_RECORD_H

#include "io/hdf.h"
#include "lib/pipeline/account.h"
#include "lib/pipeline/unit_record.h"
#include "lib/strain/strain.h"

typedef struct {
    const cs_strain_plan *strain;
    int32_t template_count;
    const cs_strain_gate *auto_gates;
    const cs_psd_sketch *psds;
    int64_t auto_gate_count, psd_count;
    /* PyCBC's measures of a job. */
    double run_time, setup_time_fraction, templates_per_core, filter_rate_per_core;
} cs_search_record;

/* Sets those measures, once the record has its template_count. A GPU counts as one core. */
void cs_search_record_measure(cs_search_record *record, const cs_rank_account *accounts, int ranks,
                              int cores, double run_time);

/* <detector>/search, <detector>/gating, /psd and /skipped. */
cs_status cs_search_record_write(cs_hdf *file, const cs_search_record *record);

/* For one detector of a network: /searched, /gating, /psd and /skipped, each with its name added.
 */
cs_status cs_detector_record_write(cs_hdf *file, const cs_search_record *record,
                                   cs_intervals searched);

#endif
