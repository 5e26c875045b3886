/* From candidates to triggers, in batches that fit the list of candidates. */
#include <math.h>

#include "lib/search/workbench.h"

/* A batch that overflows a list of this size is halved, if it can be. */
static const int64_t LARGEST_LIST = 1 << 22;

cs_status cs_check_stop(const cs_workbench *bench) {
    const cs_search_job *job = bench->job;
    return job->should_stop && job->should_stop(job->context) ? cs_fail(CS_STOPPED, "stopped")
                                                              : CS_OK;
}

int32_t cs_candidate_bin_size(const cs_search_settings *settings) {
    return settings->cluster_function == CS_CLUSTER_SYMMETRIC ? CS_MAX(settings->cluster_samples, 1)
                                                              : 1;
}

cs_status cs_weigh_slice(cs_workbench *bench, const cs_filter_check *check) {
    const cs_template_table *table = &bench->slice->table;
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_BUILD));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&bench->pool, bench->norms, table->member_count));
    CS_TRY(CS_GROW_HOST_ARRAY(&bench->pool, bench->host_norms, table->member_count));
    CS_TRY(bench->device->search->weigh(bench->device, table, &bench->span->data, check,
                                        bench->norms));
    CS_TRY(cs_download(bench->device, bench->host_norms, bench->norms,
                       table->member_count * sizeof *bench->norms));
    for (int32_t member = 0; member < table->member_count; member++) {
        const float sigmasq = bench->host_norms[member].sigmasq;
        if (!(sigmasq > 0 && isfinite(sigmasq)))
            return cs_fail(CS_BAD_INPUT,
                           "the template in row %d of the bank has sigmasq = %g under this PSD; "
                           "remove it, or lower --low-frequency-cutoff",
                           bench->slice->members[member].templ, sigmasq);
    }
    return CS_OK;
}

static cs_trigger trigger_of(const cs_workbench *bench, const cs_point *point) {
    const cs_search_job *job = bench->job;
    const cs_segment *segment = &bench->span->segments[point->segment];
    const float snr = sqrtf(cs_power(point->snr));
    const int32_t bins = snr > job->settings->chisq_snr_threshold
                             ? job->templates[bench->slice->members[point->member].templ].chisq_bins
                             : 0;
    return (cs_trigger){.sample = segment->first_sample + segment->analyse_begin + point->position,
                        .templ = point->member,
                        .snr = snr,
                        .phase = atan2f(point->snr.im, point->snr.re),
                        .chisq = bins > 0 ? point->chisq : 0,
                        .chisq_bins = bins,
                        .sigmasq = bench->host_norms[point->member].sigmasq,
                        .sg_chisq = point->sg_chisq};
}

static cs_status settle(cs_workbench *bench, const cs_pass *pass, int64_t found) {
    const cs_search_settings *settings = bench->job->settings;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&bench->pool, bench->edges, bench->slice->edge_count));
    const cs_settlement settlement = {
        .peaks = bench->candidates.peaks,
        .peak_count = found,
        .sources = bench->span->sources,
        .norms = bench->norms,
        .redo = pass->redo,
        .edges = bench->edges,
        .threshold = settings->snr_threshold,
        .window = settings->cluster_samples,
        .findchirp = settings->cluster_function == CS_CLUSTER_FINDCHIRP,
        .chisq_threshold = settings->chisq_snr_threshold,
        .sg_threshold = settings->sg_snr_threshold,
        .tiles = bench->tiles,
        .scratch_pool = &bench->pool,
        .scratch = &bench->settle_scratch,
    };
    const cs_point *points = NULL;
    int64_t count = 0;
    CS_TRY(cs_stage_enter(&bench->clock, CS_STAGE_EXACT));
    CS_TRY(bench->device->search->settle(bench->device, &bench->slice->table, &bench->span->data,
                                         &settlement, &points, &count));
    bench->times.items[CS_STAGE_EXACT] += found;
    CS_TRY(CS_GROW_HOST_ARRAY(&bench->pool, bench->host_points, count));
    CS_TRY(CS_GROW_HOST_ARRAY(&bench->pool, bench->triggers, bench->trigger_count + count));
    CS_TRY(cs_download(bench->device, bench->host_points, points, count * sizeof *points));
#pragma omp parallel for num_threads(bench->device->threads) if (count > 50000)
    for (int64_t i = 0; i < count; i++)
        bench->triggers[bench->trigger_count + i] = trigger_of(bench, &bench->host_points[i]);
    bench->trigger_count += count;
    return CS_OK;
}

static cs_status reserve(cs_workbench *bench, int64_t capacity) {
    cs_peak_list *list = &bench->candidates;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&bench->pool, list->counts, 1));
    list->capacity = CS_MAX(list->capacity, capacity);
    return CS_GROW_DEVICE_ARRAY(&bench->pool, list->peaks, list->capacity);
}

static cs_status run_batch(cs_workbench *bench, const cs_pass *pass, int32_t begin, int32_t end) {
    cs_peak_counts counts = {0};
    CS_TRY(cs_clear(bench->device, bench->candidates.counts, sizeof counts));
    CS_TRY(pass->find(bench, pass, begin, end));
    CS_TRY(cs_download(bench->device, &counts, bench->candidates.counts, sizeof counts));
    const int64_t found = (int64_t)counts.found;
    if (found <= bench->candidates.capacity) {
        const int32_t stages = pass->redo ? cs_engine_cascade(bench->engine)->stage_count : 0;
        bench->times.items[CS_STAGE_REFINE] += stages > 0 ? (int64_t)counts.passed[stages - 1] : 0;
        return found > 0 ? settle(bench, pass, found) : CS_OK;
    }
    const int32_t middle = found > LARGEST_LIST ? begin + (end - begin) / 2 : begin;
    CS_TRY(reserve(bench, middle > begin ? LARGEST_LIST : found));
    if (middle > begin)
        CS_TRY(run_batch(bench, pass, begin, middle));
    return run_batch(bench, pass, middle, end);
}

/* A generous guess, for Gaussian noise. */
static double candidates_per_template(const cs_workbench *bench, const cs_pass *pass) {
    const cs_search_settings *settings = bench->job->settings;
    const double lowered = CS_MAX(settings->snr_threshold - 0.2, 0);
    const double share = CS_MIN(exp(-lowered * lowered / 2), 3.0 / cs_candidate_bin_size(settings));
    return share * (double)bench->span->analysed_samples * pass->segment_count /
           bench->span->data.count;
}

cs_status cs_run_pass(cs_workbench *bench, const cs_pass *pass) {
    const double each = candidates_per_template(bench, pass);
    /* A CPU settles so many in a few seconds, and cannot stop meanwhile. */
    const double enough = bench->device->kind == CS_DEVICE_CPU ? 1 << 17 : LARGEST_LIST / 2.0;
    for (int32_t begin = 0, end = 0; begin < pass->item_count; begin = end) {
        double expected = 0;
        for (; end < pass->item_count && expected < enough; end++)
            expected += each * (pass->item_members ? pass->item_members[end].member_count : 1);
        CS_TRY(reserve(bench, (int64_t)CS_MIN(2 * expected + (1 << 18), LARGEST_LIST)));
        CS_TRY(run_batch(bench, pass, begin, end));
    }
    return CS_OK;
}
