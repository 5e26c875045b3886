/* A job's strain, noise and bank, from its arrays or else from the files that its options name. */
#ifndef CS_API_INPUTS_H
#define CS_API_INPUTS_H

#include "api/job.h"
#include "io/bank.h"
#include "io/provenance.h"
#include "io/strain.h"
#include "kernels/follow.h"
#include "lib/detect/input.h"
#include "lib/options/detect.h"

cs_status cs_job_list_detectors(cs_job_run *run, const cs_strain_options *options,
                                cs_texts channels, cs_detector_files **list, int *count);

/* For a job with one detector. */
cs_status cs_job_strain(cs_job_run *run, const cs_strain_options *options,
                        cs_strain_source *source);

/* For a job with the options of `detect`, which it resolves. */
cs_status cs_job_network(cs_job_run *run, cs_detect_input inputs[CS_NETWORK_SIZE], int *count);

/* {0} if there is neither a table nor a path. */
cs_status cs_job_bank(cs_job_run *run, const chirpsieve_table *table, const char *path,
                      cs_bank_source *source);

/* These two add to run->inputs. The path may be NULL. */
cs_status cs_job_note_file(cs_job_run *run, const char *path);
cs_status cs_job_note_strain(cs_job_run *run, const cs_strain_plan *plan);

/* Refuses an output that cannot be written, or that is among run->inputs or the options' inputs. */
cs_status cs_job_check_paths(cs_job_run *run);

/* Adds the options, and the hashes of run->inputs. */
cs_status cs_job_write_provenance(cs_job_run *run, cs_hdf *file, cs_provenance provenance);

#endif
