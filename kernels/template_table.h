/* A set of templates as a device holds them. */
#ifndef CS_KERNELS_TEMPLATE_TABLE_H
#define CS_KERNELS_TEMPLATE_TABLE_H

#include "kernels/waveform_recipe.h"
#include "kernels/waveform_table.h"

typedef struct {
    cs_band band;
    cs_piece_grid grid;
    int64_t first_piece; /* where its grid.count pieces start, among the table's */
    int32_t root, shift; /* the root's entry; samples by which the member's series lags it */
    int32_t chisq_bins;
    int32_t first_edge; /* where its chi-squared bins' edges start, among those of one PSD */
    int32_t first_tile, tile_count; /* among the sine-Gaussian tiles */
} cs_table_entry;

typedef struct {
    int32_t first_member, member_count;
    int32_t lowest_member, highest_member; /* whose bands start first and end last */
} cs_member_range;

/* The entries are the members, then one root for each group. */
typedef struct {
    const cs_piece *pieces;
    const cs_table_entry *entries;
    const cs_member_range *groups;
    int32_t member_count, group_count;
    int32_t edge_count; /* of all the members' chi-squared bins */
} cs_template_table;

/* CS_PIECE_NODES frequencies for each piece, from number `first` on. */
typedef struct {
    const cs_frequency *at;
    int32_t first;
} cs_node_grid;

/* Fits the pieces of each member that has a recipe. */
typedef struct {
    const cs_recipe *recipes; /* one for each member */
    cs_node_grid nodes[CS_MAX_RESOLUTION - CS_MIN_RESOLUTION + 1];
    cs_piece *pieces; /* the table's */
} cs_tabulation;

#endif
