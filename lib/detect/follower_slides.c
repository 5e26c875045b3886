/* Takes the leads through the device in batches: their series, the scan of slides, the scores. */
#include <stdlib.h>

#include "lib/detect/follower_state.h"

enum { GPU_SERIES_VALUES = 1 << 25, MOST_HITS = 1 << 21, MEMORY_SHARES = 16 };

/* Neighbouring leads that share a ring and a window. */
typedef struct {
    const cs_prepared_lead *first;
    int32_t count;
} lead_run;

static unsigned set_of(const cs_follower *self, lead_run run) {
    return self->rings.items[run.first->ring].set;
}

/* A GPU needs many rows to be busy. A CPU wants a few for each thread, in its cache. */
static int32_t leads_at_once(const cs_follower *self, lead_run run) {
    const cs_device *device = self->pool.device;
    const int64_t length = (int64_t)run.first->window.length * CS_SERIES_RATE;
    const int64_t values = CS_MIN(
        GPU_SERIES_VALUES, (int64_t)(device->memory_limit / MEMORY_SHARES / sizeof(cs_complex)));
    const int64_t rows = device->kind == CS_DEVICE_GPU
                             ? CS_MAX(values / length, cs_series_piece(length))
                             : 4 * device->threads;
    const int64_t by_rows = rows / (__builtin_popcount(set_of(self, run)) - 1);
    return (int32_t)CS_MAX(CS_MIN(by_rows, MOST_HITS / (run.first->lead.ring.slides + 1)), 1);
}

static cs_status make_series(cs_follower *self, lead_run batch, cs_series_job *job) {
    cs_device *device = self->pool.device;
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->batch, batch.count));
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->rows, CS_NETWORK_SIZE * batch.count));
    *job = cs_window_series_job(&self->windows, batch.first->window);
    for (int32_t i = 0; i < batch.count; i++) {
        const cs_prepared_lead *prepared = &batch.first[i];
        self->batch[i] = prepared->lead;
        self->batch[i].first_row = job->count;
        for (int d = 0; d < CS_NETWORK_SIZE; d++)
            if (cs_set_has(set_of(self, batch), d) && d != prepared->chosen->detector)
                self->rows[job->count++] =
                    cs_window_row(&self->windows, d, prepared->window, prepared->member,
                                  self->sites[d].sigmasq[prepared->member]);
    }
    const int64_t piece = device->kind == CS_DEVICE_GPU ? cs_series_piece(job->length) : 1;
    const int64_t values = cs_divide_up(job->count, piece) * piece * job->length;
    const int64_t room = cs_round_up_to_power(CS_MAX(job->count, 1024));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&self->pool, self->series, cs_round_up_to_power(values)));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&self->pool, self->device_rows, room));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&self->pool, self->device_batch, room));
    CS_TRY(CS_UPLOAD_ARRAY(&self->pool, self->device_rows, self->rows, job->count));
    CS_TRY(CS_UPLOAD_ARRAY(&self->pool, self->device_batch, self->batch, batch.count));
    job->rows = self->device_rows;
    job->series = self->series;
    return device->follow->make_series(device, self->table, job);
}

static cs_status find_hits(cs_follower *self, lead_run batch, const cs_series_job *series,
                           uint32_t *count) {
    cs_device *device = self->pool.device;
    const unsigned set = set_of(self, batch);
    const int32_t slides = batch.first->lead.ring.slides;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&self->pool, self->device_hits,
                                cs_round_up_to_power((int64_t)batch.count * (slides + 1))));
    cs_follow_job job = {.sky = self->skies[set],
                         .leads = self->device_batch,
                         .lead_count = batch.count,
                         .most_slides = slides,
                         .series = series->series,
                         .series_length = series->length,
                         .floors = self->device_floors,
                         .hits = self->device_hits,
                         .hit_count = self->hit_count};
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        if (cs_set_has(set, d))
            job.gains[cs_place_in_set(set, d)] = self->sites[d].device_gains;
    CS_TRY(cs_clear(device, self->hit_count, sizeof *count));
    CS_TRY(device->follow->scan(device, &job));
    CS_TRY(cs_download(device, count, self->hit_count, sizeof *count));
    CS_TRY(device->follow->score(device, &job, (int32_t)*count));
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->hits, *count));
    return cs_download(device, self->hits, self->device_hits, *count * sizeof *self->hits);
}

/* The other detectors' corrections can only lower a rank, so most hits need none. */
static cs_status keep_hits(cs_follower *self, lead_run batch, uint32_t count) {
    CS_TRY(CS_GROW_HOST_ARRAY(&self->pool, self->sources, self->terms.count + count));
    for (const cs_hit *hit = self->hits; hit < self->hits + count; hit++) {
        const cs_term_source source = {.prepared = &batch.first[hit->lead], .hit = *hit};
        if (cs_follower_uncorrected_rank(self, &source) >= self->floors[hit->slide])
            self->sources[self->terms.count++] = source;
    }
    return CS_OK;
}

static cs_status follow_run(cs_follower *self, lead_run run) {
    for (int d = 0; d < CS_NETWORK_SIZE; d++)
        if (cs_set_has(set_of(self, run), d))
            CS_TRY(cs_windows_cut(&self->windows, d, run.first->window));
    const int32_t step = leads_at_once(self, run);
    for (int32_t done = 0; done < run.count; done += step) {
        if (self->job.should_stop && self->job.should_stop(self->job.context))
            return cs_fail(CS_STOPPED, "stopped");
        const lead_run batch = {run.first + done, CS_MIN(step, run.count - done)};
        cs_series_job series;
        uint32_t count = 0;
        CS_TRY(make_series(self, batch, &series));
        CS_TRY(find_hits(self, batch, &series, &count));
        CS_TRY(keep_hits(self, batch, count));
    }
    return CS_OK;
}

cs_status cs_follower_slide(cs_follower *self) {
    const cs_prepared_lead *end = self->leads + self->lead_count;
    for (lead_run run = {self->leads, 0}; (run.first += run.count) < end;) {
        run.count = 1;
        while (run.first + run.count < end && run.first[run.count].ring == run.first->ring &&
               run.first[run.count].window.length == run.first->window.length)
            run.count++;
        if (__builtin_popcount(set_of(self, run)) > 1)
            CS_TRY(follow_run(self, run));
    }
    return CS_OK;
}
