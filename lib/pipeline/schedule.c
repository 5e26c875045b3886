#include "lib/pipeline/schedule.h"

typedef struct cs_lot {
    int32_t chunk, shelf;
    int32_t units_left;
    int32_t holders; /* ranks that search it */
    int32_t readers; /* ranks that will turn to it next */
    double rate;     /* units a second, of those holders that have been timed */
} lot;

typedef struct cs_rank_work {
    lot *held, *next;    /* either may be NULL */
    double unit_seconds; /* the mean of unit_count */
    int64_t unit_count;
} rank_work;

cs_assignment cs_schedule_opening(int rank, int rank_count, int32_t chunk_count) {
    const int32_t second = rank + rank_count;
    return (cs_assignment){.chunk = rank % chunk_count,
                           .next_chunk = second < chunk_count ? second : CS_NO_CHUNK};
}

static lot *lot_of(const cs_schedule *schedule, int32_t shelf, int32_t chunk) {
    return &schedule->lots[(int64_t)shelf * schedule->chunk_count + chunk];
}

static void count_claims(const rank_work *work, int change) {
    if (work->held) {
        work->held->holders += change;
        work->held->rate += work->unit_seconds > 0 ? change / work->unit_seconds : 0;
    }
    if (work->next)
        work->next->readers += change;
}

/* The ranks start on different shelves, so that few of them build each. */
static void open_claims(cs_schedule *schedule, int rank, int rank_count) {
    const cs_assignment opening = cs_schedule_opening(rank, rank_count, schedule->chunk_count);
    const int32_t shelf = (int32_t)((int64_t)rank * schedule->shelf_count / rank_count);
    rank_work *work = &schedule->ranks[rank];
    work->held = lot_of(schedule, shelf, opening.chunk);
    if (opening.next_chunk != CS_NO_CHUNK)
        work->next = lot_of(schedule, shelf, opening.next_chunk);
    count_claims(work, 1);
}

cs_status cs_schedule_create(int rank_count, int32_t chunk_count, int32_t slice_count,
                             cs_shelves shelves, cs_schedule *schedule) {
    if (shelves.count == 0)
        shelves = (cs_shelves){1, &slice_count};
    *schedule = (cs_schedule){
        .chunk_count = chunk_count, .slice_count = slice_count, .shelf_count = shelves.count};
    cs_pool *pool = &schedule->pool;
    CS_TRY(CS_HOST_ARRAY(pool, schedule->shelf_starts, shelves.count + 1));
    CS_TRY(CS_HOST_ARRAY(pool, schedule->given, (size_t)chunk_count * slice_count));
    CS_TRY(CS_HOST_ARRAY(pool, schedule->familiar, (size_t)rank_count * slice_count));
    CS_TRY(CS_HOST_ARRAY(pool, schedule->lots, (size_t)shelves.count * chunk_count));
    CS_TRY(CS_HOST_ARRAY(pool, schedule->ranks, rank_count));
    for (int32_t shelf = 0; shelf < shelves.count; shelf++) {
        const int32_t size = shelves.ends[shelf] - schedule->shelf_starts[shelf];
        schedule->shelf_starts[shelf + 1] = shelves.ends[shelf];
        for (int32_t chunk = 0; chunk < chunk_count; chunk++)
            *lot_of(schedule, shelf, chunk) =
                (lot){.chunk = chunk, .shelf = shelf, .units_left = size};
    }
    for (int rank = 0; rank < rank_count; rank++)
        open_claims(schedule, rank, rank_count);
    return CS_OK;
}

void cs_schedule_skip(cs_schedule *schedule, int32_t chunk, int32_t slice) {
    int32_t shelf = 0;
    while (schedule->shelf_starts[shelf + 1] <= slice)
        shelf++;
    schedule->given[(int64_t)chunk * schedule->slice_count + slice] = true;
    lot_of(schedule, shelf, chunk)->units_left--;
}

