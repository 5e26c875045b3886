#include "lib/coinc/matching.h"

#include <stdlib.h>

#include "lib/coinc/fitted.h"

/* One detector's triggers of the present template, in order of their place on the ring. They are
 * listed twice, first one turn earlier, so that no search has to wrap round. */
typedef struct {
    int64_t next_row;
    int64_t count;
    double *places;
    int32_t *rows;
} track;

typedef struct {
    cs_pool pool;
    const cs_network *network;
    cs_slides slides;
    cs_intervals live;
    cs_intervals ring; /* where each live interval lies; in real time, where it really does */
    double turn;
    track tracks[CS_MAX_DETECTORS];
    int64_t *next;
    cs_coincidence *found; /* NULL while counting */
} matcher;

static cs_status lay_out_ring(matcher *m) {
    m->ring = m->live;
    m->turn = INFINITY;
    if (m->slides.first == 0)
        return CS_OK;
    CS_TRY(CS_HOST_ARRAY(&m->pool, m->ring.items, m->live.count));
    m->turn = 0;
    for (int64_t i = 0; i < m->live.count; i++) {
        m->ring.items[i].start = m->turn;
        m->turn += m->live.items[i].end - m->live.items[i].start;
        m->ring.items[i].end = m->turn;
    }
    return CS_OK;
}

static double time_at(const matcher *m, double place) {
    place = place < m->turn ? place : place - m->turn;
    const int64_t i = CS_MAX(cs_intervals_find(m->ring, place), 0);
    return m->live.items[i].start + (place - m->ring.items[i].start);
}

/* The lowest hash that is still to come; false when there is none. */
static bool next_hash(const matcher *m, int64_t *hash) {
    bool any = false;
    for (int d = 0; d < m->network->count; d++) {
        const cs_singles *singles = m->network->detectors[d];
        const int64_t row = m->tracks[d].next_row;
        if (row < singles->count && (!any || singles->triggers[row].hash < *hash)) {
            *hash = singles->triggers[row].hash;
            any = true;
        }
    }
    return any;
}

static cs_status load_track(matcher *m, int detector, int64_t hash) {
    const cs_singles *singles = m->network->detectors[detector];
    track *t = &m->tracks[detector];
    const int64_t first = t->next_row;
    while (t->next_row < singles->count && singles->triggers[t->next_row].hash == hash)
        t->next_row++;
    CS_TRY(CS_GROW_HOST_ARRAY(&m->pool, t->places, 2 * (t->next_row - first)));
    CS_TRY(CS_GROW_HOST_ARRAY(&m->pool, t->rows, 2 * (t->next_row - first)));
    t->count = 0;
    for (int64_t row = first; row < t->next_row; row++) {
        const double time = singles->triggers[row].time;
        const int64_t i = cs_intervals_find(m->live, time);
        if (i < 0)
            continue;
        t->places[t->count] = m->ring.items[i].start + (time - m->live.items[i].start);
        t->rows[t->count++] = (int32_t)row;
    }
    for (int64_t i = 0; i < t->count; i++) {
        t->places[t->count + i] = t->places[i];
        t->rows[t->count + i] = t->rows[i];
        t->places[i] -= m->turn;
    }
    return CS_OK;
}

