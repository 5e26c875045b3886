#include "lib/cluster/clusterer.h"

#include <math.h>

enum { CPU_EVALUATIONS = 1 << 16 };   /* take a second or so, between chances to stop */
enum { LEAST_HOST_POINTS = 1 << 14 }; /* since growing stalls the device */

size_t cs_clusterer_bytes(int64_t most) {
    const size_t waiting = sizeof(uint64_t) + sizeof(cs_estimate);
    /* A GPU selects points into the scratch, which grows in powers of two. Sorting needs less. */
    const size_t scratch = cs_round_up_to_power(sizeof(cs_point));
    return most * (sizeof(cs_peak) + waiting + scratch + sizeof(cs_point) + sizeof(uint32_t));
}

void cs_clusterer_open(cs_clusterer *clusterer, const cs_unit *unit, int64_t most,
                       cs_trigger_list *triggers) {
    const cs_pool empty = {.device = unit->device};
    *clusterer = (cs_clusterer){
        .pool = empty,
        .unit = unit,
        .triggers = triggers,
        .vetoes.pool = empty,
        .cuts = {.pool = empty, .contest.rules = &unit->job->rules},
        .reader = {.pool = &clusterer->pool, .route = CS_PEAKS_KEPT, .most = most},
        .scratch.pool = &clusterer->pool,
    };
}

void cs_clusterer_close(cs_clusterer *clusterer) {
    cs_early_cuts_release(&clusterer->cuts);
    cs_pool_release(&clusterer->vetoes.pool);
    cs_pool_release(&clusterer->pool);
}

cs_status cs_clusterer_start(cs_clusterer *clusterer) {
    const cs_unit *unit = clusterer->unit;
    clusterer->list.count = 0;
    clusterer->list.member_count = unit->slice->table.member_count;
    clusterer->list.segment_count = unit->batch->data.count;
    clusterer->list.samples = unit->batch->data.samples;
    CS_TRY(cs_early_cuts_prepare(&clusterer->cuts, unit));
    return cs_vetoes_prepare(&clusterer->vetoes, unit);
}

static uint8_t *redo_flags(const cs_clusterer *clusterer) {
    return clusterer->approximate ? clusterer->unit->norms.redo : NULL;
}

static cs_status evaluate(cs_clusterer *clusterer, int64_t count) {
    const cs_device *device = clusterer->unit->device;
    const int64_t step =
        device->kind == CS_DEVICE_CPU ? (int64_t)CPU_EVALUATIONS * device->threads : count;
    cs_evaluation job = {.points = clusterer->points,
                         .redo = redo_flags(clusterer),
                         .cuts = clusterer->cuts.on_device};
    if (job.cuts.newsnr_threshold > 0)
        job.spectrogram = clusterer->unit->batch->spectrogram;
    for (int64_t first = 0; first < count; first += step) {
        job.requests = clusterer->requests + first;
        job.count = CS_MIN(step, count - first);
        CS_TRY(cs_unit_check_stop(clusterer->unit));
        CS_TRY(cs_evaluate_points(&clusterer->vetoes, job));
    }
    return CS_OK;
}

static cs_status cluster(cs_clusterer *clusterer, int64_t count) {
    cs_device *device = clusterer->unit->device;
    const cs_search_settings *settings = clusterer->unit->job->settings;
    const cs_clustering job = {.points = clusterer->points,
                               .count = count,
                               .threshold = settings->snr_threshold,
                               .window = settings->cluster_samples,
                               .findchirp = settings->cluster_function == CS_CLUSTER_FINDCHIRP,
                               .cuts = clusterer->cuts.on_device,
                               .requests = clusterer->requests,
                               .request_count = clusterer->request_count};
    uint32_t requested = 0;
    do {
        CS_TRY(cs_clear(device, job.request_count, sizeof requested));
        CS_TRY(device->search->cluster(device, &job));
        CS_TRY(cs_download(device, &requested, job.request_count, sizeof requested));
        CS_TRY(evaluate(clusterer, requested));
    } while (requested > 0);
    return CS_OK;
}

