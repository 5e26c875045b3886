#include <stdlib.h>

#include "lib/detect/follower_state.h"
#include "lib/detect/sky.h"

_Static_assert((int)CS_PROBE_SITES >= CS_NETWORK_SIZE, "each detector needs a site");

size_t cs_follower_memory(const cs_follower_job *job) {
    const cs_condition_settings *condition = cs_observing_condition(job->observing);
    const int32_t length = condition->segment_length * CS_SERIES_RATE, usual_templates = 4096;
    const size_t series = (size_t)(cs_series_piece(length) + CS_NETWORK_SIZE) * length;
    return cs_probe_memory(job->settings, job->observing->count, usual_templates) +
           cs_windows_memory(condition) + 2 * series * sizeof(cs_complex);
}

static cs_status draw_sky(cs_follower *self, unsigned set) {
    const cs_observing *observing = self->job.observing;
    const cs_detector *sites[CS_NETWORK_SIZE];
    int count = 0;
    for (int d = 0; d < observing->count; d++)
        if (cs_set_has(set, d))
            sites[count++] = observing->detectors[d].site;
    return cs_sky_draw(&self->pool, sites, count, &self->skies[set], &self->volumes[set]);
}

static cs_status set_up(cs_follower *self) {
    const cs_observing *observing = self->job.observing;
    const cs_condition_settings *condition = cs_observing_condition(observing);
    double coincident = 0;
    for (unsigned set = 1; set < 1U << observing->count; set++) {
        const double seconds = cs_intervals_seconds(observing->by_set[set]);
        if (__builtin_popcount(set) == 1) {
            self->ranks_alone |= seconds > 0;
        } else if (seconds > 0) {
            coincident += seconds;
            CS_TRY(draw_sky(self, set));
        }
    }
    const int32_t slides = coincident > 0
                               ? (int32_t)fmin(observing->slides, 2 * condition->segment_length /
                                                                      observing->slide_step)
                               : 0;
    CS_TRY(CS_HOST_ARRAY(&self->pool, self->floors, slides + 1));
    cs_lay_floors(coincident, slides, self->floors);
    CS_TRY(CS_UPLOAD_ARRAY(&self->pool, self->device_floors, self->floors, slides + 1));
    CS_TRY(CS_DEVICE_ARRAY(&self->pool, self->hit_count, 1));
    self->windows = (cs_windows){.pool = {.device = self->pool.device}, .settings = condition};
    return cs_probe_create(self->pool.device, self->job.settings, &self->probe);
}

cs_status cs_follower_create(cs_device *device, const cs_follower_job *job,
                             cs_follower **follower) {
    cs_follower *made = *follower = calloc(1, sizeof *made);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    made->job = *job;
    made->pool.device = device;
    return set_up(made);
}

void cs_follower_destroy(cs_follower *follower) {
    if (!follower)
        return;
    cs_probe_destroy(follower->probe);
    cs_pool_release(&follower->windows.pool);
    cs_pool_release(&follower->rings.pool);
    cs_pool_release(&follower->terms.pool);
    cs_pool_release(&follower->pool);
    free(follower);
}

cs_status cs_follower_run(cs_follower *follower, const cs_followed_data data[CS_NETWORK_SIZE],
                          cs_segment segment, const cs_brief *brief, const cs_event **events,
                          int64_t *count) {
    follower->data = data;
    follower->brief = brief;
    follower->segment = segment;
    follower->first_second = segment.first_sample / follower->job.settings->sample_rate;
    follower->terms.count = 0;
    CS_TRY(cs_follower_prepare(follower));
    CS_TRY(cs_follower_slide(follower));
    CS_TRY(cs_follower_make_terms(follower));
    CS_TRY(cs_terms_cluster(&follower->terms, follower->floors,
                            (int32_t)(follower->job.candidate_window * CS_TICK_RATE)));
    *events = follower->terms.events;
    *count = follower->terms.event_count;
    return CS_OK;
}
