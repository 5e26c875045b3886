#ifndef CS_LIB_PLACEMENT_EXACT_MATCH_H
#define CS_LIB_PLACEMENT_EXACT_MATCH_H

#include "lib/placement/fitting.h"

/* Replaces the match of each fit that has a template, by an FFT on the pool's device. */
cs_status cs_match_exactly(cs_pool *pool, const cs_match_noise *noise, cs_waveforms bank,
                           cs_waveforms signals, cs_fit *fits);

#endif
