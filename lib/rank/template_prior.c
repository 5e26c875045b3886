/* Signals are drawn, and each is shared among the templates that match it best. Where templates are
 * too many for that, the density of draws is divided by the density of templates instead. */
#include "lib/rank/template_prior.h"

#include "base/random.h"
#include "lib/rank/sketch.h"
#include "lib/waveform/binary.h"

enum { MOST_DRAWS = 24000, MOST_SAMPLES = 20000, MOST_IN_ROW = 300, SHARERS = 4 };
/* The grid: rows of log chirp mass, then effective spin, then symmetric mass ratio. */
enum { ROWS = 600, SPINS = 20, RATIOS = 10, CELLS = ROWS * SPINS * RATIOS };

static const double row_width = 0.02, least_log_mass = -4;
/* So that a source which the population lacks can still be found. */
static const double broad_share = 0.03, even_share = 0.01;

typedef struct {
    cs_template source;
    int32_t sharers[SHARERS]; /* the best first; -1: none */
    float mismatches[SHARERS];
} draw;

typedef struct {
    cs_pool pool;
    const cs_bank *bank;
    int32_t count;
    int threads;
    int32_t *cells; /* by template */
    int32_t row_sizes[ROWS];
    int32_t row_starts[ROWS + 1]; /* into the members: the templates of rows that are not crowded */
    int32_t *members;
    cs_sketch *sketches;
    draw *draws;
    int32_t draw_count;
} work;

static int step_of(double value, int steps) {
    return (int)fmax(0, fmin(value, steps - 1));
}

static int32_t cell_of(const cs_template *at) {
    const double spin = (at->mass1 * at->spin1z + at->mass2 * at->spin2z) / cs_total_mass(at);
    return (step_of((log(cs_chirp_mass(at)) - least_log_mass) / row_width, ROWS) * SPINS +
            step_of((spin + 1) / 2 * SPINS, SPINS)) *
               RATIOS +
           step_of(4 * cs_symmetric_ratio(at) * RATIOS, RATIOS);
}

static int row_of(int32_t cell) {
    return cell / (SPINS * RATIOS);
}

static bool is_crowded(const work *w, int row) {
    return w->row_sizes[row] > MOST_IN_ROW;
}

static cs_status sort_bank(work *w) {
    CS_TRY(CS_HOST_ARRAY(&w->pool, w->cells, w->count));
#pragma omp parallel for num_threads(w->threads)
    for (int32_t t = 0; t < w->count; t++) {
        const cs_template templ = cs_bank_template(w->bank, t);
        w->cells[t] = cell_of(&templ);
    }
    for (int32_t t = 0; t < w->count; t++)
        w->row_sizes[row_of(w->cells[t])]++;
    int32_t next[ROWS];
    for (int row = 0; row < ROWS; row++) {
        next[row] = w->row_starts[row];
        w->row_starts[row + 1] = next[row] + (is_crowded(w, row) ? 0 : w->row_sizes[row]);
    }
    CS_TRY(CS_HOST_ARRAY(&w->pool, w->members, w->row_starts[ROWS]));
    CS_TRY(CS_HOST_ARRAY(&w->pool, w->sketches, w->row_starts[ROWS]));
    for (int32_t t = 0; t < w->count; t++)
        if (!is_crowded(w, row_of(w->cells[t])))
            w->members[next[row_of(w->cells[t])]++] = t;
#pragma omp parallel for schedule(dynamic, 64) num_threads(w->threads)
    for (int32_t i = 0; i < w->row_starts[ROWS]; i++) {
        const cs_template templ = cs_bank_template(w->bank, w->members[i]);
        w->sketches[i] = cs_sketch_of(&templ);
    }
    return CS_OK;
}

static double within_spin_range(double spin) {
    return fmax(-0.99, fmin(spin, 0.99));
}

