#include "lib/pipeline/schedule.h"

typedef struct cs_chunk_demand {
    int32_t units_left;
    int32_t holders; /* ranks that search it */
    int32_t readers; /* ranks that will turn to it next */
    double rate;     /* units a second, of those holders that have been timed */
} demand;

typedef struct cs_rank_work {
    cs_assignment claims;
    double unit_seconds; /* the mean of unit_count */
    int64_t unit_count;
} rank_work;

cs_assignment cs_schedule_opening(int rank, int rank_count, int32_t chunk_count) {
    const int32_t second = rank + rank_count;
    return (cs_assignment){rank % chunk_count, 0, second < chunk_count ? second : CS_NO_CHUNK};
}

static void count_claims(cs_schedule *schedule, const rank_work *work, int change) {
    const cs_assignment *claims = &work->claims;
    if (claims->chunk != CS_NO_CHUNK) {
        demand *held = &schedule->chunks[claims->chunk];
        held->holders += change;
        held->rate += work->unit_seconds > 0 ? change / work->unit_seconds : 0;
    }
    if (claims->next_chunk != CS_NO_CHUNK)
        schedule->chunks[claims->next_chunk].readers += change;
}

cs_status cs_schedule_create(int rank_count, int32_t chunk_count, int32_t slice_count,
                             cs_schedule *schedule) {
    *schedule = (cs_schedule){.chunk_count = chunk_count, .slice_count = slice_count};
    CS_TRY(CS_HOST_ARRAY(&schedule->pool, schedule->given, (size_t)chunk_count * slice_count));
    CS_TRY(CS_HOST_ARRAY(&schedule->pool, schedule->familiar, (size_t)rank_count * slice_count));
    CS_TRY(CS_HOST_ARRAY(&schedule->pool, schedule->chunks, chunk_count));
    CS_TRY(CS_HOST_ARRAY(&schedule->pool, schedule->ranks, rank_count));
    for (int32_t chunk = 0; chunk < chunk_count; chunk++)
        schedule->chunks[chunk].units_left = slice_count;
    for (int rank = 0; rank < rank_count; rank++) {
        schedule->ranks[rank].claims = cs_schedule_opening(rank, rank_count, chunk_count);
        count_claims(schedule, &schedule->ranks[rank], 1);
    }
    return CS_OK;
}

void cs_schedule_skip(cs_schedule *schedule, int32_t chunk, int32_t slice) {
    schedule->given[(int64_t)chunk * schedule->slice_count + slice] = true;
    schedule->chunks[chunk].units_left--;
}

void cs_schedule_note_cost(cs_schedule *schedule, int rank, double unit_seconds,
                           double read_seconds) {
    rank_work *work = &schedule->ranks[rank];
    count_claims(schedule, work, -1);
    work->unit_seconds += (unit_seconds - work->unit_seconds) / (double)++work->unit_count;
    count_claims(schedule, work, 1);
    if (read_seconds > 0)
        schedule->read_seconds +=
            (read_seconds - schedule->read_seconds) / (double)++schedule->read_count;
}

static bool has_work(const cs_schedule *schedule, int32_t chunk) {
    return chunk != CS_NO_CHUNK && schedule->chunks[chunk].units_left > 0;
}

/* Whether a unit will still be there for a rank that comes in `delay` seconds. */
static bool outlasts(const demand *chunk, double delay) {
    return chunk->holders == 0 || chunk->units_left - 1 >= chunk->rate * delay;
}

/* Of the chunks that last long enough, the one with the most work for one more rank; the earliest,
 * of equals. */
static int32_t richest_chunk(const cs_schedule *schedule, int32_t other_than, double delay) {
    int32_t best = CS_NO_CHUNK;
    double best_share = 0;
    for (int32_t chunk = 0; chunk < schedule->chunk_count; chunk++) {
        const demand *wanted = &schedule->chunks[chunk];
        const double share = (double)wanted->units_left / (1 + wanted->holders + wanted->readers);
        if (chunk != other_than && share > best_share && outlasts(wanted, delay)) {
            best = chunk;
            best_share = share;
        }
    }
    return best;
}

/* A chunk that others have claimed is read ahead only at the last moment. */
static int32_t chunk_to_read(const cs_schedule *schedule, const rank_work *work) {
    const int32_t held = work->claims.chunk;
    const int32_t best = richest_chunk(schedule, held, work->unit_seconds + schedule->read_seconds);
    if (best == CS_NO_CHUNK)
        return best;
    const demand *own = &schedule->chunks[held], *other = &schedule->chunks[best];
    const bool is_free = other->holders + other->readers == 0;
    return is_free || own->units_left <= own->holders ? best : CS_NO_CHUNK;
}

static int32_t choose_slice(const cs_schedule *schedule, int rank, int32_t chunk) {
    const bool *given = &schedule->given[(int64_t)chunk * schedule->slice_count];
    const bool *familiar = &schedule->familiar[(int64_t)rank * schedule->slice_count];
    int32_t first_free = -1;
    for (int32_t slice = 0; slice < schedule->slice_count; slice++) {
        if (!given[slice] && familiar[slice])
            return slice;
        if (!given[slice] && first_free < 0)
            first_free = slice;
    }
    return first_free;
}

cs_assignment cs_schedule_next(cs_schedule *schedule, int rank) {
    rank_work *work = &schedule->ranks[rank];
    cs_assignment *next = &work->claims;
    count_claims(schedule, work, -1);
    if (!has_work(schedule, next->next_chunk))
        next->next_chunk = CS_NO_CHUNK;
    if (!has_work(schedule, next->chunk)) {
        next->chunk = next->next_chunk != CS_NO_CHUNK
                          ? next->next_chunk
                          : richest_chunk(schedule, CS_NO_CHUNK, schedule->read_seconds);
        next->next_chunk = CS_NO_CHUNK;
    }
    if (next->chunk == CS_NO_CHUNK)
        return *next;
    next->slice = choose_slice(schedule, rank, next->chunk);
    cs_schedule_skip(schedule, next->chunk, next->slice);
    schedule->familiar[(int64_t)rank * schedule->slice_count + next->slice] = true;
    if (next->next_chunk == CS_NO_CHUNK)
        next->next_chunk = chunk_to_read(schedule, work);
    count_claims(schedule, work, 1);
    return *next;
}
