/* The functions behind each back end's struct cs_search_ops. */
#ifndef CS_KERNELS_SHARED_SEARCH_STEPS_H
#define CS_KERNELS_SHARED_SEARCH_STEPS_H

#include "kernels/search.h"

cs_take_moments_step cs_take_moments;
cs_design_filters_step cs_design_filters;
cs_weigh_step cs_weigh;
cs_filter_segments_step cs_filter_segments;
cs_cut_blocks_step cs_cut_blocks;
cs_scan_series_step cs_scan_series;
cs_settle_step cs_settle;

#define CS_SEARCH_STEPS                                                                            \
    {                                                                                              \
        cs_take_moments, cs_design_filters, cs_weigh, cs_filter_segments, cs_cut_blocks,           \
            cs_scan_series, cs_settle                                                              \
    }

#endif