static void draw_broadly(const work *w, cs_random *random, draw *draws, int32_t count) {
    int first = 0, end = ROWS;
    while (first < ROWS - 1 && w->row_sizes[first] == 0)
        first++;
    while (end > first + 1 && w->row_sizes[end - 1] == 0)
        end--;
    for (int32_t i = 0; i < count; i++) {
        const double chirp_mass =
            exp(least_log_mass + row_width * (first + (end - first) * (i + 0.5) / count));
        /* One source in five is unusual: lopsided, or spinning fast. */
        const bool unusual = cs_random_uniform(random) < 0.2;
        double normal[4];
        cs_random_normals(random, normal);
        cs_random_normals(random, normal + 2);
        const double ratio = exp(fabs(normal[0]) * (unusual ? 1.6 : 0.7));
        cs_template *source = &draws[i].source;
        source->mass2 = chirp_mass * pow(1 + ratio, 0.2) / pow(ratio, 0.6);
        source->mass1 = ratio * source->mass2;
        const double spread = unusual ? 0.4 : 0.2, star = 2.5, slow = 0.15;
        source->spin1z =
            within_spin_range(spread * (normal[1] + normal[2]) * (source->mass1 < star ? slow : 1));
        source->spin2z =
            within_spin_range(spread * (normal[1] + normal[3]) * (source->mass2 < star ? slow : 1));
    }
}

typedef struct {
    double at[4]; /* the logarithms of the masses, the heavier first; the spins */
    double volume;
} sample;

static sample sample_of(const cs_template *source) {
    const double volume = pow(cs_sketch_of(source).loudness, 3);
    const double first = log(source->mass1), second = log(source->mass2);
    return first >= second ? (sample){{first, second, source->spin1z, source->spin2z}, volume}
                           : (sample){{second, first, source->spin2z, source->spin1z}, volume};
}

/* The kernel of a density estimate: it narrows as the samples grow in number. */
static double kernel_width(const sample *samples, int64_t count, int axis) {
    double mean = 0, variance = 0;
    for (int64_t i = 0; i < count; i++)
        mean += samples[i].at[axis] / (double)count;
    for (int64_t i = 0; i < count; i++)
        variance += pow(samples[i].at[axis] - mean, 2) / (double)count;
    return 0.7 * sqrt(variance) * pow((double)count, -0.2) + 0.1 / sqrt((double)count);
}

/* Each sample is drawn in proportion to the volume in which it would be seen. */
static cs_status draw_from(work *w, cs_injections population, cs_random *random, int32_t count) {
    const int64_t size = CS_MIN(population.count, MOST_SAMPLES);
    sample *samples = NULL;
    CS_TRY(CS_HOST_ARRAY(&w->pool, samples, size));
#pragma omp parallel for schedule(dynamic, 64) num_threads(w->threads)
    for (int64_t i = 0; i < size; i++) {
        const cs_injection *item = &population.items[i * population.count / size];
        if (!cs_injection_is_glitch(item))
            samples[i] = sample_of(&item->binary.source);
    }
    int64_t kept = 0;
    double total = 0, widths[4];
    for (int64_t i = 0; i < size; i++)
        if (samples[i].volume > 0) {
            total += samples[i].volume;
            samples[kept++] = samples[i];
        }
    if (kept == 0)
        return cs_fail(CS_BAD_INPUT, "the population has no binary that is heard above 20 Hz");
    for (int axis = 0; axis < 4; axis++)
        widths[axis] = kernel_width(samples, kept, axis);
    double reached = samples[0].volume;
    for (int64_t i = 0, from = 0; i < count; i++) {
        while (from + 1 < kept && reached < total * ((double)i + 0.5) / count)
            reached += samples[++from].volume;
        double at[4];
        cs_random_normals(random, at);
        cs_random_normals(random, at + 2);
        for (int axis = 0; axis < 4; axis++)
            at[axis] = samples[from].at[axis] + widths[axis] * at[axis];
        w->draws[i].source = (cs_template){.mass1 = exp(at[0]),
                                           .mass2 = exp(at[1]),
                                           .spin1z = within_spin_range(at[2]),
                                           .spin2z = within_spin_range(at[3])};
    }
    return CS_OK;
}

static void find_sharers(const work *w, draw *signal) {
    /* A template that is further off than this is not the one that finds the signal. */
    const float too_far = 0.25f;
    for (int i = 0; i < SHARERS; i++) {
        signal->sharers[i] = -1;
        signal->mismatches[i] = too_far;
    }
    const int row = row_of(cell_of(&signal->source));
    const int reach = (int)fmin(2 + 0.6 * cs_chirp_mass(&signal->source), 40);
    const int32_t first = w->row_starts[CS_MAX(row - reach, 0)];
    const int32_t end = w->row_starts[CS_MIN(row + reach + 1, ROWS)];
    if (first == end || is_crowded(w, row))
        return;
    const cs_sketch sketch = cs_sketch_of(&signal->source);
    for (int32_t i = first; i < end; i++) {
        const float mismatch = cs_sketch_mismatch(&sketch, &w->sketches[i]);
        int place = SHARERS;
        for (; place > 0 && mismatch < signal->mismatches[place - 1]; place--)
            if (place < SHARERS) {
                signal->sharers[place] = signal->sharers[place - 1];
                signal->mismatches[place] = signal->mismatches[place - 1];
            }
        if (place < SHARERS) {
            signal->sharers[place] = w->members[i];
            signal->mismatches[place] = mismatch;
        }
    }
}

