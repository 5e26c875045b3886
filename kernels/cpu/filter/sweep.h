/* The screen's first stage: one template against a tile of data rows, one row in each lane. */
#ifndef CS_KERNELS_CPU_FILTER_SWEEP_H
#define CS_KERNELS_CPU_FILTER_SWEEP_H

#include "kernels/cpu/filter/fixed.h"

enum { CS_TILE_ROWS = CS_SHORT_LANES, CS_MAX_SWEEP_LENGTH = 1024 };

/* Bins, length, and ns a pair with AVX2. */
#define CS_SWEEP_STAGES(X)                                                                         \
    X(128, 256, 70)                                                                                \
    X(192, 256, 76)                                                                                \
    X(256, 512, 152) X(384, 512, 162) X(512, 512, 175) X(512, 1024, 360) X(768, 1024, 385)

typedef struct {
    cs_screen_stage stage;
    _Alignas(8) int32_t twiddles[2 * CS_MAX_SWEEP_LENGTH];
} cs_sweep;

typedef struct {
    cs_shorts bins[2 * CS_MAX_SCREEN_BINS];
    cs_shorts work[2 * (CS_MAX_SWEEP_LENGTH + 8)];
    float scales[CS_TILE_ROWS];
} cs_sweep_tile;

/* Coarse samples from `first` on, round the circle. */
typedef struct {
    int first, count;
} cs_sample_window;

/* The samples that reached the threshold. A count may exceed CS_MOST_FOLLOWED_HITS. */
typedef struct {
    uint32_t rows; /* one bit for each row with a hit */
    int16_t counts[CS_TILE_ROWS], samples[CS_TILE_ROWS][CS_MOST_FOLLOWED_HITS];
} cs_sweep_hits;

void CS_VARIANT(cs_sweep_prepare)(cs_screen_stage stage, cs_sweep *sweep);

void CS_VARIANT(cs_sweep_pack_row)(const cs_sweep *sweep, const cs_white_band *band, int row,
                                   cs_sweep_tile *tile);

/* Fills 2 x stage.bins words, and returns the scale. */
float CS_VARIANT(cs_sweep_pack_template)(const cs_sweep *sweep, const cs_white_band *band,
                                         int32_t *packed);

/* Each row's threshold includes the template's scale. One that is infinite gives no hits. */
void CS_VARIANT(cs_sweep_run)(const cs_sweep *sweep, cs_sweep_tile *tile, const int32_t *packed,
                              const float *thresholds, cs_sample_window window,
                              cs_sweep_hits *hits);

#endif