void cs_schedule_note_cost(cs_schedule *schedule, int rank, double unit_seconds,
                           double read_seconds) {
    rank_work *work = &schedule->ranks[rank];
    count_claims(work, -1);
    work->unit_seconds += (unit_seconds - work->unit_seconds) / (double)++work->unit_count;
    count_claims(work, 1);
    if (read_seconds > 0)
        schedule->read_seconds +=
            (read_seconds - schedule->read_seconds) / (double)++schedule->read_count;
}

static bool has_work(const lot *wanted) {
    return wanted && wanted->units_left > 0;
}

static bool is_free(const lot *wanted) {
    return wanted && wanted->holders + wanted->readers == 0;
}

/* The work in it for one more rank, which comes in `delay` seconds: 0 if it is finished by then. */
static double share_in(const lot *wanted, double delay) {
    return wanted && (wanted->holders == 0 || wanted->units_left - 1 >= wanted->rate * delay)
               ? (double)wanted->units_left / (1 + wanted->holders + wanted->readers)
               : 0;
}

/* Of equals, the first from that chunk on. */
static lot *richest_of_shelf(const cs_schedule *schedule, int32_t shelf, int32_t first_chunk,
                             const lot *other_than, double delay) {
    lot *best = NULL;
    double best_share = 0;
    for (int32_t i = 0; i < schedule->chunk_count; i++) {
        lot *wanted = lot_of(schedule, shelf, (first_chunk + i) % schedule->chunk_count);
        if (wanted != other_than && share_in(wanted, delay) > best_share) {
            best = wanted;
            best_share = share_in(wanted, delay);
        }
    }
    return best;
}

/* A rank that changes shelf starts with the chunk that it has. */
static lot *lot_after(const cs_schedule *schedule, const lot *held, double delay) {
    lot *best = richest_of_shelf(schedule, held->shelf, 0, held, delay);
    for (int32_t step = 1; step < schedule->shelf_count && !is_free(best); step++) {
        lot *other = richest_of_shelf(schedule, (held->shelf + step) % schedule->shelf_count,
                                      held->chunk, NULL, delay);
        if (is_free(other) || !best)
            best = other;
    }
    return best;
}

/* A lot that others have claimed is read ahead only at the last moment. */
static lot *lot_to_read(const cs_schedule *schedule, const rank_work *work) {
    lot *best = lot_after(schedule, work->held, work->unit_seconds + schedule->read_seconds);
    return is_free(best) || work->held->units_left <= work->held->holders ? best : NULL;
}

static int32_t choose_slice(const cs_schedule *schedule, int rank, const lot *held) {
    const bool *given = &schedule->given[(int64_t)held->chunk * schedule->slice_count];
    const bool *familiar = &schedule->familiar[(int64_t)rank * schedule->slice_count];
    int32_t first_free = -1;
    for (int32_t slice = schedule->shelf_starts[held->shelf];
         slice < schedule->shelf_starts[held->shelf + 1]; slice++) {
        if (!given[slice] && familiar[slice])
            return slice;
        if (!given[slice] && first_free < 0)
            first_free = slice;
    }
    return first_free;
}

cs_assignment cs_schedule_next(cs_schedule *schedule, int rank) {
    rank_work *work = &schedule->ranks[rank];
    count_claims(work, -1);
    if (!has_work(work->next))
        work->next = NULL;
    if (work->held && !has_work(work->held)) {
        work->held =
            work->next ? work->next : lot_after(schedule, work->held, schedule->read_seconds);
        work->next = NULL;
    }
    const lot *held = work->held;
    if (!held)
        return (cs_assignment){.chunk = CS_NO_CHUNK, .next_chunk = CS_NO_CHUNK};
    const int32_t slice = choose_slice(schedule, rank, held);
    cs_schedule_skip(schedule, held->chunk, slice);
    schedule->familiar[(int64_t)rank * schedule->slice_count + slice] = true;
    if (!work->next)
        work->next = lot_to_read(schedule, work);
    count_claims(work, 1);
    const bool reads = work->next && work->next->chunk != held->chunk;
    return (cs_assignment){held->chunk, slice, reads ? work->next->chunk : CS_NO_CHUNK,
                           held->shelf};
}
