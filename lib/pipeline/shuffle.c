#include "lib/pipeline/shuffle.h"

#include <string.h>

#include "lib/cluster/contest.h"
#include "lib/parallel.h"
#include "lib/pipeline/team.h"

/* Keys are counted in bins of a power of two. A bucket is a run of bins. A small one fits a core's
 * cache, but too many would make the writes short. */
enum { TRIGGERS_IN_A_BIN = 2048, FEWEST_BINS_A_RANK = 16, MOST_BINS = 1 << 18 };
enum { USUAL_BUCKETS = 256, SMALLEST_BUCKET = 1 << 14, LARGEST_BUCKET = 1 << 21 };

typedef struct {
    const cs_shuffle_request *request;
    cs_buckets *buckets;
    const cs_work_queue *queue;
    int threads, sharers;
    cs_pool pool;

    int shift;
    int64_t total, bin_count;
    int32_t *rank_of_bin, *bucket_of_bin;
    int64_t *filled; /* by bucket: where its next trigger goes */

    /* The batch in hand. */
    int64_t first_piece, pieces_taken, *piece_starts;
    cs_trigger *batch, *grouped;
    int64_t count;

    int32_t *group_of_trigger;
    int64_t *tallies; /* [thread][group], or [thread][bin] */
    int64_t *group_counts, *group_starts;
    cs_byte_range *places;
    cs_parcels received;
} shuffler;

/* Where a thread's part of so many items starts. */
static int64_t part_start(const shuffler *self, int64_t count, int64_t thread) {
    return count * thread / self->threads;
}

static int64_t bin_of(const shuffler *self, const cs_trigger *trigger) {
    const cs_shuffle_request *request = self->request;
    if (!request->rules)
        return trigger->templ >> self->shift;
    const int64_t interval = cs_contest_interval(request->rules, trigger->sample);
    return CS_MAX(0, CS_MIN(interval, request->key_count - 1)) >> self->shift;
}

/* Each rank starts at another of its pieces, lest all send to the same few ranks at once. */
static cs_trigger_piece piece_in_turn(const shuffler *self, int64_t turn) {
    const int64_t count = self->request->piece_count;
    return self->request->pieces[(turn + count * self->queue->rank / self->queue->count) % count];
}

static cs_status tally_pieces(const shuffler *self, int64_t thread, cs_pool *pool) {
    const cs_shuffle_request *request = self->request;
    int64_t *tally = self->tallies + thread * self->bin_count;
    cs_trigger *triggers = NULL;
    for (int64_t i = thread; i < request->piece_count; i += self->threads) {
        const cs_trigger_piece piece = request->pieces[i];
        CS_TRY(CS_GROW_HOST_ARRAY(pool, triggers, piece.count));
        CS_TRY(request->read(request->context, piece, triggers));
        for (const cs_trigger *trigger = triggers; trigger < triggers + piece.count; trigger++) {
            if (!request->rules && (trigger->templ < 0 || trigger->templ >= request->key_count))
                return cs_fail(CS_FAILED, "a stored trigger is of row %d, which the bank lacks",
                               trigger->templ);
            tally[bin_of(self, trigger)]++;
        }
    }
    return CS_OK;
}

static cs_status tally_thread(void *context, int64_t thread) {
    cs_pool pool = {0};
    const cs_status status = tally_pieces(context, thread, &pool);
    cs_pool_release(&pool);
    return status;
}

/* Leaves this rank's counts in the first thread's tallies. */
static cs_status count_by_bin(shuffler *self) {
    const cs_shuffle_request *request = self->request;
    self->sharers =
        (int)CS_MAX(1, CS_MIN(request->most_sharers, self->total / request->least_share));
    const int64_t wanted = CS_MAX(CS_MIN(self->total / TRIGGERS_IN_A_BIN, MOST_BINS),
                                  FEWEST_BINS_A_RANK * (int64_t)self->sharers);
    while ((self->bin_count = ((request->key_count - 1) >> self->shift) + 1) > wanted)
        self->shift++;
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->tallies, self->threads * self->bin_count));
    CS_TRY(cs_for_each(self->threads, self->threads, tally_thread, self));
    for (int thread = 1; thread < self->threads; thread++)
        for (int64_t bin = 0; bin < self->bin_count; bin++)
            self->tallies[bin] += self->tallies[thread * self->bin_count + bin];
    return CS_OK;
}

