/* A recipe's waveform at any frequency. Equation numbers are those of Khan et al.,
 * arXiv:1508.07253. */
#ifndef CS_KERNELS_SHARED_RECIPE_H
#define CS_KERNELS_SHARED_RECIPE_H

#include "kernels/shared/polynomial.h"
#include "kernels/waveform_recipe.h"

CS_INLINE double cs_inspiral_turns(const cs_inspiral_series *series, cs_frequency f) {
    return f.newtonian * cs_polynomial(series->plain, CS_INSPIRAL_TERMS, f.cube_root) +
           f.logarithm * (1.0 / 3) * (series->log5 + series->log6 * f.cube_root);
}

/* Without its factor f^CS_ECCENTRIC_POWER. */
CS_INLINE double cs_eccentric_sum(const cs_eccentric_series *series, cs_frequency f) {
    return cs_polynomial(series->plain, CS_ECCENTRIC_TERMS, f.cube_root) +
           f.logarithm * (1.0 / 3) * series->log6 * f.hertz * f.hertz;
}

/* Eq. 16 */
CS_INLINE double cs_intermediate_turns(const cs_merger *m, double x, double log_x) {
    return m->to_turns * (m->beta[0] * x + m->beta[1] * log_x - m->beta[2] / (3 * x * x * x));
}

/* Eq. 14 */
CS_INLINE double cs_ringdown_turns(const cs_merger *m, double x) {
    const double *alpha = m->alpha;
    const double offset = (x - alpha[4] * m->ringdown) / m->damping;
    return m->to_turns * (alpha[0] * x - alpha[1] / x + 4.0 / 3 * alpha[2] * sqrt(x * sqrt(x)) +
                          alpha[3] * atan(offset));
}

/* Before the line through the reference frequency is taken off. */
CS_INLINE double cs_merger_turns(const cs_recipe *recipe, cs_frequency f) {
    const cs_merger *m = &recipe->merger;
    const double x = m->seconds * f.hertz;
    if (x < CS_MERGER_PHASE_JOIN)
        return cs_inspiral_turns(&recipe->inspiral, f);
    if (x < m->ringdown / 2)
        return cs_intermediate_turns(m, x, f.logarithm + m->log_seconds) +
               m->intermediate_line.value + m->intermediate_line.slope * x;
    return cs_ringdown_turns(m, x) + m->ringdown_line.value + m->ringdown_line.slope * x;
}

/* Eq. 19, over the leading-order amplitude. */
CS_INLINE double cs_ringdown_log_amplitude(const cs_merger *m, double x) {
    const double width = m->gamma[2] * m->damping, offset = x - m->ringdown;
    return log(m->gamma[0] * width / (offset * offset + width * width)) -
           m->gamma[1] * offset / width;
}

CS_INLINE double cs_merger_log_amplitude(const cs_merger *m, cs_frequency f) {
    const double x = m->seconds * f.hertz;
    if (x < CS_MERGER_AMPLITUDE_JOIN)
        return log(cs_polynomial(m->inspiral_amplitude, CS_AMPLITUDE_TERMS, f.cube_root));
    if (x < m->peak)
        return log(
            cs_polynomial(m->intermediate_amplitude, 5, (x - m->centre) * m->per_half_width));
    return cs_ringdown_log_amplitude(m, x);
}

CS_INLINE cs_wave_value cs_recipe_value(const cs_recipe *recipe, cs_frequency f) {
    const double logarithm = recipe->kind == CS_RECIPE_NEXT_BIN ? f.log_next_bin : f.logarithm;
    cs_wave_value value = {0, recipe->log_amplitude - 7.0 / 6 * logarithm};
    if (recipe->kind == CS_RECIPE_MERGER) {
        const cs_merger *m = &recipe->merger;
        value.turns = cs_merger_turns(recipe, f) - m->origin.value -
                      m->origin.slope * (f.hertz - m->reference);
        value.log_amplitude += cs_merger_log_amplitude(m, f);
    } else {
        value.turns = cs_inspiral_turns(&recipe->inspiral, f);
    }
    if (recipe->kind == CS_RECIPE_ECCENTRIC)
        value.turns +=
            exp(CS_ECCENTRIC_POWER * f.logarithm) * cs_eccentric_sum(&recipe->eccentric, f);
    return value;
}

#endif
