/* The coherent score (Roulet et al., arXiv:2404.02435): the likelihood of one source over Gaussian
 * noise, averaged over its direction, orientation, distance and phase, and summed over time in ms.
 *
 *     s^2 = sum of sigma_k^2 |R_k|^2     x = |sum of sigma_k conj(R_k) z_k(t + t_k)| / s
 *     Z = sum over t of mean(s^3 g(x))   g(x) = 192 exp(x^2 / 2) / max(x, 4)^5
 *
 * g is the large-x form of the integral over the SNR, for sources spread evenly above SNR 4. */
#ifndef CS_KERNELS_SHARED_COHERENT_H
#define CS_KERNELS_SHARED_COHERENT_H

#include "kernels/shared/slide.h"

/* A louder detector counts as if it were noisier, and had this SNR^2. Otherwise the likelihood
 * would be narrower than the gaps between draws, and than the errors of a template. */
#define CS_TEMPERED_POWER 81.0f

/* Times whose summed powers fall this far short of the peaks' are skipped. */
#define CS_NEGLIGIBLE_POWER 13.0f

/* A quieter detector hardly narrows the sky, so a sample of the cells of three detectors will do.
 */
#define CS_TELLING_POWER 20.0f

/* One hit's series, tempered. Value CS_MOST_REACH is at the centre; the lead's are its peak's. */
typedef struct {
    cs_complex values[CS_NETWORK_SIZE][2 * CS_MOST_REACH + 1];
    float sigmas[CS_NETWORK_SIZE]; /* their squares add up to 1 */
    float power, untempered_power; /* of all the peaks */
    int32_t cell_step;             /* only every so many cells are summed */
} cs_coherent_inputs;

/* ln g(x) - x^2 / 2 */
CS_INLINE float cs_distance_prior(float power) {
    return logf(192) - 2.5f * logf(CS_MAX(power, 16.0f));
}

CS_INLINE int32_t cs_lead_reach(const cs_lead *lead, int32_t most_delay) {
    return most_delay + CS_PEAK_SIDE * lead->peak_step;
}

/* Takes every `step`th value from the `first`th. */
CS_INLINE void cs_gather_values(const cs_follow_job *job, const cs_hit *hit, int32_t first,
                                int32_t step, cs_coherent_inputs *inputs) {
    const cs_lead *lead = &job->leads[hit->lead];
    for (int32_t k = 0; k < job->sky.detector_count; k++) {
        cs_complex *values = inputs->values[k] + CS_MOST_REACH;
        if (k == lead->detector) {
            for (int32_t i = first; i < CS_PEAK_VALUES; i += step)
                values[(i - CS_PEAK_SIDE) * lead->peak_step] = lead->peak[i];
            continue;
        }
        const cs_slid_window window = cs_slid_window_of(job, lead, hit->slide, k);
        const int32_t reach = cs_lead_reach(lead, window.most_delay);
        for (int32_t t = first - reach; t <= reach; t += step)
            values[t] = cs_window_value(window, t);
    }
}

/* Sets the hit's powers and ticks, and the rest of the inputs. The values still have to be
 * multiplied by `tempers`. */
CS_INLINE void cs_find_peaks_and_temper(const cs_follow_job *job, cs_hit *hit,
                                        cs_coherent_inputs *inputs,
                                        float tempers[CS_NETWORK_SIZE]) {
    const cs_lead *lead = &job->leads[hit->lead];
    float norm = 0;
    int32_t quiet = 0;
    inputs->power = inputs->untempered_power = 0;
    for (int32_t k = 0; k < job->sky.detector_count; k++) {
        float power = lead->power, gain = 1;
        int32_t tick = lead->tick;
        if (k != lead->detector) {
            const cs_slid_window window = cs_slid_window_of(job, lead, hit->slide, k);
            const int32_t reach = cs_peak_reach(lead, window);
            gain = window.gain;
            power = -1;
            for (int32_t t = -reach; t <= reach; t++) {
                const float here = cs_power(inputs->values[k][CS_MOST_REACH + t]);
                tick = here > power ? window.centre + t : tick;
                power = CS_MAX(power, here);
            }
        }
        hit->powers[k] = power;
        hit->ticks[k] = tick;
        tempers[k] = power > CS_TEMPERED_POWER ? sqrtf(CS_TEMPERED_POWER / power) : 1;
        inputs->sigmas[k] = lead->sigmas[k] * gain * tempers[k];
        norm += inputs->sigmas[k] * inputs->sigmas[k];
        inputs->power += CS_MIN(power, CS_TEMPERED_POWER);
        inputs->untempered_power += power;
        quiet += power < CS_TELLING_POWER;
    }
    inputs->cell_step = job->sky.detector_count < 3 || quiet == 0 ? 1 : quiet == 1 ? 5 : 17;
    for (int32_t k = 0; k < job->sky.detector_count; k++)
        inputs->sigmas[k] /= sqrtf(norm);
}

