/* The searcher's own steps, on a bank of one slice and a batch of one segment. */
#include "lib/search/probe.h"

#include <stdlib.h>

#include "lib/bank/geometry.h"
#include "lib/chisq/vetoes.h"

typedef struct {
    cs_segment_batch batch;
    cs_unit unit;
    cs_vetoes vetoes;
} probed_site;

struct cs_probe {
    cs_pool pool;
    cs_search_settings settings;
    cs_stage_times times;

    cs_bank bank;
    cs_group group;
    cs_slice slice;
    cs_bank_plan plan;
    cs_search_job job;
    cs_slice_store store;
    const cs_loaded_slice *loaded;

    probed_site sites[CS_PROBE_SITES];
    cs_complex *scratch;
    cs_point *points;
    uint32_t *requests, *numbers;
};

static int64_t scratch_size(const cs_search_settings *settings) {
    return (int64_t)settings->segment_samples * CS_MOMENTS;
}

size_t cs_probe_memory(const cs_search_settings *settings, int sites, int32_t templates) {
    const size_t table_and_edges = 16384;
    return sites * cs_batch_bytes(settings, 1) + 2 * scratch_size(settings) * sizeof(cs_complex) +
           templates * table_and_edges;
}

cs_status cs_probe_create(cs_device *device, const cs_search_settings *settings, cs_probe **probe) {
    cs_probe *made = *probe = calloc(1, sizeof *made);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    const cs_pool empty = {.device = device};
    made->pool = empty;
    made->settings = *settings;
    made->settings.mode = CS_MODE_DIRECT;
    made->settings.chisq_snr_threshold = 0;
    made->job =
        (cs_search_job){.settings = &made->settings, .bank = &made->bank, .plan = &made->plan};
    CS_TRY(CS_DEVICE_ARRAY(&made->pool, made->scratch, scratch_size(settings)));
    for (probed_site *site = made->sites; site < made->sites + CS_PROBE_SITES; site++) {
        site->batch.pool = site->batch.psds.pool = site->vetoes.pool = empty;
        site->unit = (cs_unit){.pool = empty,
                               .device = device,
                               .job = &made->job,
                               .times = &made->times,
                               .series = made->scratch,
                               .series_capacity = scratch_size(settings)};
    }
    return CS_OK;
}

void cs_probe_destroy(cs_probe *probe) {
    if (!probe)
        return;
    for (probed_site *site = probe->sites; site < probe->sites + CS_PROBE_SITES; site++) {
        cs_pool_release(&site->vetoes.pool);
        cs_pool_release(&site->unit.pool);
        cs_batch_release(&site->batch);
    }
    cs_slice_store_close(&probe->store);
    cs_pool_release(&probe->pool);
    free(probe);
}

cs_status cs_probe_load_templates(cs_probe *probe, const cs_template *templates, int32_t count,
                                  const cs_template_table **table) {
    cs_slice_store_close(&probe->store);
    probe->store = (cs_slice_store){0};
    cs_member *members = probe->plan.members;
    CS_TRY(CS_GROW_HOST_ARRAY(&probe->pool, members, count));
    for (int32_t i = 0; i < count; i++)
        members[i] = (cs_member){.templ = i};
    probe->group = (cs_group){.root = -1, .member_count = count};
    probe->slice = (cs_slice){.group_count = 1, .member_count = count};
    probe->plan = (cs_bank_plan){.member_count = count,
                                 .group_count = 1,
                                 .slice_count = 1,
                                 .members = members,
                                 .groups = &probe->group,
                                 .slices = &probe->slice};
    probe->bank = cs_bank_of(templates, count);
    CS_TRY(cs_slice_store_open(&probe->store, probe->pool.device, &probe->job, 0));
    CS_TRY(cs_slice_store_get(&probe->store, 0, &probe->loaded, &(int64_t){0}));
    *table = &probe->loaded->table;
    return CS_OK;
}

cs_status cs_probe_load_segment(cs_probe *probe, int site, const cs_chunk *chunk, int32_t segment,
                                float *sigmasq) {
    probed_site *at = &probe->sites[site];
    cs_chunk up_to_it = *chunk;
    up_to_it.segment_count = segment + 1;
    CS_TRY(cs_batch_load(&at->batch, &probe->settings, &up_to_it, segment,
                         cs_first_bin(&probe->settings), probe->scratch));
    CS_TRY(cs_unit_prepare(&at->unit, probe->loaded, &at->batch));
    CS_TRY(cs_vetoes_prepare(&at->vetoes, &at->unit));
    return cs_download(probe->pool.device, sigmasq, at->unit.norms.sigmasq,
                       probe->plan.member_count * sizeof *sigmasq);
}

cs_status cs_probe_evaluate(cs_probe *probe, int site, bool vetoes, cs_point *points,
                            int64_t count) {
    if (count == 0)
        return CS_OK;
    const cs_vetoes *exact = &probe->sites[site].vetoes;
    const int64_t room = cs_round_up_to_power(count);
    CS_TRY(CS_GROW_HOST_ARRAY(&probe->pool, probe->numbers, room));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&probe->pool, probe->points, room));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&probe->pool, probe->requests, room));
    for (int64_t i = 0; i < count; i++) {
        probe->numbers[i] = (uint32_t)i;
        points[i].state = CS_POINT_REQUESTED | (vetoes ? CS_POINT_WANTS_CHISQ : 0);
        points[i].sg_chisq = 1;
    }
    CS_TRY(CS_UPLOAD_ARRAY(&probe->pool, probe->points, points, count));
    CS_TRY(CS_UPLOAD_ARRAY(&probe->pool, probe->requests, probe->numbers, count));
    CS_TRY(cs_evaluate_points(
        exact,
        (cs_evaluation){.points = probe->points, .requests = probe->requests, .count = count}));
    if (vetoes)
        CS_TRY(cs_veto_sine_gaussian(exact, probe->points, count));
    return cs_download(probe->pool.device, points, probe->points, count * sizeof *points);
}
