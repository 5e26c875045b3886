/* Exact values at any member and time of a unit: SNR, phase, and the two chi-squared vetoes. */
#ifndef CS_LIB_CHISQ_VETOES_H
#define CS_LIB_CHISQ_VETOES_H

#include "lib/search/unit.h"

/* Starts as {.pool = {.device = device}}. */
typedef struct {
    cs_pool pool;
    const cs_search_settings *settings;
    const cs_sine_gaussian *tiles; /* on the device, set after set; NULL if there are none */
    cs_exact_inputs inputs;
} cs_vetoes;

/* Device memory for so many chi-squared bins, in all of a slice's members. */
size_t cs_vetoes_bytes(int64_t bins, int32_t members, int32_t segments);

/* Where a set starts among the tiles. */
int32_t cs_first_tile(const cs_search_settings *settings, int32_t tile_set);

/* Before the unit's first point. */
cs_status cs_vetoes_prepare(cs_vetoes *vetoes, const cs_unit *unit);

/* Sets the SNR and phase of the requested points, and the power chi-squared of those that want it.
 * See cs_evaluation; its chisq_threshold comes from the settings. */
cs_status cs_evaluate_points(const cs_vetoes *vetoes, cs_evaluation job);

/* For points that have their power chi-squared. */
cs_status cs_veto_sine_gaussian(const cs_vetoes *vetoes, cs_point *points, int64_t count);

#endif
