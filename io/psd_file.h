/* Noise curves as text: frequency in one column, PSD or ASD in the other. */
#ifndef CS_IO_PSD_FILE_H
#define CS_IO_PSD_FILE_H

#include "lib/condition/noise_curve.h"
#include "lib/strain/options.h"

/* Refuses a name for which PyCBC would write anything but plain text. NULL passes. */
cs_status cs_psd_file_check_name(const char *path);

/* A table's arrays belong to the pool. */
cs_status cs_noise_curve_load(cs_pool *pool, const cs_psd_source *source, cs_noise_curve *curve);

/* Saves a row of cs_chunk.inverse_psds as a PSD in strain^2 / Hz, zero where it has no weight. */
cs_status cs_psd_file_write(const char *path, const float *inverse_psd, int64_t bins,
                            double delta_f);

#endif
