/* Turns raw strain into chunks, on one device:
 *
 *     high-pass -> resample -> inject -> gate -> high-pass -> drop the padding -> PSDs -> segments
 */
#ifndef CS_LIB_CONDITION_CONDITIONER_H
#define CS_LIB_CONDITION_CONDITIONER_H

#include "base/stage_clock.h"
#include "lib/condition/layout.h"
#include "lib/condition/noise_curve.h"

/* All that it points to outlives the conditioner. */
typedef struct {
    const cs_condition_settings *settings; /* already checked */
    int32_t input_rate;                    /* a whole multiple of the sample rate */
    /* Stores the raw strain of whole seconds, which are asked for in order, on the host. */
    cs_status (*read)(void *source, cs_span span, double *samples);
    void *source;
    const float *psd; /* from cs_prepare_psd; NULL to estimate PSDs */
    const cs_strain_gate *gates;
    int32_t gate_count;
    cs_chunk_hooks hooks;
} cs_conditioning;

typedef struct cs_conditioner cs_conditioner;

/* A noise curve on a segment's bins, scaled as the strain is. Zeros inside the band are refused. */
cs_status cs_prepare_psd(cs_pool *pool, const cs_condition_settings *settings,
                         const cs_noise_curve *curve, float **psd);

/* About the device memory that conditioning `seconds` of data takes. */
size_t cs_conditioner_memory(const cs_condition_settings *settings, int32_t input_rate,
                             int64_t seconds);

/* Destroy *conditioner after a failure too. */
cs_status cs_conditioner_create(cs_device *device, const cs_conditioning *conditioning,
                                cs_conditioner **conditioner);
void cs_conditioner_destroy(cs_conditioner *conditioner);

/* `chunk` starts as {0} or holds an earlier chunk. Adds to the read and condition stages. */
cs_status cs_conditioner_run(cs_conditioner *conditioner, const cs_chunk_layout *layout,
                             cs_chunk *chunk, cs_stage_times *times);

#endif
