/* Templates as the search needs them: h+ of a face-on source at 1 Mpc, times CS_DYNAMIC_RANGE.
 * All of these may be called from several threads at once. */
#ifndef CS_LIB_WAVEFORM_WAVEFORM_H
#define CS_LIB_WAVEFORM_WAVEFORM_H

#include "base/error.h"
#include "kernels/waveform_recipe.h"
#include "kernels/waveform_table.h"
#include "lib/waveform/template.h"

/* PyCBC makes SPAtmplt with an approximate sine that is on average this much too large (fitted to
 * its waveforms), yet leaves the factor out of sigmasq. Its SNRs are higher by as much, which adds
 * a percent to the triggers. --pycbc-rounding follows it. */
#define CS_SPA_GAIN 1.00033

/* The spectrum that templates are made for. */
typedef struct {
    double delta_f;
    int32_t nyquist_bin;
} cs_spectrum_shape;

/* The bins that PyCBC filters; 1 <= first_bin < end_bin <= nyquist_bin for a checked template. */
cs_band cs_waveform_band(const cs_template *templ, cs_spectrum_shape spectrum);

/* The least resolution at which a table is within 5e-4 rad and 5e-5 in amplitude of the model. */
int32_t cs_waveform_resolution(const cs_template *templ, cs_spectrum_shape spectrum);

/* The same, for a template that sets none, from its recipe and its band. */
int32_t cs_recipe_resolution(const cs_recipe *recipe, cs_band band, double delta_f);

/* Fills CS_PIECE_NODES for each of the grid's pieces. */
void cs_grid_nodes(cs_piece_grid grid, double delta_f, cs_frequency *nodes);

/* Fits the pieces of a grid that covers no more than the template's band. */
cs_status cs_waveform_tabulate(const cs_template *templ, cs_spectrum_shape spectrum,
                               cs_piece_grid grid, cs_piece *pieces);

/* Seconds from when the template passes each frequency until its t = 0: (d phase / d f) / 2 pi,
 * positive in the inspiral. Frequencies outside the band count as its nearest edge. */
cs_status cs_waveform_delays(const cs_template *templ, cs_spectrum_shape spectrum,
                             const double *frequencies, int count, float *delays);

/* The greatest of those delays: how long the template lasts from the start of its band. */
cs_status cs_waveform_length(const cs_template *templ, cs_spectrum_shape spectrum, float *seconds);

#endif