static int64_t first_at_or_after(const track *t, double place) {
    int64_t low = 0, high = 2 * t->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (t->places[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static float network_newsnr(const cs_network *network, const int32_t *rows) {
    float power = 0;
    for (int d = 0; d < network->count; d++)
        if (rows[d] >= 0) {
            const float rank = cs_single_newsnr(&network->detectors[d]->triggers[rows[d]]);
            power += rank * rank;
        }
    return sqrtf(power);
}

/* `delays` are each trigger's slid time less the first's. */
static void record(matcher *m, int32_t slide, double place, const double *delays,
                   cs_coincidence coincidence) {
    const int64_t slot = m->next[slide - m->slides.first]++;
    if (!m->found)
        return;
    coincidence.stat = m->network->consistency[0][1]
                           ? cs_fitted_stat(m->network, coincidence.rows, delays)
                           : network_newsnr(m->network, coincidence.rows);
    coincidence.time = time_at(m, place);
    m->found[slot] = coincidence;
}

/* Extends a pair of the first two detectors, of which the second comes `lead` seconds earlier. */
static void match_third(matcher *m, int32_t slide, double place, double lead, cs_coincidence pair) {
    const track *third = &m->tracks[2];
    const double centre = place - 2 * slide * m->slides.step, window = m->network->windows[0][2];
    for (int64_t i = first_at_or_after(third, centre - window);
         i < 2 * third->count && third->places[i] <= centre + window; i++)
        if (fabs(centre - lead - third->places[i]) <= m->network->windows[1][2]) {
            pair.rows[2] = third->rows[i];
            record(m, slide, place, (double[]){0, -lead, third->places[i] - centre}, pair);
        }
}

static void match_pair(matcher *m, int a, int b) {
    const track *left = &m->tracks[a], *right = &m->tracks[b];
    const double window = m->network->windows[a][b];
    const double stride = (b - a) * m->slides.step, per_stride = 1 / stride;
    const double nearest = m->slides.first * stride - window;
    const double furthest = (m->slides.first + m->slides.count - 1) * stride + window;
    int64_t begin = 0;
    for (int64_t i = left->count; i < 2 * left->count; i++) {
        const double place = left->places[i];
        while (begin < 2 * right->count && place - right->places[begin] > furthest)
            begin++;
        for (int64_t j = begin; j < 2 * right->count && place - right->places[j] >= nearest; j++) {
            const double apart = place - right->places[j];
            const int32_t slide = (int32_t)lrint(apart * per_stride);
            const double lead = apart - slide * stride;
            if (fabs(lead) > window)
                continue;
            cs_coincidence pair = {.rows = {-1, -1, -1}};
            pair.rows[a] = left->rows[i];
            pair.rows[b] = right->rows[j];
            record(m, slide, place + a * slide * m->slides.step, (double[]){0, -lead, -lead}, pair);
            if (b == 1 && m->network->count == 3)
                match_third(m, slide, place, lead, pair);
        }
    }
}

static cs_status match_templates(matcher *m) {
    CS_TRY(lay_out_ring(m));
    for (int64_t hash = 0; next_hash(m, &hash);) {
        for (int d = 0; d < m->network->count; d++)
            CS_TRY(load_track(m, d, hash));
        for (int b = 1; b < m->network->count; b++)
            for (int a = 0; a < b; a++)
                match_pair(m, a, b);
    }
    return CS_OK;
}

cs_status cs_find_coincidences(const cs_network *network, cs_intervals live, cs_slides slides,
                               int64_t *next, cs_coincidence *found) {
    matcher m = {.network = network, .slides = slides, .live = live, .next = next, .found = found};
    const cs_status status = match_templates(&m);
    cs_pool_release(&m.pool);
    return status;
}

cs_status cs_count_coincidences(const cs_network *network, cs_intervals live, cs_slides slides,
                                int64_t *counts) {
    return cs_find_coincidences(network, live, slides, counts, NULL);
}

static int compare_times(const void *left, const void *right) {
    const cs_coincidence *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    for (int d = 0; d < CS_MAX_DETECTORS; d++)
        if (a->rows[d] != b->rows[d])
            return a->rows[d] < b->rows[d] ? -1 : 1;
    return 0;
}

/* Looks both ways in turn, so that the cost is the distance to the nearest louder one. */
static bool is_loudest(const cs_coincidence *found, int64_t count, int64_t i, double window) {
    for (int64_t gap = 1;; gap++) {
        const bool before = i - gap >= 0 && found[i].time - found[i - gap].time <= window;
        const bool after = i + gap < count && found[i + gap].time - found[i].time <= window;
        if (!before && !after)
            return true;
        if ((before && fabsf(found[i - gap].stat) >= found[i].stat) ||
            (after && fabsf(found[i + gap].stat) > found[i].stat))
            return false;
    }
}

int64_t cs_cluster_coincidences(cs_coincidence *found, int64_t count, double window) {
    qsort(found, count, sizeof *found, compare_times);
    /* A loser is marked by its sign, since it still counts against its own neighbours. */
    for (int64_t i = 0; i < count; i++)
        if (!is_loudest(found, count, i, window))
            found[i].stat = -found[i].stat;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (!signbit(found[i].stat))
            found[kept++] = found[i];
    return kept;
}