static cs_status add_to_buckets(shuffler *self, int64_t bin, int64_t bucket_size) {
    cs_buckets *buckets = self->buckets;
    if (buckets->count == 0 || buckets->items[buckets->count - 1].count >= bucket_size) {
        CS_TRY(CS_GROW_HOST_ARRAY(&buckets->pool, buckets->items, buckets->count + 1));
        buckets->items[buckets->count++] = (cs_bucket){.first_key = bin << self->shift};
    }
    cs_bucket *last = &buckets->items[buckets->count - 1];
    last->count += self->tallies[bin];
    last->key_count = ((bin + 1) << self->shift) - last->first_key;
    self->bucket_of_bin[bin] = buckets->count - 1;
    return CS_OK;
}

static cs_status lay_out_buckets(shuffler *self) {
    cs_buckets *buckets = self->buckets;
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->rank_of_bin, self->bin_count));
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->bucket_of_bin, self->bin_count));
    const int64_t usual = self->total / self->sharers / USUAL_BUCKETS;
    for (int64_t bin = 0, before = 0; bin < self->bin_count; before += self->tallies[bin++]) {
        if (self->tallies[bin] == 0)
            continue;
        const int64_t middle = before + self->tallies[bin] / 2;
        self->rank_of_bin[bin] = (int32_t)(middle * self->sharers / self->total);
        if (self->rank_of_bin[bin] == self->queue->rank)
            CS_TRY(
                add_to_buckets(self, bin, CS_MAX(SMALLEST_BUCKET, CS_MIN(usual, LARGEST_BUCKET))));
    }
    CS_TRY(cs_buckets_reserve(buckets));
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->filled, buckets->count));
    for (int32_t i = 0; i < buckets->count; i++)
        self->filled[i] = buckets->items[i].start;
    const int64_t groups = CS_MAX(buckets->count, self->queue->count);
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->tallies, self->threads * groups));
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->group_counts, groups));
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->group_starts, groups));
    return CS_HOST_ARRAY(&self->pool, self->places, self->queue->count);
}

static cs_status read_piece(void *context, int64_t index) {
    const shuffler *self = context;
    return self->request->read(self->request->context,
                               piece_in_turn(self, self->first_piece + index),
                               self->batch + self->piece_starts[index]);
}

static cs_status read_batch(shuffler *self) {
    const int64_t enough = CS_MAX(1, self->request->batch * self->sharers / self->queue->count);
    self->first_piece = self->pieces_taken;
    int64_t pieces = 0;
    for (self->count = 0; self->count < enough && self->pieces_taken < self->request->piece_count;
         self->count += piece_in_turn(self, self->pieces_taken++).count) {
        CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->piece_starts, pieces + 1));
        self->piece_starts[pieces++] = self->count;
    }
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->batch, self->count));
    return cs_for_each(pieces, self->threads, read_piece, self);
}

/* A counting sort, which keeps the order within each group. A group goes to its start in `to`; with
 * NULL starts, the groups follow each other. Sets group_counts and group_starts. */
static cs_status sort_into_groups(shuffler *self, const cs_trigger *from, int64_t count,
                                  const int32_t *group_of_bin, int32_t groups,
                                  const int64_t *starts, cs_trigger *to) {
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->group_of_trigger, count));
    int32_t *group_of = self->group_of_trigger;
    memset(self->tallies, 0, (size_t)self->threads * groups * sizeof *self->tallies);
