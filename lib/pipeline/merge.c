/* Clustering needs all of a template's triggers together, and keep-loudest all of an interval's. So
 * they are shuffled by row; and with keep-loudest, then by interval, and by row again. */
#include "lib/pipeline/merge.h"

#include "lib/pipeline/shuffle.h"
#include "lib/pipeline/team.h"
#include "lib/pipeline/trigger_sort.h"

/* Where there are more intervals than this, the last key stands for all the later ones. */
static const double most_intervals = 0x1p60;

typedef struct {
    const cs_merge_request *request;
    cs_buckets *buckets;
    cs_pool pool;
    cs_trigger_piece *pieces;
    int64_t piece_count;
    bool is_first_sort, is_last_sort; /* of those by row */
    cs_highlights highlights;
} merger;

static cs_status add_piece(merger *self, int64_t id, int64_t count) {
    if (count == 0)
        return CS_OK;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->pieces, self->piece_count + 1));
    self->pieces[self->piece_count++] = (cs_trigger_piece){id, count};
    return CS_OK;
}

/* `order` says where the pieces are read, and what the key is. */
static cs_status shuffle_pieces(merger *self, cs_status status, cs_shuffle_request order) {
    const cs_merge_request *request = self->request;
    order.pieces = self->pieces;
    order.piece_count = self->piece_count;
    order.most_sharers = request->most_sharers;
    order.least_share = request->sizes.least_share;
    order.batch = request->sizes.batch;
    *self->buckets = (cs_buckets){.queue = request->queue,
                                  .spill = &request->store->spill,
                                  .threads = request->threads,
                                  .most_in_memory = request->sizes.in_memory};
    self->piece_count = 0;
    return cs_shuffle(&order, status, self->buckets);
}

static cs_status read_unit(const void *context, cs_trigger_piece piece, cs_trigger *triggers) {
    const cs_unit_store *store = context;
    return store->read(store->context, piece.id, CS_PART_TRIGGERS, 0, piece.count, triggers);
}

static cs_status shuffle_units(merger *self) {
    const cs_unit_store *store = self->request->store;
    cs_status status = CS_OK;
    for (int64_t unit = 0; unit < store->unit_count && status == CS_OK; unit++)
        status = add_piece(self, unit, cs_unit_items(store, unit, CS_PART_TRIGGERS));
    return shuffle_pieces(self, status,
                          (cs_shuffle_request){.read = read_unit,
                                               .context = store,
                                               .key_count = self->request->bank->count});
}

static cs_status read_bucket(const void *context, cs_trigger_piece piece, cs_trigger *triggers) {
    const cs_buckets *buckets = context;
    return cs_buckets_read(buckets, &buckets->items[piece.id], triggers);
}

static cs_status shuffle_again(merger *self, cs_status status, const cs_trigger_rules *rules,
                               int64_t key_count) {
    cs_buckets earlier = *self->buckets;
    for (int32_t i = 0; i < earlier.count && status == CS_OK; i++)
        status = add_piece(self, i, earlier.items[i].count);
    status = shuffle_pieces(
        self, status,
        (cs_shuffle_request){
            .read = read_bucket, .context = &earlier, .rules = rules, .key_count = key_count});
    cs_pool_release(&earlier.pool);
    return status;
}

static int64_t cut_by_time(const cs_merge_request *request, cs_trigger *triggers, int64_t count) {
    if (!request->campaign)
        return count;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (cs_campaign_keeps_time(request->campaign,
                                   (double)triggers[i].sample / request->rules.sample_rate))
            triggers[kept++] = triggers[i];
    return kept;
}

/* Against a copy of what all threads have found, most triggers lose at a glance. */
static void note_highlights(merger *self, const cs_trigger *triggers, int64_t count) {
    const int32_t sample_rate = self->request->rules.sample_rate;
    cs_highlights best;
#pragma omp critical(cs_highlights)
    best = self->highlights;
    cs_highlights_offer(&best, triggers, count, sample_rate);
#pragma omp critical(cs_highlights)
    cs_highlights_offer(&self->highlights, best.triggers, best.count, sample_rate);
}