/* Each draw's 1 / s^2 and s^3. */
CS_INLINE void cs_measure_draws(const float *responses, const float *sigmas, const int32_t count,
                                float *inverse_squares, float *cubes) {
    const int32_t draws = CS_CELL_DRAWS(count);
    for (int32_t draw = 0; draw < draws; draw++) {
        float square = 1e-12f;
        for (int32_t k = 0; k < count; k++)
            square += sigmas[k] * sigmas[k] *
                      cs_power(cs_make_complex(responses[2 * k * draws + draw],
                                               responses[(2 * k + 1) * draws + draw]));
        inverse_squares[draw] = 1 / square;
        cubes[draw] = square * sqrtf(square);
    }
}

/* A cell's share of Z / g(sqrt(power)), in steps of the lead's peak; ln g is taken as linear in
 * x^2. The count of detectors is a constant where it is called, so that the loops unroll. */
CS_INLINE float cs_cell_score(const cs_sky *sky, int32_t index, const cs_lead *lead,
                              const cs_coherent_inputs *inputs, const float *tempers,
                              const int32_t count) {
    const int32_t draws = CS_CELL_DRAWS(count);
    const cs_sky_cell *cell = &sky->cells[index];
    const float *responses = sky->responses + index * 2 * count * draws;
    const float slope = 0.5f - 2.5f / CS_MAX(inputs->power, 16.0f);
    float inverse_squares[CS_CELL_DRAWS(2)], cubes[CS_CELL_DRAWS(2)], sum = 0;
    bool measured = false;
    for (int32_t i = -CS_PEAK_SIDE; i <= CS_PEAK_SIDE; i++) {
        const int32_t first = CS_MOST_REACH + i * lead->peak_step - cell->delays[lead->detector];
        cs_complex weighted[CS_NETWORK_SIZE];
        float power = 0;
        for (int32_t k = 0; k < count; k++) {
            const cs_complex z = cs_scale(inputs->values[k][first + cell->delays[k]], tempers[k]);
            power += cs_power(z);
            weighted[k] = cs_scale(z, inputs->sigmas[k]);
        }
        if (power < inputs->power - CS_NEGLIGIBLE_POWER)
            continue;
        if (!measured)
            cs_measure_draws(responses, inputs->sigmas, count, inverse_squares, cubes);
        measured = true;
#ifndef __CUDACC__
#pragma omp simd reduction(+ : sum)
#endif
        for (int32_t draw = 0; draw < draws; draw++) {
            float re = 0, im = 0;
            for (int32_t k = 0; k < count; k++) {
                const float real = responses[2 * k * draws + draw],
                            imaginary = responses[(2 * k + 1) * draws + draw];
                re += weighted[k].re * real + weighted[k].im * imaginary;
                im += weighted[k].im * real - weighted[k].re * imaginary;
            }
            const float exponent =
                slope * ((re * re + im * im) * inverse_squares[draw] - inputs->power);
            sum += cubes[draw] * cs_exp(CS_MAX(CS_MIN(exponent, 10.0f), -40.0f));
        }
    }
    return sum * cell->weight;
}

/* Of every `step`th cell from the `first`th. */
CS_INLINE float cs_sum_cells(const cs_follow_job *job, const cs_lead *lead,
                             const cs_coherent_inputs *inputs, const float *tempers, int32_t first,
                             int32_t step) {
    const cs_sky *sky = &job->sky;
    float sum = 0;
    for (int32_t cell = first * inputs->cell_step; cell < sky->cell_count;
         cell += step * inputs->cell_step)
        sum += sky->detector_count == 2 ? cs_cell_score(sky, cell, lead, inputs, tempers, 2)
                                        : cs_cell_score(sky, cell, lead, inputs, tempers, 3);
    return sum * (float)inputs->cell_step;
}

CS_INLINE float cs_coherence_of(const cs_lead *lead, const cs_coherent_inputs *inputs, float sum) {
    const float milliseconds = (float)lead->peak_step * 1000 / (float)CS_TICK_RATE;
    return logf(milliseconds * sum + 1e-12f) + cs_distance_prior(inputs->untempered_power);
}

#endif
