#ifndef CS_KERNELS_CPU_SEARCH_CELL_POWERS_H
#define CS_KERNELS_CPU_SEARCH_CELL_POWERS_H

#include "kernels/cpu/search/steps.h"
#include "kernels/shared/cell.h"

/* The sum of |h|^2 / S in each of cs_band_cells. */
void CS_STEP(cell_powers)(const cs_wave *wave, cs_psd_view psd, float *powers);

/* Their sum. */
float CS_STEP(band_power)(const cs_wave *wave, cs_psd_view psd);

#endif
