#include "kernels/cpu/filter/screen.h"

#include <float.h>

/* Costs beside those of AVX2. Portable code has no rounding multiply. */
static const float cost_factor = CS_VECTOR_BYTES == 64 ? 0.65F : CS_VECTOR_BYTES == 32 ? 1 : 18;

/* Whitening divides by no less than this share of the band's largest noise power. */
static const float least_noise = 1e-8F;

static void add_offer(cs_filter_shape shape, cs_screen_stage stage, bool first, float ns,
                      cs_screen_menu *menu) {
    if (stage.bins > shape.bins || stage.length > shape.length)
        return;
    menu->offers[menu->offer_count].stage = stage;
    menu->offers[menu->offer_count].first_ns = first ? cost_factor * ns : 0;
    menu->offers[menu->offer_count].queued_ns = first ? 0 : cost_factor * ns;
    menu->offers[menu->offer_count++].rounding = first ? 0.005F : 0.01F;
}

void CS_VARIANT(cs_screen_offer)(cs_filter_shape shape, cs_screen_menu *menu) {
    menu->follows_up = true;
    menu->taper = 0.7F; /* gives the highest threshold for inspirals */
#define ADD_SWEEP(BINS, LENGTH, NS)                                                                \
    add_offer(shape, (cs_screen_stage){BINS, LENGTH}, true, NS, menu);
#define ADD_FOLLOW_UP(BINS, LENGTH, NS)                                                            \
    add_offer(shape, (cs_screen_stage){BINS, LENGTH}, false, NS, menu);
    CS_SWEEP_STAGES(ADD_SWEEP)
    CS_FOLLOW_UP_STAGES(ADD_FOLLOW_UP)
}

/* The mean over the noises, each in the scale at which its rows are packed. */
static void average_noise(const cs_screen *screen, float *band) {
    const cs_filter_templates *templates = &screen->templates;
    const int32_t noises = cs_noise_count(templates);
    for (int k = 0; k < screen->widest; k++)
        band[k] = templates->noise_power ? 0 : 1;
    for (int64_t noise = 0; templates->noise_power && noise < noises; noise++) {
        const float factor = cs_packed_row_factor(templates, noise);
        const float *power =
            templates->noise_power + noise * screen->shape.bins + screen->cascade.first_bin;
        for (int k = 0; k < screen->widest; k++)
            band[k] += factor * factor * power[k] / noises;
    }
}

typedef float stage_weights[CS_MAX_SCREEN_STAGES][2 * CS_MAX_SCREEN_BINS];

/* The two sides' whitening cancels in the product. The templates' weights also conjugate them, and
 * carry each stage's taper. */
static void find_weights(cs_screen *screen, stage_weights weights) {
    float band[CS_MAX_SCREEN_BINS], least = FLT_MIN;
    average_noise(screen, band);
    for (int k = 0; k < screen->widest; k++)
        least = CS_MAX(least_noise * band[k], least);
    for (int k = 0; k < screen->widest; k++) {
        const float weight = sqrtf(CS_MAX(band[k], least));
        screen->data_weights[2 * k] = screen->data_weights[2 * k + 1] = 1 / weight;
        for (int stage = 0; stage < screen->cascade.stage_count; stage++) {
            weights[stage][2 * k] =
                weight * cs_stage_weight(screen->shape, &screen->cascade, stage, k);
            weights[stage][2 * k + 1] = -weights[stage][2 * k];
        }
    }
}

static void pack_template(cs_screen *screen, stage_weights weights, int64_t templ) {
    const cs_cascade *cascade = &screen->cascade;
    const cs_complex *spectrum =
        screen->templates.spectra + templ * screen->shape.bins + cascade->first_bin;
    for (int stage = 0; stage < cascade->stage_count; stage++) {
        cs_white_band band;
        cs_whiten(spectrum, weights[stage], cs_gain(&screen->templates, 0, templ),
                  cascade->stages[stage].bins, &band);
        if (stage == 0)
            screen->sweep_scales[templ] = CS_VARIANT(cs_sweep_pack_template)(
                &screen->sweep, &band,
                screen->sweep_templates + templ * 2 * screen->sweep.stage.bins);
        else
            CS_VARIANT(cs_follow_up_pack)
        (&screen->follow_ups[stage - 1], &band,
         &screen->follow_up_templates[templ * (cascade->stage_count - 1) + stage - 1]);
    }
}

cs_status CS_VARIANT(cs_screen_load)(cs_screen *screen, cs_filter_shape shape,
                                     const cs_filter_templates *templates,
                                     const cs_cascade *cascade, const float *thresholds) {
    screen->shape = shape;
    screen->templates = *templates;
    screen->cascade = *cascade;
    screen->thresholds = thresholds;
    const size_t count = templates->count, stages = cascade->stage_count;
    if (stages == 0)
        return CS_OK;
    const cs_screen_stage first = cascade->stages[0];
    CS_TRY(CS_GROW_DEVICE_ARRAY(&screen->pool, screen->sweep_templates, count * 2 * first.bins));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&screen->pool, screen->follow_up_templates, count * (stages - 1)));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&screen->pool, screen->sweep_scales, count));
    CS_VARIANT(cs_sweep_prepare)(first, &screen->sweep);
    screen->widest = first.bins;
    for (size_t stage = 1; stage < stages; stage++) {
        CS_VARIANT(cs_follow_up_prepare)
        (cascade->stages[stage], first.length, &screen->follow_ups[stage - 1]);
        screen->widest = CS_MAX(screen->widest, cascade->stages[stage].bins);
    }
    stage_weights weights;
    find_weights(screen, weights);
