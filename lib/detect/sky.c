#include "lib/detect/sky.h"

#include <math.h>
#include <stdlib.h>

enum { DIRECTIONS_A_TICK = 48, DIRECTIONS_FOR_THREE = 16384, ORIENTATIONS = 32 };

/* The mean of |R|^3 in one detector: its volume over that within its horizon, 1 / 2.2648^3. */
static const double one_detector_volume = 0.08608;

/* Any time will do, as the directions cover the sky. */
static const double epoch = 1e9;

typedef struct {
    int32_t delays[CS_NETWORK_SIZE], order;
    cs_complex responses[CS_NETWORK_SIZE];
} draw;

typedef struct {
    cs_pool scratch;
    const cs_detector *const *detectors;
    int count;
    draw *draws;
    int32_t draw_count;
    double owed; /* draws, as a fraction, that earlier trials have earned */
    double volume;
} drawing;

/* Multiples of irrational numbers spread more evenly than random ones. */
static double spread(int64_t index, double irrational) {
    return fmod(0.5 + (double)index * irrational, 1);
}

/* Keeps it in proportion to the cube of its loudness, which is at most 1. */
static cs_status try_orientation(drawing *state, const cs_response *patterns, int64_t trial) {
    const double angle = 2 * CS_PI * spread(trial, 0.7548776662466927);
    const double cosine = 2 * spread(trial, 0.5698402909980532) - 1;
    const double along = cos(angle), across = sin(angle);
    draw next = {.order = state->draw_count};
    double square = 0;
    for (int k = 0; k < state->count; k++) {
        const double plus = patterns[k].plus * along + patterns[k].cross * across;
        const double cross = patterns[k].cross * along - patterns[k].plus * across;
        next.responses[k] = cs_make_complex(plus * (1 + cosine * cosine) / 2, cross * cosine);
        next.delays[k] = (int32_t)lrint((patterns[k].delay - patterns[0].delay) * CS_TICK_RATE);
        square += cs_power(next.responses[k]);
    }
    const double cube = pow(square / state->count, 1.5);
    state->volume += cube;
    state->owed += cube;
    if (state->owed < 1)
        return CS_OK;
    state->owed--;
    for (int k = 0; k < state->count; k++)
        next.responses[k] = cs_scale(next.responses[k], 1 / sqrt(square));
    CS_TRY(CS_GROW_HOST_ARRAY(&state->scratch, state->draws, state->draw_count + 1));
    state->draws[state->draw_count++] = next;
    return CS_OK;
}

static cs_status try_directions(drawing *state, int32_t directions) {
    for (int32_t i = 0; i < directions; i++) {
        const cs_sky_position position = {2 * CS_PI * spread(i, 0.6180339887498949),
                                          asin((2 * i + 1.0) / directions - 1), 0};
        cs_response patterns[CS_NETWORK_SIZE] = {0};
        for (int k = 0; k < state->count; k++)
            patterns[k] = cs_detector_response(state->detectors[k], position, epoch);
        for (int32_t j = 0; j < ORIENTATIONS; j++)
            CS_TRY(try_orientation(state, patterns, (int64_t)i * ORIENTATIONS + j));
    }
    state->volume /= (double)directions * ORIENTATIONS;
    return CS_OK;
}

static int compare_delays(const draw *a, const draw *b) {
    return a->delays[1] != b->delays[1] ? a->delays[1] - b->delays[1] : a->delays[2] - b->delays[2];
}

static int by_delays(const void *left, const void *right) {
    const draw *a = left, *b = right;
    return compare_delays(a, b) ? compare_delays(a, b) : a->order - b->order;
}

/* A cell's draws are evenly spaced among those that fell in it, and may repeat. */
static void fill_cell(const draw *first, int32_t fallen, int count, float *responses) {
    const int32_t draws = CS_CELL_DRAWS(count);
    for (int32_t i = 0; i < draws; i++)
        for (int k = 0; k < count; k++) {
            const cs_complex response = first[(2 * i + 1) * fallen / (2 * draws)].responses[k];
            responses[2 * k * draws + i] = response.re;
            responses[(2 * k + 1) * draws + i] = response.im;
        }
}

static cs_status upload(drawing *state, cs_pool *pool, cs_sky *sky) {
    const int32_t draws = CS_CELL_DRAWS(state->count), floats = 2 * state->count * draws;
    cs_sky_cell *cells = NULL;
    float *responses = NULL;
    for (int32_t first = 0, end = 0; first < state->draw_count; first = end) {
        const draw *next = &state->draws[first];
        while (end < state->draw_count && !compare_delays(next, &state->draws[end]))
            end++;
        const int32_t cell = sky->cell_count++;
        CS_TRY(CS_GROW_HOST_ARRAY(&state->scratch, cells, sky->cell_count));
        CS_TRY(CS_GROW_HOST_ARRAY(&state->scratch, responses, sky->cell_count * floats));
        cells[cell] = (cs_sky_cell){{0, next->delays[1], next->delays[2]},
                                    (float)(end - first) / (float)state->draw_count / (float)draws};
        fill_cell(next, end - first, state->count, responses + cell * floats);
    }
    CS_TRY(CS_UPLOAD_ARRAY(pool, sky->cells, cells, sky->cell_count));
    return CS_UPLOAD_ARRAY(pool, sky->responses, responses, sky->cell_count * floats);
}

static cs_status draw_all(drawing *state, cs_pool *pool, cs_sky *sky) {
    *sky = (cs_sky){.detector_count = state->count};
    for (int a = 0; a < state->count; a++)
        for (int b = 0; b < state->count; b++) /* two delays can be rounded apart */
            sky->most_delays[a][b] =
                1 + (int32_t)(cs_light_travel_time(state->detectors[a], state->detectors[b]) *
                              CS_TICK_RATE);
    CS_TRY(try_directions(state, state->count == 3
                                     ? DIRECTIONS_FOR_THREE
                                     : DIRECTIONS_A_TICK * 2 * sky->most_delays[0][1]));
    if (!state->draws)
        return cs_fail(CS_FAILED, "the detectors respond to no source");
    qsort(state->draws, state->draw_count, sizeof *state->draws, by_delays);
    return upload(state, pool, sky);
}

cs_status cs_sky_draw(cs_pool *pool, const cs_detector *const *detectors, int count, cs_sky *sky,
                      double *volume) {
    drawing state = {.detectors = detectors, .count = count};
    const cs_status status = draw_all(&state, pool, sky);
    *volume = state.volume * pow(count, 1.5) / one_detector_volume;
    cs_pool_release(&state.scratch);
    return status;
}
