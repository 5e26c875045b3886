#include "lib/simulate/glitch.h"

#include <strings.h>

#include "base/random.h"
#include "lib/waveform/series_spectrum.h"

static const char *const names[] = {"sine_gaussian_glitch", "blip_glitch", "whistle_glitch",
                                    "scattering_glitch", "noise_burst_glitch"};

bool cs_glitch_find(const char *name, cs_glitch_shape *shape) {
    for (int i = 0; i < CS_COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0) {
            *shape = (cs_glitch_shape)i;
            return true;
        }
    return false;
}

const char *cs_glitch_name(cs_glitch_shape shape) {
    return names[shape];
}

static void add_sine_gaussian(cs_glitch glitch, double time, cs_spectrum_shape shape,
                              double complex *spectrum) {
    const double reach = 2 / glitch.sigma;
    const double end = fmin((glitch.frequency + reach) / shape.delta_f + 1, shape.nyquist_bin);
    for (int32_t k = (int32_t)fmax((glitch.frequency - reach) / shape.delta_f, 1); k < end; k++) {
        const double hertz = k * shape.delta_f;
        spectrum[k] += cexp(-2 * pow(CS_PI * glitch.sigma * (hertz - glitch.frequency), 2) +
                            I * (glitch.phase - 2 * CS_PI * hertz * time));
    }
}

static void fill_blip(const cs_glitch *glitch, cs_spectrum_shape shape, double complex *spectrum) {
    /* A sine-Gaussian's width at its centre, but short of spilling far below it. */
    const double width = fmin(1 / (2 * CS_PI * glitch->frequency * glitch->sigma), 1);
    const double complex turn = cexp(I * glitch->phase);
    for (int32_t k = 1; k < shape.nyquist_bin; k++)
        spectrum[k] = turn * exp(-pow(log(k * shape.delta_f / glitch->frequency) / width, 2) / 2);
}

static void fill_noise_burst(const cs_glitch *glitch, cs_spectrum_shape shape,
                             double complex *spectrum) {
    enum { PARTS = 12 };
    /* Seeded so that its row in a table, with rounded numbers, gives the same burst. */
    cs_random random = cs_random_stream((uint64_t)llround(glitch->frequency * 1000), 0);
    for (int part = 0; part < PARTS; part++) {
        double normal[2];
        cs_random_normals(&random, normal);
        const cs_glitch tone = {.frequency = glitch->frequency * exp(0.3 * normal[0]),
                                .sigma = glitch->sigma / 3,
                                .phase = glitch->phase + 2 * CS_PI * cs_random_uniform(&random)};
        add_sine_gaussian(tone, glitch->sigma * normal[1], shape, spectrum);
    }
}

/* At x sigmas from the centre: the frequency over the glitch's own, and its integral over x. */
typedef struct {
    double frequency, cycles, envelope;
} sweep;

static sweep sweep_at(cs_glitch_shape shape, double x) {
    if (shape == CS_WHISTLE)
        return (sweep){1 + x * x, x + x * x * x / 3, exp(-x * x / 2)};
    const double angle = x / 2, height = cos(angle);
    return (sweep){height, 2 * sin(angle), fabs(angle) < CS_PI / 2 ? pow(height, 4) : 0};
}

static cs_status fill_sweep(cs_pool *scratch, const cs_glitch *glitch, cs_spectrum_shape shape,
                            double complex *spectrum) {
    const double nyquist = shape.nyquist_bin * shape.delta_f, reach = 6 * glitch->sigma;
    cs_signal_series series = {NULL, (int64_t)(4 * reach * nyquist) + 1, -reach, 2 * nyquist};
    CS_TRY(CS_HOST_ARRAY(scratch, series.samples, series.count));
    for (int64_t i = 0; i < series.count; i++) {
        const sweep at =
            sweep_at(glitch->shape, ((double)i / series.sample_rate - reach) / glitch->sigma);
        const double room = 10 * (1 - at.frequency * glitch->frequency / nyquist);
        const double unaliased = room < 1 ? pow(sin(CS_PI / 2 * fmax(room, 0)), 2) : 1;
        series.samples[i] =
            at.envelope * unaliased / glitch->sigma *
            cos(2 * CS_PI * glitch->frequency * glitch->sigma * at.cycles + glitch->phase);
    }
    return cs_series_spectrum(scratch, series, shape, spectrum);
}

cs_status cs_glitch_spectrum(cs_pool *scratch, const cs_glitch *glitch, cs_spectrum_shape shape,
                             double complex *spectrum) {
    if (glitch->shape == CS_SINE_GAUSSIAN)
        add_sine_gaussian(*glitch, 0, shape, spectrum);
    else if (glitch->shape == CS_BLIP)
        fill_blip(glitch, shape, spectrum);
    else if (glitch->shape == CS_NOISE_BURST)
        fill_noise_burst(glitch, shape, spectrum);
    else
        return fill_sweep(scratch, glitch, shape, spectrum);
    return CS_OK;
}