#pragma omp parallel for num_threads(screen->pool.device->threads)
    for (int64_t templ = 0; templ < templates->count; templ++)
        pack_template(screen, weights, templ);
    return CS_OK;
}

void CS_VARIANT(cs_screen_fill_tile)(const cs_screen *screen, const cs_peak_job *job,
                                     int32_t first_row, int rows, cs_screen_tile *tile) {
    const int step = screen->shape.length / screen->sweep.stage.length;
    tile->window.first = cs_divide_up(job->lag_begin, step) - 1;
    tile->window.count = (job->lag_end - 1) / step + 2 - tile->window.first;
    tile->rows = rows;
    tile->unscreened = 0;
    for (int row = 0; row < rows; row++) {
        tile->noises[row] = cs_row_noise(job, first_row + row);
        tile->unscreened |= (uint32_t)cs_row_is_unscreened(job, first_row + row) << row;
        cs_white_band band;
        cs_whiten(job->data + ((int64_t)first_row + row) * screen->shape.bins +
                      screen->cascade.first_bin,
                  screen->data_weights, cs_packed_row_factor(&screen->templates, tile->noises[row]),
                  screen->widest, &band);
        CS_VARIANT(cs_sweep_pack_row)(&screen->sweep, &band, row, &tile->sweep);
        for (int follow_up = 0; follow_up < screen->cascade.stage_count - 1; follow_up++)
            CS_VARIANT(cs_follow_up_pack)
        (&screen->follow_ups[follow_up], &band, &tile->follow_up_rows[follow_up][row]);
    }
}

static float packed_threshold(const cs_screen *screen, int32_t noise, int32_t templ, int stage) {
    const int64_t entry = cs_noise_entry(&screen->templates, noise, templ);
    return screen->thresholds[entry * screen->cascade.stage_count + stage] *
           cs_packed_threshold_factor(&screen->templates, noise, templ);
}

/* No sample of an unscreened row need be looked at. */
static void find_sweep_thresholds(const cs_screen *screen, const cs_screen_tile *tile,
                                  int32_t templ, float *thresholds) {
    const int32_t *noises = tile->noises;
    float threshold = 0;
    for (int row = 0; row < tile->rows; row++) {
        if (row == 0 || noises[row] != noises[row - 1])
            threshold =
                packed_threshold(screen, noises[row], templ, 0) * screen->sweep_scales[templ];
        thresholds[row] = tile->unscreened >> row & 1 ? INFINITY : threshold;
    }
    for (int row = tile->rows; row < CS_TILE_ROWS; row++)
        thresholds[row] = INFINITY;
}

/* How many stages the row passes. */
static int follow_hits(const cs_screen *screen, const cs_screen_tile *tile, int row, int64_t templ,
                       const cs_sweep_hits *hits) {
    const int stages = screen->cascade.stage_count;
    if (hits->counts[row] > CS_MOST_FOLLOWED_HITS)
        return stages;
    int deepest = 1;
    for (int hit = 0; hit < hits->counts[row] && deepest < stages; hit++) {
        int follow_up = 0;
        while (follow_up < stages - 1 &&
               CS_VARIANT(cs_follow_up_passes)(
                   &screen->follow_ups[follow_up], &tile->follow_up_rows[follow_up][row],
                   &screen->follow_up_templates[templ * (stages - 1) + follow_up],
                   hits->samples[row][hit],
                   packed_threshold(screen, tile->noises[row], templ, 1 + follow_up)))
            follow_up++;
        deepest = CS_MAX(deepest, 1 + follow_up);
    }
    return deepest;
}

uint32_t CS_VARIANT(cs_screen_survivors)(const cs_screen *screen, cs_screen_tile *tile,
                                         int64_t templ) {
    const int stages = screen->cascade.stage_count;
    /* The sweep is long enough to hide the fetch of what its hits will need. */
    for (size_t at = 0; stages > 1 && at < screen->follow_ups[0].stage.bins * 2 * sizeof(int16_t);
         at += 64)
        __builtin_prefetch((const char *)&screen->follow_up_templates[templ * (stages - 1)] + at, 0,
                           2);
    cs_sweep_hits hits;
    float thresholds[CS_TILE_ROWS];
    find_sweep_thresholds(screen, tile, templ, thresholds);
    CS_VARIANT(cs_sweep_run)
    (&screen->sweep, &tile->sweep, screen->sweep_templates + templ * 2 * screen->sweep.stage.bins,
     thresholds, tile->window, &hits);
    uint32_t survivors = tile->unscreened;
    for (uint32_t rows = hits.rows; rows; rows &= rows - 1) {
        const int row = __builtin_ctz(rows), passed = follow_hits(screen, tile, row, templ, &hits);
        for (int stage = 0; stage < CS_MAX_SCREEN_STAGES; stage++)
            tile->passed[stage] += stage < passed;
        survivors |= (uint32_t)(passed == stages) << row;
    }
    return survivors;
}
