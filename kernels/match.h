/* Matches between neighbouring waveforms, maximised over time and phase.
 *
 * Two waveforms that match well differ smoothly in phase, however long they last, so a few cells of
 * frequency hold their overlap. A sketch on still fewer nodes gives a distance, the weighted spread
 * of the phase difference about a line, by which a tree of balls finds the pairs worth matching. */
#ifndef CS_KERNELS_MATCH_H
#define CS_KERNELS_MATCH_H

#include "base/device.h"
#include "kernels/waveform_recipe.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CS_MATCH_CELLS = 64,
    CS_SKETCH_NODES = 16,
    CS_CELLS_A_NODE = CS_MATCH_CELLS / CS_SKETCH_NODES,
    CS_TREE_FAN = 32,
    CS_TREE_DEPTH = 5 /* at most */
};

/* Any line in frequency may be added to a waveform's turns, here and in its row. */
typedef struct {
    float turns[CS_SKETCH_NODES];   /* means over the nodes' cells */
    float weights[CS_SKETCH_NODES]; /* shares of the power */
} cs_match_sketch;

typedef struct __attribute__((aligned(64))) {
    cs_match_sketch sketch;
    float turns[CS_MATCH_CELLS];
    float amplitudes[CS_MATCH_CELLS]; /* roots of the cells' shares of the power */
} cs_match_row;

typedef struct {
    float cells[CS_MATCH_CELLS], nodes[CS_SKETCH_NODES]; /* Hz */
} cs_match_axis;

/* The cells on which similar waveforms are matched. */
typedef struct {
    cs_match_axis axis;
    /* As in cs_frequency, and f^CS_ECCENTRIC_POWER. */
    double hertz[CS_MATCH_CELLS], logarithm[CS_MATCH_CELLS], cube_root[CS_MATCH_CELLS];
    double newtonian[CS_MATCH_CELLS], eccentric[CS_MATCH_CELLS];
    double common_turns[CS_MATCH_CELLS]; /* taken off every row, so that floats hold the rest */
    float root_powers[CS_MATCH_CELLS];   /* of an amplitude f^(-7/6) in the noise */
    /* A sketch leaves out these shares of the power at its ends. Phases may run away there at
     * little cost to the match, but would swamp a distance. */
    float low_tail, high_tail;
    /* Matches lose the SNR that a late start costs, if it is at most this share. */
    float most_start_loss;
} cs_match_cells;

typedef struct {
    int32_t first, last;         /* the cells in which a waveform starts and ends */
    float first_root, last_root; /* root_powers of the parts that it fills */
    float lost_power;            /* between the cutoff and its start */
} cs_row_band;

typedef struct {
    double turns[CS_MATCH_CELLS];
    float gains[CS_MATCH_CELLS]; /* the amplitude over f^(-7/6), in any unit near 1 */
} cs_cell_values;

typedef struct {
    cs_row_band band;
    bool has_recipe;
    union {
        cs_recipe recipe;
        cs_cell_values values;
    };
} cs_row_order;

/* Makes the row of orders[picks[i]] at rows[places[i]]. NULL stands for 0, 1, 2, ... */
typedef struct {
    const cs_match_cells *cells;
    const cs_row_order *orders;
    const int32_t *picks, *places;
    int32_t count;
    cs_match_row *rows;
    cs_match_sketch *sketches; /* a copy of each, in order */
} cs_row_job;

/* Each child is a ball of sketches: a branch further down, or for ~child a single row. */
typedef struct __attribute__((aligned(64))) {
    float centres[CS_SKETCH_NODES][CS_TREE_FAN];
    float radii[CS_TREE_FAN]; /* radians; -INFINITY where there is no child */
    int32_t children[CS_TREE_FAN];
} cs_match_branch;

typedef struct {
    float match; /* the best that was found; 0 if no row lay within reach */
    int32_t row; /* -1 for none */
    int32_t link_count;
} cs_match_result;

/* Each query is matched with the tree's rows that lie within reach, nearer ones first. Those that
 * give `enough` become its links, and it stops when it has `link_capacity` of them. With a capacity
 * of 0 it seeks the best match, and the reach shrinks as that improves. */
typedef struct {
    cs_match_axis axis;
    const cs_match_row *rows;
    const cs_match_branch *tree; /* the root comes first */
    const cs_match_row *queries;
    const int32_t *query_numbers; /* into `queries`; NULL: all of them, in order */
    int32_t query_count;
    float least_match; /* sets the reach */
    float enough;
    int32_t link_capacity;
    cs_match_result *results;
    int32_t *links; /* query_count x link_capacity */
} cs_match_job;

struct cs_match_ops {
    cs_status (*make_rows)(cs_device *device, const cs_row_job *job);
    cs_status (*find)(cs_device *device, const cs_match_job *job);
};

extern const struct cs_match_ops cs_cuda_match_ops;

#ifdef __cplusplus
}
#endif
#endif
