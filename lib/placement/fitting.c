#include "lib/placement/fitting.h"

#include <stdlib.h>

#include "lib/placement/exact_match.h"
#include "lib/placement/matcher.h"

/* The bank is searched in groups of like chirp mass, each on cells of its own. */
enum { GROUP_SIZE = 1 << 16, EXAMPLES = 32 };
static const double GROUP_RATIO = 2;

/* A signal meets the groups within this factor of its chirp mass, or else the nearest. */
static const double MARGIN = 2;
/* Below any match, so that the reach starts at some 60 radians and a poor fit is still found. */
static const float LEAST_MATCH = -10;

static const double GOOD_MATCH = 0.95;

typedef struct {
    double chirp_mass;
    const cs_template *templ;
} entry;

static int by_chirp_mass(const void *a, const void *b) {
    const entry *first = a, *second = b;
    if (first->chirp_mass != second->chirp_mass)
        return first->chirp_mass < second->chirp_mass ? -1 : 1;
    return (first->templ > second->templ) - (first->templ < second->templ);
}

static cs_status sort(cs_pool *pool, cs_waveforms waveforms, entry **entries) {
    CS_TRY(CS_HOST_ARRAY(pool, *entries, waveforms.count));
    for (int32_t i = 0; i < waveforms.count; i++) {
        const cs_template *templ = &waveforms.items[i];
        (*entries)[i] = (entry){cs_chirp_mass_of(templ->mass1, templ->mass2), templ};
    }
    qsort(*entries, (size_t)waveforms.count, sizeof **entries, by_chirp_mass);
    return CS_OK;
}

static cs_status give(const void *entries, int64_t index, cs_template *templ) {
    *templ = *((const entry *)entries)[index].templ;
    return CS_OK;
}

typedef struct {
    cs_matcher matcher;
    const cs_match_noise *noise;
    cs_waveforms bank, signals;
    entry *sorted_bank, *sorted_signals, *poor;
    int32_t *rows; /* 0, 1, 2, ... */
    cs_fit *fits;
} fitter;

static cs_status load_group(fitter *self, const entry *group, int32_t count) {
    cs_template examples[EXAMPLES];
    for (int i = 0; i < EXAMPLES; i++)
        examples[i] = *group[(int64_t)(count - 1) * i / (EXAMPLES - 1)].templ;
    cs_cell_grid grid;
    CS_TRY(cs_cell_grid_make(self->noise, examples, EXAMPLES, &grid));
    CS_TRY(cs_matcher_start(&self->matcher, &grid));
    for (int32_t first = 0; first < count; first += CS_MATCH_BATCH) {
        const int32_t size = CS_MIN(count - first, CS_MATCH_BATCH);
        CS_TRY(cs_matcher_fill(&self->matcher, (cs_waveform_run){give, group + first}, size));
        CS_TRY(cs_matcher_keep(&self->matcher, NULL, self->rows + first, size));
    }
    return cs_matcher_aim(&self->matcher, self->rows, count);
}

static cs_status search_group(fitter *self, const entry *group, const entry *signals,
                              int32_t count) {
    cs_matcher *matcher = &self->matcher;
    for (int32_t first = 0; first < count; first += CS_MATCH_BATCH) {
        const int32_t size = CS_MIN(count - first, CS_MATCH_BATCH);
        CS_TRY(cs_matcher_fill(matcher, (cs_waveform_run){give, signals + first}, size));
        CS_TRY(cs_matcher_search(matcher, NULL, size, (cs_match_goal){.least_match = LEAST_MATCH}));
        for (int32_t i = 0; i < size; i++) {
            const cs_match_result found = matcher->results[i];
            cs_fit *fit = &self->fits[signals[first + i].templ - self->signals.items];
            if (found.match > fit->match)
                *fit = (cs_fit){found.match, (int32_t)(group[found.row].templ - self->bank.items)};
        }
    }
    return CS_OK;
}

/* A poor fit, as of an eccentric signal in a circular bank, holds in only a part of the band, and
 * is far off in the rest. So signals are also sketched by their parts. */
static cs_status search_by_parts(fitter *self, const entry *group, const entry *signals,
                                 int32_t count) {
    static const float tails[][2] = {{0.12f, 0.025f}, {0.35f, 0.025f}, {0.005f, 0.4f}};
    cs_cell_grid grid = self->matcher.grid;
    CS_TRY(search_group(self, group, signals, count));
    for (int part = 0; part < CS_COUNT_OF(tails); part++) {
        grid.cells.low_tail = tails[part][0];
        grid.cells.high_tail = tails[part][1];
        CS_TRY(cs_matcher_start(&self->matcher, &grid));
        int32_t poor = 0;
        for (int32_t i = 0; i < count; i++)
            if (self->fits[signals[i].templ - self->signals.items].match < GOOD_MATCH)
                self->poor[poor++] = signals[i];
        CS_TRY(search_group(self, group, self->poor, poor));
    }
    return CS_OK;
}

static int32_t count_below(const entry *entries, int32_t count, double chirp_mass) {
    int32_t below = 0;
    while (below < count && entries[below].chirp_mass < chirp_mass)
        below++;
    return below;
}

static cs_status fit(fitter *self) {
    cs_pool *pool = &self->matcher.pool;
    const int32_t size = self->bank.count;
    CS_TRY(sort(pool, self->bank, &self->sorted_bank));
    CS_TRY(sort(pool, self->signals, &self->sorted_signals));
    CS_TRY(CS_HOST_ARRAY(pool, self->poor, self->signals.count));
    CS_TRY(CS_HOST_ARRAY(pool, self->rows, GROUP_SIZE));
    for (int32_t row = 0; row < GROUP_SIZE; row++)
        self->rows[row] = row;
    for (int32_t i = 0; i < self->signals.count; i++)
        self->fits[i] = (cs_fit){0, -1};
    for (int32_t first = 0, count = 0; first < size; first += count) {
        const entry *group = self->sorted_bank + first, *signals = self->sorted_signals;
        count =
            count_below(group, CS_MIN(size - first, GROUP_SIZE), GROUP_RATIO * group->chirp_mass);
        const double least = first > 0 ? group->chirp_mass / MARGIN : 0;
        const double most = first + count < size ? group[count].chirp_mass * MARGIN : INFINITY;
        const int32_t begin = count_below(signals, self->signals.count, least);
        const int32_t end = count_below(signals, self->signals.count, most);
        if (begin == end)
            continue;
        CS_TRY(load_group(self, group, count));
        CS_TRY(search_by_parts(self, group, signals + begin, end - begin));
    }
    return cs_match_exactly(pool, self->noise, self->bank, self->signals, self->fits);
}

cs_status cs_fitting_factors(cs_device *device, const cs_match_noise *noise, cs_waveforms bank,
                             cs_waveforms signals, cs_fit *fits) {
    fitter self = {.matcher = {.pool = {.device = device}},
                   .noise = noise,
                   .bank = bank,
                   .signals = signals,
                   .fits = fits};
    const cs_status status = fit(&self);
    cs_pool_release(&self.matcher.pool);
    return status;
}