static cs_status sort_and_thin(void *context, cs_bucket_visit *visit) {
    merger *self = context;
    const cs_merge_request *request = self->request;
    cs_bucket *bucket = visit->bucket;
    int64_t count = bucket->count;
    CS_TRY(CS_GROW_HOST_ARRAY(&visit->pool, visit->scratch,
                              count * sizeof(cs_trigger) + (bucket->key_count + 1) * sizeof count));
    cs_trigger *sorted = (cs_trigger *)visit->scratch;
    cs_triggers_sort(visit->triggers, count, bucket->first_key, bucket->key_count,
                     (int64_t *)(sorted + count), sorted);
    if (self->is_first_sort)
        count = cs_cluster_and_cut(&request->rules.cuts, request->cluster_samples, sorted, count);
    if (self->is_last_sort) {
        count = cut_by_time(request, sorted, count);
        note_highlights(self, sorted, count);
    }
    return cs_buckets_replace(self->buckets, bucket, sorted, count);
}

static cs_status keep_loudest(void *context, cs_bucket_visit *visit) {
    const merger *self = context;
    int64_t count = visit->bucket->count;
    CS_TRY(cs_keep_loudest(&self->request->rules, self->request->bank, visit->triggers, &count));
    return cs_buckets_replace(self->buckets, visit->bucket, visit->triggers, count);
}

static cs_status hold_contests(merger *self) {
    const cs_merge_request *request = self->request;
    const cs_trigger_rules *rules = &request->rules;
    const double intervals = (double)(request->last_sample - rules->first_sample) /
                             (rules->cuts.keep_loudest_interval * rules->sample_rate);
    cs_status status = cs_buckets_visit(self->buckets, request->threads, sort_and_thin, self);
    self->is_first_sort = false;
    CS_TRY(shuffle_again(self, status, rules, (int64_t)fmin(intervals, most_intervals) + 1));
    status = cs_buckets_visit(self->buckets, request->threads, keep_loudest, self);
    return shuffle_again(self, status, NULL, request->bank->count);
}

typedef struct {
    int64_t count;
    cs_highlights highlights;
} share_summary;

static cs_status finish_share(merger *self, share_summary *own) {
    const cs_buckets *buckets = self->buckets;
    self->is_last_sort = true;
    CS_TRY(cs_buckets_visit(buckets, self->request->threads, sort_and_thin, self));
    for (int32_t i = 0; i < buckets->count; own->count += buckets->items[i++].count)
        buckets->items[i].place = own->count;
    own->highlights = self->highlights;
    return CS_OK;
}

static cs_status merge(merger *self, cs_parcels *summaries, cs_trigger_share *merged) {
    const cs_work_queue *queue = self->request->queue;
    const int32_t sample_rate = self->request->rules.sample_rate;
    CS_TRY(shuffle_units(self));
    if (self->request->rules.cuts.keep_loudest_interval > 0)
        CS_TRY(hold_contests(self));
    share_summary own = {0};
    const cs_status status = finish_share(self, &own);
    CS_TRY(cs_team_gather_all(queue, status, &own, sizeof own, summaries));
    const share_summary *shares = summaries->data;
    for (int rank = 0; rank < queue->count; merged->total += shares[rank++].count) {
        for (int32_t i = 0; rank == queue->rank && i < merged->buckets.count; i++)
            merged->buckets.items[i].place += merged->total;
        cs_highlights_offer(&merged->highlights, shares[rank].highlights.triggers,
                            shares[rank].highlights.count, sample_rate);
    }
    cs_highlights_finish(&merged->highlights, sample_rate);
    return CS_OK;
}

cs_status cs_trigger_merge(const cs_merge_request *request, cs_trigger_share *merged) {
    merger self = {.request = request, .buckets = &merged->buckets, .is_first_sort = true};
    cs_parcels summaries = {0};
    const cs_status status = merge(&self, &summaries, merged);
    cs_pool_release(&summaries.pool);
    cs_pool_release(&self.pool);
    return status;
}