#pragma omp parallel for num_threads(self->threads)
    for (int64_t thread = 0; thread < self->threads; thread++) {
        int64_t *tally = self->tallies + thread * groups;
        const int64_t end = part_start(self, count, thread + 1);
        for (int64_t i = part_start(self, count, thread); i < end; i++)
            tally[group_of[i] = group_of_bin[bin_of(self, &from[i])]]++;
    }
    for (int64_t group = 0, next = 0; group < groups; group++) {
        next = self->group_starts[group] = starts ? starts[group] : next;
        for (int64_t thread = 0; thread < self->threads; thread++) {
            const int64_t tally = self->tallies[thread * groups + group];
            self->tallies[thread * groups + group] = next;
            next += tally;
        }
        self->group_counts[group] = next - self->group_starts[group];
    }
#pragma omp parallel for num_threads(self->threads)
    for (int64_t thread = 0; thread < self->threads; thread++) {
        int64_t *next = self->tallies + thread * groups;
        const int64_t end = part_start(self, count, thread + 1);
        for (int64_t i = part_start(self, count, thread); i < end; i++)
            to[next[group_of[i]]++] = from[i];
    }
    return CS_OK;
}

static cs_status spill_group(void *context, int64_t bucket) {
    const shuffler *self = context;
    return cs_buckets_write(self->buckets, self->filled[bucket], self->group_counts[bucket],
                            self->grouped + self->group_starts[bucket]);
}

static cs_status add_triggers(shuffler *self, const cs_trigger *triggers, int64_t count) {
    const cs_buckets *buckets = self->buckets;
    if (buckets->memory) {
        CS_TRY(sort_into_groups(self, triggers, count, self->bucket_of_bin, buckets->count,
                                self->filled, buckets->memory));
    } else {
        CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->grouped, count));
        CS_TRY(sort_into_groups(self, triggers, count, self->bucket_of_bin, buckets->count, NULL,
                                self->grouped));
        CS_TRY(cs_for_each(buckets->count, self->threads, spill_group, self));
    }
    for (int32_t i = 0; i < buckets->count; i++)
        self->filled[i] += self->group_counts[i];
    return CS_OK;
}

static cs_status pack_for_ranks(shuffler *self) {
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->grouped, self->count));
    CS_TRY(sort_into_groups(self, self->batch, self->count, self->rank_of_bin, self->sharers, NULL,
                            self->grouped));
    for (int rank = 0; rank < self->sharers; rank++)
        self->places[rank] = (cs_byte_range){self->group_starts[rank] * sizeof(cs_trigger),
                                             self->group_counts[rank] * sizeof(cs_trigger)};
    return CS_OK;
}

static cs_status move_batch(shuffler *self) {
    cs_status status = read_batch(self);
    if (self->queue->count == 1)
        return status == CS_OK ? add_triggers(self, self->batch, self->count) : status;
    if (status == CS_OK)
        status = pack_for_ranks(self);
    CS_TRY(cs_team_exchange(self->queue, status, self->grouped, self->places, &self->received));
    return add_triggers(self, self->received.data,
                        (int64_t)(self->received.size / sizeof(cs_trigger)));
}

static cs_status shuffle(shuffler *self, cs_status status) {
    const cs_work_queue *queue = self->queue;
    for (int64_t i = 0; i < self->request->piece_count; i++)
        self->total += self->request->pieces[i].count;
    CS_TRY(cs_team_total(queue, status, &self->total, 1));
    status = count_by_bin(self);
    CS_TRY(cs_team_total(queue, status, self->tallies, self->bin_count));
    for (status = lay_out_buckets(self);; status = move_batch(self)) {
        int64_t most_left = self->request->piece_count - self->pieces_taken;
        CS_TRY(cs_team_largest(queue, cs_team_status(queue, status), &most_left, 1));
        if (most_left == 0)
            return CS_OK;
    }
}

cs_status cs_shuffle(const cs_shuffle_request *request, cs_status status, cs_buckets *buckets) {
    shuffler self = {.request = request,
                     .buckets = buckets,
                     .queue = buckets->queue,
                     .threads = buckets->threads};
    status = shuffle(&self, status);
    cs_pool_release(&self.received.pool);
    cs_pool_release(&self.pool);
    return status;
}
