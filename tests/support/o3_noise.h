/* Noise like that of LIGO's third observing run, lines included. */
#ifndef CS_TESTS_SUPPORT_O3_NOISE_H
#define CS_TESTS_SUPPORT_O3_NOISE_H

#include "lib/condition/noise_curve.h"

/* The curve O3Like, or the PSD file that CHIRPSIEVE_TEST_PSD names. */
cs_noise_curve o3_noise_curve(cs_pool *pool);

#endif
