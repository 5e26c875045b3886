/* A root has one template's phase, but runs from its group's lowest start to the Nyquist frequency
 * with an inspiral's amplitude, so that every member's ratio to it is finite and smooth. */
#ifndef CS_LIB_BANK_ROOT_H
#define CS_LIB_BANK_ROOT_H

#include "lib/waveform/waveform.h"

double cs_root_amplitude(double frequency);

/* Fits the root of a template, on a grid that covers the whole band of the data. */
cs_status cs_root_tabulate(const cs_template *templ, cs_spectrum_shape spectrum, cs_piece_grid grid,
                           int32_t first_bin, cs_piece *pieces);

#endif
