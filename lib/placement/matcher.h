/* Keeps waveforms' rows on a device, and matches others against chosen sets of them. */
#ifndef CS_LIB_PLACEMENT_MATCHER_H
#define CS_LIB_PLACEMENT_MATCHER_H

#include "lib/placement/cells.h"
#include "lib/placement/tree.h"

enum { CS_MATCH_BATCH = 8192 };

/* Starts as {.pool = {.device = ...}}; the caller releases the pool. */
typedef struct {
    cs_pool pool;
    cs_cell_grid grid;

    /* On the host. */
    cs_match_sketch *sketches;       /* of the kept rows */
    cs_match_sketch *batch_sketches; /* after a search of the batch */
    cs_match_result *results;        /* of the last search */
    int32_t *links;

    cs_row_order *orders; /* the batch */
    cs_match_tree tree;
    int32_t row_capacity;
    struct {
        cs_match_cells *cells;
        cs_match_row *rows, *batch;
        cs_match_branch *tree;
        cs_match_result *results;
        int32_t *links, *picks, *numbers;
    } held;
} cs_matcher;

/* Rows that were kept on other cells are of no more use. */
cs_status cs_matcher_start(cs_matcher *matcher, const cs_cell_grid *grid);

/* Gives one of a run of waveforms; it is called from several threads at once. */
typedef struct {
    cs_status (*give)(const void *context, int64_t index, cs_template *templ);
    const void *context;
} cs_waveform_run;

/* Fills the batch with up to CS_MATCH_BATCH waveforms. */
cs_status cs_matcher_fill(cs_matcher *matcher, cs_waveform_run run, int32_t count);

/* Keeps waveform picks[i] of the batch (with NULL, waveform i) as row rows[i]. */
cs_status cs_matcher_keep(cs_matcher *matcher, const int32_t *picks, const int32_t *rows,
                          int32_t count);

/* Chooses the kept rows that searches look among. */
cs_status cs_matcher_aim(cs_matcher *matcher, const int32_t *rows, int32_t count);

/* As in cs_match_job. */
typedef struct {
    float least_match, enough;
    int32_t link_capacity;
} cs_match_goal;

/* For these kept rows or, with NULL, for the batch's first waveforms. */
cs_status cs_matcher_search(cs_matcher *matcher, const int32_t *rows, int32_t count,
                            cs_match_goal goal);

#endif
