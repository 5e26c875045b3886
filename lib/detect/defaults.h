/* Values for the options that the user left out, from the bank and the length of the data. */
#ifndef CS_LIB_DETECT_DEFAULTS_H
#define CS_LIB_DETECT_DEFAULTS_H

#include "lib/bank/source.h"
#include "lib/detect/input.h"
#include "lib/options/detect.h"

/* `options` are of cs_detect_option_table, and are left resolved but not finished. The first call
 * needs no bank, and settles how the strain is sampled, filtered and whitened. */
cs_status cs_suggest_for_strain(cs_options *options, const cs_detect_input *inputs, int count);
cs_status cs_suggest_for_bank(cs_options *options, const cs_detect_input *inputs, int count,
                              cs_bank_source source);

#endif
