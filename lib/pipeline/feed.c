#include "lib/pipeline/feed.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/task.h"
#include "lib/pipeline/account.h"

typedef struct {
    int32_t wanted, held; /* `held` is CS_NO_CHUNK while the feed's thread fills the slot */
    cs_chunk chunk;
    cs_stage_times times;
} slot;

struct cs_feed {
    cs_feed_request request;
    cs_task task;
    cs_device *device;
    cs_strain_reader *reader;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    slot slots[2];
    int current; /* the slot that the search uses or waits for */
    bool ended;
};

static slot *next_to_fill(cs_feed *feed) {
    for (int i = 0; i < 2; i++) {
        slot *candidate = &feed->slots[feed->current ^ i];
        if (candidate->wanted != CS_NO_CHUNK && candidate->wanted != candidate->held)
            return candidate;
    }
    return NULL;
}

/* Holds the lock, except while it reads. */
static cs_status fill_slots(cs_feed *feed) {
    while (!feed->ended) {
        slot *empty = next_to_fill(feed);
        if (!empty) {
            pthread_cond_wait(&feed->changed, &feed->lock);
            continue;
        }
        const int32_t index = empty->wanted;
        empty->held = CS_NO_CHUNK;
        empty->times = (cs_stage_times){0};
        pthread_mutex_unlock(&feed->lock);
        const cs_status status = cs_strain_read_chunk(feed->reader, &feed->request.chunks[index],
                                                      &empty->chunk, &empty->times);
        pthread_mutex_lock(&feed->lock);
        CS_TRY(status);
        empty->held = index;
        pthread_cond_broadcast(&feed->changed);
    }
    return CS_OK;
}

static cs_status open_reader(cs_feed *feed) {
    CS_TRY(cs_device_open(&feed->request.device, &feed->device));
    feed->slots[0].chunk.pool.device = feed->slots[1].chunk.pool.device = feed->device;
    return cs_strain_reader_create(feed->request.strain, feed->device, feed->request.hooks,
                                   &feed->reader);
}

static cs_status run_feed(void *context) {
    cs_feed *feed = context;
    cs_log_mute(feed->request.muted);
    cs_status status = open_reader(feed);
    pthread_mutex_lock(&feed->lock);
    if (status == CS_OK)
        status = fill_slots(feed);
    feed->ended = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    return status;
}

cs_status cs_feed_start(const cs_feed_request *request, cs_feed **feed) {
    cs_feed *made = *feed = calloc(1, sizeof *made);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    made->request = *request;
    made->slots[0] = (slot){.wanted = request->opening.chunk, .held = CS_NO_CHUNK};
    made->slots[1] = (slot){.wanted = request->opening.next_chunk, .held = CS_NO_CHUNK};
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    return cs_task_start(&made->task, run_feed, made);
}

void cs_feed_stop(cs_feed *feed) {
    if (!feed)
        return;
    pthread_mutex_lock(&feed->lock);
    feed->ended = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    cs_task_join(&feed->task);
    for (int i = 0; i < 2; i++)
        cs_pool_release(&feed->slots[i].chunk.pool);
    if (feed->reader)
        cs_strain_reader_destroy(feed->reader);
    cs_device_close(feed->device);
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
    free(feed);
}

cs_status cs_feed_take(cs_feed *feed, int32_t index, const cs_chunk **chunk,
                       cs_stage_times *times) {
    pthread_mutex_lock(&feed->lock);
    if (feed->slots[!feed->current].wanted == index)
        feed->current = !feed->current;
    slot *taken = &feed->slots[feed->current];
    taken->wanted = index;
    pthread_cond_broadcast(&feed->changed);
    while (taken->held != index && !feed->ended)
        pthread_cond_wait(&feed->changed, &feed->lock);
    const bool failed = feed->ended;
    pthread_mutex_unlock(&feed->lock);
    if (failed)
        return cs_task_result(&feed->task);
    cs_stage_times_add(times, &taken->times);
    taken->times = (cs_stage_times){0};
    *chunk = &taken->chunk;
    return CS_OK;
}

bool cs_feed_is_filling(cs_feed *feed, int32_t index) {
    bool filling = false;
    pthread_mutex_lock(&feed->lock);
    for (int i = 0; i < 2; i++)
        filling |= !feed->ended && feed->slots[i].wanted == index && feed->slots[i].held != index;
    pthread_mutex_unlock(&feed->lock);
    return filling;
}

void cs_feed_prepare(cs_feed *feed, int32_t index) {
    if (index == CS_NO_CHUNK)
        return;
    pthread_mutex_lock(&feed->lock);
    feed->slots[!feed->current].wanted = index;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
}
