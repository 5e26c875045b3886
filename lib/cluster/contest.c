#include "lib/cluster/contest.h"

#include <string.h>

enum { LEAST_CELLS = 1024, LEAST_ROOM = 4 };

int64_t cs_contest_interval(const cs_trigger_rules *rules, int64_t sample) {
    return (int64_t)((double)(sample - rules->first_sample) /
                     (rules->cuts.keep_loudest_interval * rules->sample_rate));
}

int64_t cs_contest_chirp_bin(const cs_trigger_rules *rules, const cs_template *templ) {
    const double width = rules->cuts.keep_loudest_log_chirp_window;
    const double log_chirp_mass =
        0.6 * log(templ->mass1 * templ->mass2) - 0.2 * log(templ->mass1 + templ->mass2);
    return width > 0 ? (int64_t)(log_chirp_mass / width) : 0;
}

/* The key's cell, or the unused one that would become it. */
static cs_contest_cell *find_cell(const cs_contest *contest, cs_contest_key key) {
    const uint64_t golden = 0x9e3779b97f4a7c15U;
    uint64_t slot = (((uint64_t)key.chirp_bin * golden + (uint64_t)key.interval) * golden) >> 24;
    for (;; slot++) {
        cs_contest_cell *cell = &contest->cells[slot & (uint64_t)(contest->capacity - 1)];
        if (cell->room == 0 ||
            (cell->key.interval == key.interval && cell->key.chirp_bin == key.chirp_bin))
            return cell;
    }
}

float cs_contest_floor(const cs_contest *contest, cs_contest_key key) {
    const cs_contest_cell *cell = contest->cell_count > 0 ? find_cell(contest, key) : NULL;
    return cell && cell->count == contest->rules->cuts.keep_loudest_num
               ? contest->statistics[cell->start]
               : -INFINITY;
}

static cs_status grow_table(cs_contest *contest) {
    const cs_contest_cell *old = contest->cells;
    const int64_t old_capacity = contest->capacity;
    const int64_t capacity = CS_MAX(2 * old_capacity, LEAST_CELLS);
    cs_contest_cell *cells = NULL;
    CS_TRY(CS_HOST_ARRAY(&contest->pool, cells, capacity));
    contest->cells = cells;
    contest->capacity = capacity;
    for (int64_t i = 0; i < old_capacity; i++)
        if (old[i].room > 0)
            *find_cell(contest, old[i].key) = old[i];
    cs_pool_drop(&contest->pool, old);
    return CS_OK;
}

static cs_status grow_heap(cs_contest *contest, cs_contest_cell *cell) {
    const int32_t room = (int32_t)CS_MIN(CS_MAX(2 * (int64_t)cell->room, LEAST_ROOM),
                                         contest->rules->cuts.keep_loudest_num);
    const int64_t start = contest->statistic_count;
    CS_TRY(CS_GROW_HOST_ARRAY(&contest->pool, contest->statistics, start + room));
    memcpy(contest->statistics + start, contest->statistics + cell->start,
           cell->count * sizeof *contest->statistics);
    contest->statistic_count += room;
    contest->cell_count += cell->room == 0;
    cell->start = start;
    cell->room = room;
    return CS_OK;
}

static void replace_lowest(float *heap, int64_t count, float statistic) {
    int64_t at = 0;
    for (int64_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= statistic)
            break;
        heap[at] = heap[child];
    }
    heap[at] = statistic;
}

cs_status cs_contest_enter(cs_contest *contest, cs_contest_key key, float statistic) {
    if (2 * contest->cell_count >= contest->capacity)
        CS_TRY(grow_table(contest));
    cs_contest_cell *cell = find_cell(contest, key);
    cell->key = key;
    if (cell->count == contest->rules->cuts.keep_loudest_num) {
        replace_lowest(contest->statistics + cell->start, cell->count, statistic);
        return CS_OK;
    }
    if (cell->count == cell->room)
        CS_TRY(grow_heap(contest, cell));
    float *heap = contest->statistics + cell->start;
    int32_t at = cell->count++;
    for (; at > 0 && heap[(at - 1) / 2] > statistic; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = statistic;
    return CS_OK;
}

bool cs_contest_take_place(cs_contest *contest, cs_contest_key key, float statistic) {
    const float floor = cs_contest_floor(contest, key);
    if (statistic != floor)
        return statistic > floor;
    cs_contest_cell *cell = find_cell(contest, key);
    int32_t ties = 0;
    for (int32_t i = 0; i < cell->count; i++)
        ties += contest->statistics[cell->start + i] == floor;
    return cell->ties_taken++ < ties;
}

void cs_contest_restart(cs_contest *contest) {
    cs_pool_release(&contest->pool);
    *contest = (cs_contest){.rules = contest->rules};
}
