/* A seeded, importance-sampled simulation of the two coarse samples beside a reported peak. */
#ifndef CS_LIB_SCREEN_DISMISSAL_H
#define CS_LIB_SCREEN_DISMISSAL_H

#include "kernels/screen_class.h"

enum { CS_TRIAL_OFFSETS = 16, CS_TRIALS_PER_OFFSET = 2048 };

/* The same weighted trials serve every view. */
typedef struct {
    double snr;
    struct cs_offset_trials {
        float offset; /* from the peak to the nearer sample, in half steps */
        float peak[CS_TRIALS_PER_OFFSET];
        float noise[2][CS_TRIALS_PER_OFFSET];
        float weight[CS_TRIALS_PER_OFFSET];
    } at[CS_TRIAL_OFFSETS];
} cs_dismissal_trials;

/* Covers dismissals down to `rarest`, for signals at `snr` that are reported at `snr` or more. */
void cs_dismissal_draw(double snr, double rarest, cs_dismissal_trials *trials);

/* A threshold of levels[i] x share x scallop dismisses (i + 1) x step of those signals. */
void cs_dismissal_levels(const cs_dismissal_trials *trials, cs_stage_view view, double step,
                         int count, float *levels);

#endif
