/* The screen's later stages: a wider band's samples round one hit of the first stage.
 *
 * Near the hit, neighbouring bins turn nearly together. So the product is summed in blocks at the
 * hit's own lag, and only the blocks are turned to the other samples. */
#ifndef CS_KERNELS_CPU_FILTER_FOLLOW_UP_H
#define CS_KERNELS_CPU_FILTER_FOLLOW_UP_H

#include "kernels/cpu/filter/sweep.h"

/* Bins, length, and ns a hit with AVX2. */
#define CS_FOLLOW_UP_STAGES(X) X(512, 1024, 220) X(1024, 2048, 400)

enum {
    CS_FOLLOW_UP_BLOCK = 8,
    CS_MAX_FOLLOW_UP_BLOCKS = CS_MAX_SCREEN_BINS / CS_FOLLOW_UP_BLOCK,
    CS_MAX_REACH = 8
};

typedef struct {
    float re[CS_MAX_FOLLOW_UP_BLOCKS], im[CS_MAX_FOLLOW_UP_BLOCKS];
} cs_block_turns;

typedef struct {
    _Alignas(64) cs_block_turns to_hit[CS_MAX_SWEEP_LENGTH / CS_FOLLOW_UP_BLOCK];
    cs_block_turns to_sample[CS_MAX_REACH];
    int32_t bin_turns[CS_MAX_SWEEP_LENGTH][2];
    cs_screen_stage stage;
    int sweep_length;
} cs_follow_up;

/* A data row or a template. */
typedef struct {
    /* Each lane holds one block. */
    _Alignas(64) int16_t
        parts[CS_MAX_FOLLOW_UP_BLOCKS / CS_SHORT_LANES][2 * CS_FOLLOW_UP_BLOCK][CS_SHORT_LANES];
    float scale, norm; /* the norm is from before scaling */
} cs_follow_up_row;

void CS_VARIANT(cs_follow_up_prepare)(cs_screen_stage stage, int sweep_length,
                                      cs_follow_up *follow_up);

void CS_VARIANT(cs_follow_up_pack)(const cs_follow_up *follow_up, const cs_white_band *band,
                                   cs_follow_up_row *row);

bool CS_VARIANT(cs_follow_up_passes)(const cs_follow_up *follow_up, const cs_follow_up_row *data,
                                     const cs_follow_up_row *spectrum, int hit, float threshold);

#endif
