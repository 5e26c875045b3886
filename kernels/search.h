/* The search's kernels, around the filter engine. */
#ifndef CS_KERNELS_SEARCH_H
#define CS_KERNELS_SEARCH_H

#include "kernels/exact.h"

/* Each is of the type cs_NAME_step. */
#define CS_SEARCH_STEPS(X)                                                                         \
    X(tabulate)                                                                                    \
    X(find_excess)                                                                                 \
    X(take_moments)                                                                                \
    X(design_filters)                                                                              \
    X(measure_norms)                                                                               \
    X(filter_segments)                                                                             \
    X(cut_blocks)                                                                                  \
    X(scan_series)                                                                                 \
    X(list_candidates)                                                                             \
    X(sort_candidates)                                                                             \
    X(cluster)                                                                                     \
    X(find_edges)                                                                                  \
    X(bound_chisq)                                                                                 \
    X(evaluate)                                                                                    \
    X(keep_points)                                                                                 \
    X(veto_sine_gaussian)

#define CS_STEP_FIELD(name) cs_##name##_step *(name);

struct cs_search_ops {
    CS_SEARCH_STEPS(CS_STEP_FIELD)
};

#ifdef __cplusplus
extern "C" const struct cs_search_ops cs_cuda_search_ops;
#endif

#endif