/* Noise lets a slightly worse template win. A signal that even the best matches poorly is heard
 * over a smaller volume. */
static void share(const draw *signal, double *shares) {
    const double snr_squared = 60;
    double odds[SHARERS], total = 0;
    for (int i = 0; i < SHARERS; i++) {
        odds[i] = exp(-snr_squared * (signal->mismatches[i] - signal->mismatches[0]));
        total += signal->sharers[i] >= 0 ? odds[i] : 0;
    }
    for (int i = 0; i < SHARERS && signal->sharers[i] >= 0; i++)
        shares[signal->sharers[i]] += odds[i] / total * pow(1 - signal->mismatches[0], 3);
}

/* Along one axis of the grid, with the weights 1 2 1, so many times. */
static void blur(float *grid, int stride, int length, int times) {
    for (int block = 0; block < CELLS; block += stride * length)
        for (float *line = grid + block; line < grid + block + stride; line++)
            for (int time = 0; time < times; time++) {
                float before = line[0];
                for (int i = 0; i < length; i++) {
                    const float here = line[i * stride];
                    line[i * stride] =
                        (before + 2 * here + line[CS_MIN(i + 1, length - 1) * stride]) / 4;
                    before = here;
                }
            }
}

static void smooth(float *grid) {
    blur(grid, SPINS * RATIOS, ROWS, 8);
    blur(grid, RATIOS, SPINS, 2);
    blur(grid, 1, RATIOS, 4);
}

static cs_status weigh(work *w, float *log_prior) {
    float *signals = NULL, *templates = NULL;
    double *shares = NULL, total = 0;
    CS_TRY(CS_HOST_ARRAY(&w->pool, signals, CELLS));
    CS_TRY(CS_HOST_ARRAY(&w->pool, templates, CELLS));
    CS_TRY(CS_HOST_ARRAY(&w->pool, shares, w->count));
    for (int32_t i = 0; i < w->draw_count; i++) {
        signals[cell_of(&w->draws[i].source)]++;
        share(&w->draws[i], shares);
    }
    for (int32_t t = 0; t < w->count; t++)
        templates[w->cells[t]]++;
    smooth(signals);
    smooth(templates);
    for (int32_t t = 0; t < w->count; t++) {
        /* A template's own share counts as far as it is more than a draw or so. */
        const double typical = signals[w->cells[t]] / templates[w->cells[t]];
        const double trust =
            is_crowded(w, row_of(w->cells[t])) ? 0 : 1 - 0.5 / (0.5 + fmax(typical, shares[t]));
        shares[t] = trust * shares[t] + (1 - trust) * typical;
        total += shares[t];
    }
    for (int32_t t = 0; t < w->count; t++)
        log_prior[t] =
            (float)log((1 - even_share) * (total > 0 ? shares[t] / total : 1.0 / w->count) +
                       even_share / w->count);
    return CS_OK;
}

static cs_status estimate(work *w, cs_injections population, float *log_prior) {
    CS_TRY(sort_bank(w));
    w->draw_count = (int32_t)CS_MIN(MOST_DRAWS, 1000 + 8 * (int64_t)w->count);
    CS_TRY(CS_HOST_ARRAY(&w->pool, w->draws, w->draw_count));
    cs_random random = cs_random_stream(0, 0);
    const int32_t expected = population.count ? (int32_t)((1 - broad_share) * w->draw_count) : 0;
    if (expected > 0)
        CS_TRY(draw_from(w, population, &random, expected));
    draw_broadly(w, &random, w->draws + expected, w->draw_count - expected);
#pragma omp parallel for schedule(dynamic, 64) num_threads(w->threads)
    for (int32_t i = 0; i < w->draw_count; i++)
        find_sharers(w, &w->draws[i]);
    return weigh(w, log_prior);
}

cs_status cs_template_prior(const cs_bank *bank, cs_injections population, int threads,
                            float *log_prior) {
    work w = {.bank = bank, .count = bank->count, .threads = threads};
    const cs_status status = estimate(&w, population, log_prior);
    cs_pool_release(&w.pool);
    return status;
}