cs_status cs_clusterer_finish(cs_clusterer *clusterer) {
    const cs_unit *unit = clusterer->unit;
    const cs_candidate_list list = clusterer->list;
    cs_device *device = unit->device;
    if (list.count == 0)
        return CS_OK;
    clusterer->list.count = 0;
    unit->times->items[CS_STAGE_EXACT] += list.count;
    CS_TRY(cs_stage_enter(unit->clock, CS_STAGE_EXACT));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&clusterer->pool, clusterer->points, clusterer->capacity));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&clusterer->pool, clusterer->requests, clusterer->capacity));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&clusterer->pool, clusterer->request_count, 1));
    CS_TRY(device->search->sort_candidates(device, &list, &clusterer->scratch, clusterer->points));
    CS_TRY(cs_early_cuts_update(&clusterer->cuts));
    CS_TRY(cluster(clusterer, list.count));
    const cs_point_selection selection = {clusterer->points, list.count, redo_flags(clusterer),
                                          list.member_count, clusterer->cuts.on_device};
    int64_t kept = 0;
    CS_TRY(device->search->keep_points(device, &selection, &clusterer->scratch, &kept));
    CS_TRY(cs_veto_sine_gaussian(&clusterer->vetoes, clusterer->points, kept));
    CS_TRY(CS_GROW_MAPPED_ARRAY(&clusterer->pool, clusterer->host_points,
                                cs_round_up_to_power(CS_MAX(kept, LEAST_HOST_POINTS))));
    CS_TRY(cs_download(device, clusterer->host_points, clusterer->points,
                       kept * sizeof *clusterer->points));
    return cs_trigger_list_add(clusterer->triggers, &clusterer->cuts, clusterer->host_points, kept);
}

static cs_status find(void *context, int64_t begin, int64_t end, const cs_peak_list *list) {
    const cs_candidate_source *source = ((const cs_clusterer *)context)->source;
    return source->find(source->context, begin, end, list);
}

static cs_status take(void *context, const cs_peak_reader *reader) {
    cs_clusterer *clusterer = context;
    cs_candidate_list *list = &clusterer->list;
    const cs_unit *unit = clusterer->unit;
    const cs_found_peaks found = {reader->list.peaks, (int64_t)reader->counts->found,
                                  clusterer->source->places, clusterer->source->place_count};
    unit->times->items[CS_STAGE_REFINE] += (int64_t)reader->counts->refined;
    if (list->count + found.count > clusterer->capacity) {
        const int64_t capacity = reader->list.capacity;
        CS_TRY(cs_clusterer_finish(clusterer));
        clusterer->capacity = 0;
        CS_TRY(CS_GROW_DEVICE_ARRAY(&clusterer->pool, list->keys, capacity));
        CS_TRY(CS_GROW_DEVICE_ARRAY(&clusterer->pool, list->estimates, capacity));
        clusterer->capacity = capacity;
    }
    CS_TRY(unit->device->search->list_candidates(unit->device, &found, list));
    list->count += found.count;
    return CS_OK;
}

/* A generous guess, for Gaussian noise. */
static double candidates_per_template(const cs_unit *unit, const cs_candidate_source *source) {
    const cs_search_settings *settings = unit->job->settings;
    const double lowered = CS_MAX(settings->snr_threshold - 0.1, 0);
    const double share = CS_MIN(exp(-lowered * lowered / 2), 3.0 / cs_candidate_bin_size(settings));
    const cs_segment *segments = unit->batch->segments + source->first_segment;
    double samples = 0;
    for (int32_t s = 0; s < source->segment_count; s++)
        samples += segments[s].analyse_end - segments[s].analyse_begin;
    return share * samples;
}

cs_status cs_clusterer_add(cs_clusterer *clusterer, const cs_candidate_source *source) {
    cs_peak_reader *reader = &clusterer->reader;
    const double each = candidates_per_template(clusterer->unit, source);
    const int64_t step = (int64_t)fmax(fmin(reader->most / (2 * each), source->template_count), 1);
    clusterer->source = source;
    clusterer->approximate = source->approximate;
    /* Work that overflows a list is done again, and glitches give no warning. */
    CS_TRY(cs_peak_reader_reserve(reader, reader->most));
    for (int64_t begin = 0; begin < source->template_count; begin += step)
        CS_TRY(cs_peak_reader_collect(reader, &(cs_peak_source){find, take, clusterer}, begin,
                                      CS_MIN(begin + step, source->template_count)));
    return CS_OK;
}
