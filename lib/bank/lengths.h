#ifndef CS_LIB_BANK_LENGTHS_H
#define CS_LIB_BANK_LENGTHS_H

#include "lib/bank/bank.h"

/* Refuses a template that lasts longer than the start pad, and so would wrap round the segment.
 * Warns if one fits only without the ringing of the inverse PSD. Times are in seconds. */
cs_status cs_bank_check_lengths(const cs_bank *bank, cs_spectrum_shape spectrum, double start_pad,
                                double psd_inverse_length);

#endif
