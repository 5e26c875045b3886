#include "lib/rank/sketch.h"

#include <pthread.h>

#include "lib/waveform/evaluate.h"
#include "lib/waveform/model.h"

static const double lowest = 20, highest = 700;

static struct {
    double hertz[CS_SKETCH_POINTS], weights[CS_SKETCH_POINTS];
    float places[CS_SKETCH_POINTS]; /* the frequencies, near 0 where the weight is */
} grid;

static void lay_grid(void) {
    for (int i = 0; i < CS_SKETCH_POINTS; i++) {
        const double f = lowest * pow(highest / lowest, (i + 0.5) / CS_SKETCH_POINTS);
        const double psd = 1 + pow(60 / f, 4) + pow(35 / f, 10) + pow(f / 500, 2);
        grid.hertz[i] = f;
        grid.weights[i] = sqrt(f / psd);
        grid.places[i] = (float)(f / 100 - 1);
    }
}

cs_sketch cs_sketch_of(const cs_template *source) {
    static pthread_once_t laid = PTHREAD_ONCE_INIT;
    pthread_once(&laid, lay_grid);
    cs_template plain = {.mass1 = source->mass1,
                         .mass2 = source->mass2,
                         .spin1z = source->spin1z,
                         .spin2z = source->spin2z,
                         .f_lower = lowest};
    double amplitudes[CS_SKETCH_POINTS], phases[CS_SKETCH_POINTS], power = 0;
    cs_sketch sketch = {0};
    if (cs_template_make(&plain, cs_phenom_d.name) != CS_OK ||
        cs_waveform_evaluate(&plain, (cs_spectrum_shape){1.0 / 16, 1024 * 16}, grid.hertz,
                             CS_SKETCH_POINTS, amplitudes, phases) != CS_OK)
        return sketch;
    for (int i = 0; i < CS_SKETCH_POINTS; i++)
        power += pow(amplitudes[i] * grid.weights[i], 2);
    if (!(power > 0))
        return sketch;
    sketch.loudness = sqrt(power);
    for (int i = 0; i < CS_SKETCH_POINTS; i++) {
        sketch.amplitudes[i] = (float)(amplitudes[i] * grid.weights[i] / sketch.loudness);
        sketch.phases[i] = (float)phases[i];
    }
    return sketch;
}

float cs_sketch_mismatch(const cs_sketch *a, const cs_sketch *b) {
    float total = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
#pragma omp simd reduction(+ : total, x, y, xx, xy, yy)
    for (int i = 0; i < CS_SKETCH_POINTS; i++) {
        const float weight = a->amplitudes[i] * b->amplitudes[i];
        const float place = grid.places[i], apart = a->phases[i] - b->phases[i];
        total += weight;
        x += weight * place;
        y += weight * apart;
        xx += weight * place * place;
        xy += weight * place * apart;
        yy += weight * apart * apart;
    }
    if (total < 0.5f)
        return 1;
    /* What a shift of phase and of time leaves. */
    const float spread = xx - x * x / total, covariance = xy - x * y / total;
    const float left = yy - y * y / total - covariance * covariance / (spread + 1e-9f);
    return 1 - total + fabsf(left) / 2;
}
