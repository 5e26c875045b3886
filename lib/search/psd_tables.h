/* What the search works out once from each PSD, for all templates. */
#ifndef CS_LIB_SEARCH_PSD_TABLES_H
#define CS_LIB_SEARCH_PSD_TABLES_H

#include "kernels/search.h"
#include "lib/search/settings.h"

/* Starts as {.pool = {.device = device}}. */
typedef struct {
    cs_pool pool;
    /* On the device, for each PSD: the noise power in each bin of a root's block, and its mean in
     * each of CS_ERROR_BANDS. */
    const float *block_noise, *band_noise;

    /* On the host. */
    double *inspiral_power; /* ((k + 1) delta_f)^(-7/3) */
    double *sums;
    float *cells, *steps, *bands;
} cs_psd_tables;

/* Device memory for one PSD. */
size_t cs_psd_table_bytes(const cs_search_settings *settings);

/* What a root's correlation is multiplied by, so that a member's gain is 1 / sigma. */
float cs_root_scale(const cs_search_settings *settings);

/* From data->psd_count rows of 1 / S on the host; also sets the arrays that `data` has for each. */
cs_status cs_psd_tables_load(cs_psd_tables *tables, const cs_search_settings *settings,
                             const float *inverse_psds, int32_t lowest_bin, cs_segment_set *data);

#endif
