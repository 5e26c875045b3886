/* The noise and the input files of `bank place` and `bank verify`. */
#ifndef CS_IO_BANK_INPUTS_H
#define CS_IO_BANK_INPUTS_H

#include "io/provenance.h"
#include "io/strain.h"
#include "lib/condition/noise_curve.h"
#include "lib/placement/options.h"

static inline bool cs_bank_noise_given(const cs_bank_command_options *given) {
    return cs_psd_source_given(&given->psd) || given->strain_files.count > 0;
}

cs_status cs_bank_noise_measure(const cs_detector_files *files, int count,
                                const cs_placement_options *placement, int threads, cs_pool *pool,
                                cs_noise_curve *curve);

cs_status cs_bank_noise_load(const cs_bank_command_options *given, cs_device_request device,
                             cs_pool *pool, cs_noise_curve *curve);

/* The noise's files, and those of `others` that are not NULL. */
cs_status cs_bank_inputs_list(const cs_bank_command_options *given, const char *const *others,
                              int other_count, cs_pool *pool, cs_texts *paths);

/* Sets the provenance's inputs. */
cs_status cs_bank_inputs_hash(cs_texts paths, cs_pool *pool, cs_provenance *provenance);

#endif
