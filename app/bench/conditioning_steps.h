/* The operations that `bench conditioning` times, on one device and one length of noise. */
#ifndef CS_APP_BENCH_CONDITIONING_STEPS_H
#define CS_APP_BENCH_CONDITIONING_STEPS_H

#include "lib/condition/conditioner.h"
#include "lib/condition/filters.h"
#include "lib/condition/gating.h"

enum { CS_RIG_RATE = 4096 };

typedef enum { CS_RESULT_DOUBLES, CS_RESULT_FLOATS, CS_RESULT_PEAKS } cs_result_kind;

typedef struct {
    const void *values;
    int64_t count;
    cs_result_kind kind;
    bool on_host;
} cs_step_result;

/* Starts as {0}. */
typedef struct {
    cs_workspace work;
    const double *noise; /* on the host */
    cs_time_series input, output;
    float *narrow_input;
    cs_resampler resampler;
    cs_peaks peaks;
    cs_condition_settings settings;
    cs_conditioner *conditioner;
    cs_chunk chunk;
    cs_step_result result; /* of the last step */
} cs_conditioning_rig;

typedef struct {
    const char *name;
    cs_status (*run)(cs_conditioning_rig *rig);
    int input_share;  /* it works on one in this many of the samples */
    double tolerance; /* between devices, as a share of the largest value */
} cs_conditioning_step;

extern const cs_conditioning_step cs_conditioning_steps[];
extern const int cs_conditioning_step_count;

/* `noise` holds `seconds` of samples of unit variance, and outlives the rig. */
cs_status cs_rig_prepare(cs_conditioning_rig *rig, cs_device *device, const double *noise,
                         int seconds);
void cs_rig_release(cs_conditioning_rig *rig);

#endif
