/* The CPU's screen: a sweep over all pairs, then follow-ups of its hits, a tile of data rows at a
 * time.
 */
#ifndef CS_KERNELS_CPU_FILTER_SCREEN_H
#define CS_KERNELS_CPU_FILTER_SCREEN_H

#include "kernels/cpu/filter/follow_up.h"
#include "kernels/shared/pair_rule.h"

enum { CS_MAX_FOLLOW_UPS = CS_MAX_SCREEN_STAGES - 1 };

/* Starts as zeros, with the pool's device set. */
typedef struct {
    cs_follow_up follow_ups[CS_MAX_FOLLOW_UPS];
    cs_sweep sweep;
    float data_weights[2 * CS_MAX_SCREEN_BINS];
    cs_pool pool;
    cs_filter_shape shape;
    cs_filter_templates templates;
    cs_cascade cascade;
    int widest;                            /* of the stages' bands */
    int32_t *sweep_templates;              /* count x 2 x the first stage's bins */
    cs_follow_up_row *follow_up_templates; /* count x the later stages */
    float *sweep_scales;                   /* count */
    const float *thresholds;               /* noises x count x stages */
} cs_screen;

/* One thread's. Starts as zeros. */
typedef struct {
    cs_sweep_tile sweep;
    cs_follow_up_row follow_up_rows[CS_MAX_FOLLOW_UPS][CS_TILE_ROWS];
    int rows;
    int32_t noises[CS_TILE_ROWS];
    uint32_t unscreened; /* a bit a row */
    cs_sample_window window;
    unsigned long long passed[CS_MAX_SCREEN_STAGES]; /* the caller clears them */
} cs_screen_tile;

void CS_VARIANT(cs_screen_offer)(cs_filter_shape shape, cs_screen_menu *menu);

cs_status CS_VARIANT(cs_screen_load)(cs_screen *screen, cs_filter_shape shape,
                                     const cs_filter_templates *templates,
                                     const cs_cascade *cascade, const float *thresholds);

void CS_VARIANT(cs_screen_fill_tile)(const cs_screen *screen, const cs_peak_job *job,
                                     int32_t first_row, int rows, cs_screen_tile *tile);

/* One bit for each of the tile's rows that passes every stage with this template. */
uint32_t CS_VARIANT(cs_screen_survivors)(const cs_screen *screen, cs_screen_tile *tile,
                                         int64_t templ);

#endif
