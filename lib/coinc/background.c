#include "lib/coinc/background.h"

#include "lib/units.h"

enum { DEFAULT_BATCH_SIZE = 1 << 23 };

/* About an hour's work. */
static const double MAX_PAIRS = 3e11;

typedef struct {
    cs_pool scratch;
    const cs_background_settings *settings;
    const float *levels;
    int64_t level_count;
    cs_background *background;
    /* For the set of detectors in hand. */
    cs_network network;
    cs_intervals live;
    int32_t slides;
    int64_t *counts, *ends; /* by slide */
    int64_t *tally;         /* by the number of levels reached */
    cs_coincidence *found;
} slider;

int64_t cs_levels_reached(const float *levels, int64_t count, float stat) {
    int64_t low = 0, high = count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (levels[middle] <= stat)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double pairs_in_templates(const cs_singles *singles) {
    double pairs = 0;
    for (int64_t first = 0, end = 0; first < singles->count; first = end) {
        while (end < singles->count && singles->triggers[end].hash == singles->triggers[first].hash)
            end++;
        pairs += (double)(end - first) * (double)(end - first);
    }
    return pairs;
}

static cs_status check_work(const slider *s) {
    double pairs = 0;
    for (int d = 0; d < s->network.count; d++) {
        const cs_singles *singles = s->network.detectors[d];
        const double searched = cs_intervals_seconds(singles->searched);
        pairs += pairs_in_templates(singles) * s->slides * s->settings->slide_step *
                 cs_intervals_seconds(s->live) / (2 * searched * searched);
    }
    if (pairs <= MAX_PAIRS)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT,
                   "%d slides would compare about %.1g pairs of triggers, and the limit is %.1g; "
                   "lower --slides, or raise --newsnr-threshold",
                   s->slides, pairs, MAX_PAIRS);
}

/* Slides are numbered from 1, and the arrays from 0. */
static cs_status tally_batch(slider *s, int32_t begin, int32_t end) {
    int64_t total = 0;
    for (int32_t i = begin; i < end; i++) {
        s->ends[i] = total;
        total += s->counts[i];
    }
    CS_TRY(CS_GROW_HOST_ARRAY(&s->scratch, s->found, total));
    const cs_slides slides = {s->settings->slide_step, begin + 1, end - begin};
    CS_TRY(cs_find_coincidences(&s->network, s->live, slides, s->ends + begin, s->found));

    float loudest = s->background->loudest;
#pragma omp parallel for schedule(dynamic) reduction(max                                           \
                                                     : loudest) num_threads(s->settings->threads)
    for (int32_t i = begin; i < end; i++) {
        cs_coincidence *found = s->found + s->ends[i] - s->counts[i];
        const int64_t kept =
            cs_cluster_coincidences(found, s->counts[i], s->settings->cluster_window);
        for (int64_t k = 0; k < kept; k++) {
            const int64_t reached = cs_levels_reached(s->levels, s->level_count, found[k].stat);
#pragma omp atomic
            s->tally[reached]++;
            loudest = fmaxf(loudest, found[k].stat);
        }
    }
    s->background->loudest = loudest;
    return CS_OK;
}

static cs_status tally_slides(slider *s) {
    CS_TRY(check_work(s));
    CS_TRY(CS_HOST_ARRAY(&s->scratch, s->counts, s->slides));
    CS_TRY(CS_HOST_ARRAY(&s->scratch, s->ends, s->slides));
    CS_TRY(CS_HOST_ARRAY(&s->scratch, s->tally, s->level_count + 1));
    const cs_slides all = {s->settings->slide_step, 1, s->slides};
    CS_TRY(cs_count_coincidences(&s->network, s->live, all, s->counts));
    const int64_t room = s->settings->batch_size ? s->settings->batch_size : DEFAULT_BATCH_SIZE;
    for (int32_t begin = 0, end = 0; begin < s->slides; begin = end) {
        int64_t total = s->counts[end++];
        while (end < s->slides && total + s->counts[end] <= room)
            total += s->counts[end++];
        CS_TRY(tally_batch(s, begin, end));
    }
    return CS_OK;
}

/* Bit d of `members` stands for detector d. */
static cs_status choose_detectors(slider *s, const cs_network *whole, int members,
                                  cs_intervals removed) {
    cs_interval always = {-INFINITY, INFINITY};
    int chosen[CS_MAX_DETECTORS] = {0};
    s->network.count = 0;
    CS_TRY(cs_intervals_subtract(&s->scratch, (cs_intervals){&always, 1}, removed, &s->live));
    for (int d = 0; d < whole->count; d++) {
        const cs_intervals searched = whole->detectors[d]->searched;
        if (members >> d & 1) {
            chosen[s->network.count++] = d;
            CS_TRY(cs_intervals_intersect(&s->scratch, s->live, searched, &s->live));
        } else {
            CS_TRY(cs_intervals_subtract(&s->scratch, s->live, searched, &s->live));
        }
    }
    for (int a = 0; a < s->network.count; a++) {
        s->network.detectors[a] = whole->detectors[chosen[a]];
        for (int b = 0; b < s->network.count; b++) {
            s->network.windows[a][b] = whole->windows[chosen[a]][chosen[b]];
            s->network.consistency[a][b] = whole->consistency[chosen[a]][chosen[b]];
        }
    }
    return CS_OK;
}

/* Adds the set's mean number of events in a slide to the rates. */
static cs_status add_set(slider *s) {
    const double seconds = cs_intervals_seconds(s->live);
    const int64_t steps = cs_whole(seconds / s->settings->slide_step);
    const int steps_a_slide = s->network.count == 3 ? 2 : 1; /* of the last detector */
    s->slides = (int32_t)CS_MIN(s->settings->slides, (steps - 1) / steps_a_slide);
    if (s->slides < 1)
        return CS_OK;
    CS_TRY(tally_slides(s));
    cs_background *background = s->background;
    int64_t louder = 0;
    for (int64_t level = s->level_count - 1; level >= 0; level--) {
        louder += s->tally[level + 1];
        background->rates[level] += (double)louder / s->slides;
    }
    background->events += louder + s->tally[0];
    background->live_seconds += seconds;
    background->seconds += seconds * s->slides;
    background->slides = CS_MAX(background->slides, s->slides);
    return CS_OK;
}

cs_status cs_background_measure(cs_pool *pool, const cs_network *network, cs_intervals removed,
                                const cs_background_settings *settings, const float *levels,
                                int64_t level_count, cs_background *background) {
    *background = (cs_background){0};
    CS_TRY(CS_HOST_ARRAY(pool, background->rates, level_count));
    for (int members = 0; members < 1 << network->count; members++) {
        if (__builtin_popcount(members) < 2)
            continue;
        slider s = {.settings = settings,
                    .levels = levels,
                    .level_count = level_count,
                    .background = background};
        cs_status status = choose_detectors(&s, network, members, removed);
        if (status == CS_OK)
            status = add_set(&s);
        cs_pool_release(&s.scratch);
        CS_TRY(status);
    }
    for (int64_t level = 0; level < level_count && background->live_seconds > 0; level++)
        background->rates[level] /= background->live_seconds;
    return CS_OK;
}
