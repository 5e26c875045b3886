#include "lib/simulate/population.h"

#include "lib/simulate/noise.h"
#include "lib/waveform/binary.h"

enum { MAX_DRAWS = 10000000, MASS_ATTEMPTS = 100000 };

/* The chirp mass of two stars of 1.4 solar masses, at which a chirp distance is the distance. */
static const double reference_chirp_mass = 1.2187707886145736;

static double uniform(cs_random *random, double least, double most) {
    return least + (most - least) * cs_random_uniform(random);
}

/* Uniform in the value to that power, or for a power of 0 in its logarithm. */
static double power_law(cs_random *random, cs_draw_range range, double power) {
    if (power == 0)
        return exp(uniform(random, log(range.least), log(range.most)));
    return pow(uniform(random, pow(range.least, power), pow(range.most, power)), 1 / power);
}

typedef struct {
    cs_status (*draw)(const void *population, cs_random *random, cs_injection *injection);
    const void *population;
    const cs_detector *detector; /* NULL for a signal */
    char purpose;
    double spread; /* the share of the interval, about its middle, in which one falls */
} drawing;

static cs_status append(cs_pool *pool, drawing how, cs_draw_times times, cs_injections *list) {
    const int64_t first = (int64_t)((double)times.start / times.interval);
    const int64_t last = (int64_t)((double)times.end / times.interval);
    if (last - first > MAX_DRAWS)
        return cs_fail(CS_BAD_INPUT, "one injection in %g s makes %lld, and the limit is %d",
                       times.interval, (long long)(last - first), MAX_DRAWS);
    CS_TRY(CS_GROW_HOST_ARRAY(pool, list->items, list->count + last - first + 1));
    for (int64_t index = first; index <= last; index++) {
        cs_random random = cs_simulation_stream(times.seed, how.detector, how.purpose, index);
        const double share = (1 - how.spread) / 2 + how.spread * cs_random_uniform(&random);
        const double time = ((double)index + share) * times.interval;
        if (time < (double)times.start || time >= (double)times.end)
            continue;
        CS_TRY(how.draw(how.population, &random, &list->items[list->count]));
        list->items[list->count++].time = time;
    }
    return CS_OK;
}

static cs_status draw_masses(const cs_signal_population *from, cs_random *random,
                             cs_template *source) {
    const double power = from->mass_law == CS_MASSES_LOG ? 0 : 1;
    for (int attempt = 0; attempt < MASS_ATTEMPTS; attempt++) {
        source->mass1 = power_law(random, from->mass1, power);
        source->mass2 = power_law(random, from->mass2, power);
        if (source->mass2 <= source->mass1 &&
            (from->max_total_mass == 0 || cs_total_mass(source) <= from->max_total_mass) &&
            (from->max_mass_ratio == 0 || source->mass1 <= from->max_mass_ratio * source->mass2))
            return CS_OK;
    }
    return cs_fail(CS_BAD_INPUT, "the ranges leave no masses with mass2 at most mass1, within "
                                 "--max-total-mass and --max-mass-ratio; widen them");
}

static void draw_spin(const cs_signal_population *from, cs_random *random, double mass, double *x,
                      double *y, double *z) {
    const double size = uniform(
        random, 0, mass < from->ns_bh_boundary_mass ? from->max_ns_spin : from->max_bh_spin);
    const double height = uniform(random, -1, 1), azimuth = uniform(random, 0, 2 * CS_PI);
    *z = copysign(size, height);
    if (from->spin_law == CS_SPINS_ISOTROPIC) {
        *x = size * sqrt(1 - height * height) * cos(azimuth);
        *y = size * sqrt(1 - height * height) * sin(azimuth);
        *z = size * height;
    }
}

static cs_status draw_signal(const void *population, cs_random *random, cs_injection *out) {
    static const double distance_powers[] = {3, 1, 0};
    const cs_signal_population *from = population;
    *out =
        (cs_injection){.binary = {.source.f_lower = from->f_lower, .extras = CS_NO_BINARY_EXTRAS},
                       .has_sky = true};
    cs_template *source = &out->binary.source;
    cs_binary_extras *extras = &out->binary.extras;
    CS_TRY(draw_masses(from, random, source));
    draw_spin(from, random, source->mass1, &extras->spin1x, &extras->spin1y, &source->spin1z);
    draw_spin(from, random, source->mass2, &extras->spin2x, &extras->spin2y, &source->spin2z);
    out->binary.inclination = acos(uniform(random, -1, 1));
    out->binary.coa_phase = uniform(random, 0, 2 * CS_PI);
    out->sky.right_ascension = uniform(random, 0, 2 * CS_PI);
    out->sky.declination = asin(uniform(random, -1, 1));
    out->sky.polarization = uniform(random, 0, 2 * CS_PI);
    const bool by_chirp = from->chirp_distance.most > 0;
    out->distance = power_law(random, by_chirp ? from->chirp_distance : from->distance,
                              distance_powers[from->distance_law]);
    if (by_chirp)
        out->distance *= pow(cs_chirp_mass(source) / reference_chirp_mass, 5.0 / 6);
    return cs_injection_prepare(out, from->approximant);
}

cs_status cs_draw_signals(cs_pool *pool, const cs_signal_population *population,
                          cs_draw_times times, cs_injections *list) {
    return append(pool, (drawing){draw_signal, population, NULL, 's', 0.5}, times, list);
}

static cs_status copy_glitch(const void *glitch, cs_random *random, cs_injection *out) {
    (void)random;
    *out = *(const cs_injection *)glitch;
    return CS_OK;
}

cs_status cs_draw_like_glitches(cs_pool *pool, cs_injection glitch, cs_draw_times times,
                                cs_injections *list) {
    return append(pool, (drawing){copy_glitch, &glitch, glitch.detector, 'g', 0.5}, times, list);
}

/* In the order of CS_GLITCH_KINDS. The quality is 2 pi x frequency x sigma. */
static const struct {
    cs_glitch_shape shape;
    cs_draw_range frequency, quality;
} glitch_kinds[] = {{CS_SINE_GAUSSIAN, {25, 400}, {1.5, 30}}, {CS_BLIP, {60, 250}, {1.1, 2.5}},
                    {CS_BLIP, {28, 55}, {1.4, 2.5}},          {CS_WHISTLE, {60, 400}, {40, 200}},
                    {CS_SCATTERING, {22, 50}, {40, 130}},     {CS_NOISE_BURST, {40, 300}, {5, 50}}};

static cs_status draw_glitch(const void *population, cs_random *random, cs_injection *out) {
    const cs_glitch_population *from = population;
    int kind = 0;
    do
        kind = (int)uniform(random, 0, CS_COUNT_OF(glitch_kinds));
    while (!(from->kinds >> kind & 1));
    *out = (cs_injection){.detector = from->detector, .snr = power_law(random, from->snr, -1)};
    cs_glitch *glitch = &out->glitch;
    glitch->shape = glitch_kinds[kind].shape;
    glitch->frequency =
        fmin(fmax(power_law(random, glitch_kinds[kind].frequency, 0), 1.3 * from->band.least),
             0.7 * from->band.most);
    glitch->sigma =
        power_law(random, glitch_kinds[kind].quality, 0) / (2 * CS_PI * glitch->frequency);
    glitch->phase = uniform(random, 0, 2 * CS_PI);
    return CS_OK;
}

cs_status cs_draw_varied_glitches(cs_pool *pool, const cs_glitch_population *population,
                                  cs_draw_times times, cs_injections *list) {
    return append(pool, (drawing){draw_glitch, population, population->detector, 'v', 1}, times,
                  list);
}
