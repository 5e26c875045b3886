/* Single templates in plain double precision, for injections and as the tables' reference.
 * h is h+ of a face-on source at 1 Mpc, times CS_DYNAMIC_RANGE, in 1/Hz; hx is -i h+. */
#ifndef CS_LIB_WAVEFORM_EVALUATE_H
#define CS_LIB_WAVEFORM_EVALUATE_H

#include <complex.h>

#include "lib/waveform/waveform.h"

/* Checks and completes a template of which the caller has set the masses, spins, tidal
 * deformabilities and f_lower:
 *
 *     cs_template templ = {.mass1 = 36, .mass2 = 29, .f_lower = 20};
 *     CS_TRY(cs_template_make(&templ, "IMRPhenomD"));
 *
 * The hash, chisq_bins and tile_set are left as they were. */
cs_status cs_template_make(cs_template *templ, const char *model_name);

const char *cs_template_model_name(const cs_template *templ);

/* h = amplitude exp(i phase) at increasing frequencies, in Hz. The phase is continuous. Outside
 * cs_waveform_band both are 0. */
cs_status cs_waveform_evaluate(const cs_template *templ, cs_spectrum_shape spectrum,
                               const double *frequencies, int64_t count, double *amplitudes,
                               double *phases);

/* Fills h for bins 0 to spectrum.nyquist_bin, both included. */
cs_status cs_waveform_spectrum(const cs_template *templ, cs_spectrum_shape spectrum,
                               double complex *h);

#endif
