/* Expressions over a template's parameters, in the part of Python that PyCBC's options use:
 *
 *     (mtotal < 4) & (abs(chi_eff) <= 0.5)
 *     max(0.72 * get_freq('fSEOBNRv4Peak', params.mass1, params.mass2, 0, 0) ** 0.7, 11)
 *
 * Conditions are 0 or 1. NaN passes through everything, comparisons included. */
#ifndef CS_LIB_WAVEFORM_EXPRESSION_H
#define CS_LIB_WAVEFORM_EXPRESSION_H

#include "base/pool.h"
#include "lib/waveform/template.h"

typedef struct cs_expression cs_expression;

/* The expression belongs to the pool. A message says what is wrong and at which character. */
cs_status cs_expression_parse(cs_pool *pool, const char *text, const cs_expression **expression);

/* Fails only where get_freq does. */
cs_status cs_expression_evaluate(const cs_expression *expression, const cs_template *templ,
                                 double *value);

#endif
