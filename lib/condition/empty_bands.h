/* Where a filter has taken the noise away, an estimated PSD holds only leakage and rounding errors.
 * Their inverse would outweigh all the rest: it gives loud false triggers, or hides every signal.
 */
#ifndef CS_LIB_CONDITION_EMPTY_BANDS_H
#define CS_LIB_CONDITION_EMPTY_BANDS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    float *values;
    int64_t first, end; /* the bins that are searched; those below may hold anything */
    double delta_f;
    int64_t periodograms; /* that were averaged; 0 for a curve */
} cs_psd_band;

typedef struct {
    int count;
    double low, high; /* Hz, of the widest */
} cs_empty_bands;

/* Raises the PSD in such bands until they have no weight. Any other PSD stays as it is. */
cs_empty_bands cs_close_empty_bands(cs_psd_band psd);

/* `subject` is the strain or the curve. */
void cs_warn_of_empty_bands(const char *subject, cs_empty_bands bands);

#endif
