/* A root has one template's phase, but covers the whole band with an inspiral's amplitude, so that
 * every member's ratio to it is finite and smooth. */
#ifndef CS_LIB_BANK_ROOT_H
#define CS_LIB_BANK_ROOT_H

#include "lib/waveform/waveform.h"

double cs_root_amplitude(double frequency);

/* Turns a template's pieces into its root's, in place; the root's band starts at first_bin. */
void cs_root_from_template(cs_spectrum_shape spectrum, cs_piece_grid grid, int32_t first_bin,
                           cs_band band, cs_piece *pieces);

#endif
