/* The data round one event: a constant-Q spectrogram, and one template's SNR against time. */
#ifndef CS_LIB_COINC_CLOSE_UP_H
#define CS_LIB_COINC_CLOSE_UP_H

#include "lib/condition/chunk.h"
#include "lib/condition/settings.h"
#include "lib/waveform/template.h"

enum { CS_CLOSE_UP_ROWS = 96, CS_CLOSE_UP_COLUMNS = 384, CS_CLOSE_UP_SNR_SAMPLES = 512 };

/* Times are seconds from the event. */
typedef struct {
    double first_time, last_time, lowest_frequency, highest_frequency;
    /* Rows are evenly spaced in the logarithm of frequency. Noise has a mean energy of 1. */
    float energy[CS_CLOSE_UP_ROWS][CS_CLOSE_UP_COLUMNS];
    double first_snr_time, snr_step;
    float snr[CS_CLOSE_UP_SNR_SAMPLES];
} cs_close_up;

/* Conditioning that suits the template and, for a short one, a file of only 32 s. It gates
 * nothing, so that glitches stay in view. */
cs_condition_settings cs_close_up_conditioning(const cs_template *templ, int32_t input_rate);

/* The chunk was conditioned as above, on a CPU device, and must have analysed `time`. */
cs_status cs_close_up_make(cs_device *device, const cs_chunk *chunk, const cs_template *templ,
                           double time, cs_close_up *close_up);

#endif
