#include "lib/chisq/vetoes.h"

size_t cs_vetoes_bytes(int64_t bins, int32_t members, int32_t segments) {
    return CS_MIN(segments, CS_MOST_BATCH_PSDS) * (bins + 2 * (size_t)members) * sizeof(int32_t);
}

int32_t cs_first_tile(const cs_search_settings *settings, int32_t tile_set) {
    int32_t first = 0;
    for (int32_t set = 0; set < tile_set; set++)
        first += settings->tile_sets[set].count;
    return first;
}

static cs_status load_tiles(cs_vetoes *vetoes) {
    const cs_search_settings *settings = vetoes->settings;
    cs_sine_gaussian *tiles = NULL;
    int32_t count = 0;
    CS_TRY(CS_HOST_ARRAY(&vetoes->pool, tiles, cs_first_tile(settings, settings->tile_set_count)));
    for (int32_t set = 0; set < settings->tile_set_count; set++)
        for (int32_t i = 0; i < settings->tile_sets[set].count; i++) {
            const cs_tile tile = settings->tile_sets[set].tiles[i];
            tiles[count++] = (cs_sine_gaussian){tile.q, tile.offset};
        }
    return CS_UPLOAD_ARRAY(&vetoes->pool, vetoes->tiles, tiles, count);
}

cs_status cs_vetoes_prepare(cs_vetoes *vetoes, const cs_unit *unit) {
    cs_exact_inputs *inputs = &vetoes->inputs;
    vetoes->settings = unit->job->settings;
    if (!vetoes->tiles && vetoes->settings->tile_set_count > 0)
        CS_TRY(load_tiles(vetoes));
    inputs->table = unit->slice->table;
    inputs->data = unit->batch->data;
    inputs->sigmasq = unit->norms.sigmasq;
    const size_t psds = inputs->data.psd_count, norms = psds * inputs->table.member_count;
    CS_TRY(CS_GROW_DEVICE_ARRAY(&vetoes->pool, inputs->edges, psds * inputs->table.edge_count));
    CS_TRY(CS_GROW_DEVICE_ARRAY(&vetoes->pool, inputs->edges_found, norms));
    return cs_clear(unit->device, inputs->edges_found, norms * sizeof *inputs->edges_found);
}

cs_status cs_evaluate_points(const cs_vetoes *vetoes, cs_evaluation job) {
    cs_device *device = vetoes->pool.device;
    job.chisq_threshold = vetoes->settings->chisq_snr_threshold;
    CS_TRY(device->search->find_edges(device, &vetoes->inputs, &job));
    if (job.spectrogram.length > 0)
        CS_TRY(device->search->bound_chisq(device, &vetoes->inputs, &job));
    return device->search->evaluate(device, &vetoes->inputs, &job);
}

cs_status cs_veto_sine_gaussian(const cs_vetoes *vetoes, cs_point *points, int64_t count) {
    cs_device *device = vetoes->pool.device;
    const cs_sine_gaussian_veto job = {points, count, vetoes->tiles,
                                       vetoes->settings->sg_snr_threshold,
                                       vetoes->settings->chisq_snr_threshold};
    return vetoes->tiles ? device->search->veto_sine_gaussian(device, &vetoes->inputs, &job)
                         : CS_OK;
}
