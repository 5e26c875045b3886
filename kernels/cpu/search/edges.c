#include "kernels/cpu/search/cell_powers.h"
#include "kernels/shared/point.h"
#include "kernels/shared/rounded_edges.h"

static float add_rounded(const cs_wave *wave, cs_psd_view psd, int32_t begin, int32_t end,
                         float running) {
    float powers[CS_ROUNDED_TERMS] = {0}, rounded = 0;
    for (int32_t first = begin; first < end;) {
        const cs_placed_piece placed = cs_piece_at(wave, first);
        const int32_t stop = CS_MIN(placed.end_bin, end);
        for (int32_t k = first; k < stop; k++)
            powers[k - begin] = cs_piece_power(&placed, psd.inverse, k);
        first = stop;
    }
    const float base = cs_rounding_base(running);
#pragma omp simd reduction(+ : rounded)
    for (int32_t i = 0; i < end - begin; i++)
        rounded += (powers[i] + base) - base;
    if (running + rounded < 2 * base)
        return running + rounded;
    for (int32_t i = 0; i < end - begin; i++)
        running += powers[i];
    return running;
}

static void find_rounded_edges(const cs_wave *wave, cs_psd_view psd, int32_t bins, int32_t *edges) {
    const cs_band band = wave->band;
    const int32_t spacing = cs_partial_sum_spacing(band);
    float sums[CS_PARTIAL_SUMS] = {0}, running = 0;
    for (int32_t k = band.first_bin; k < band.end_bin; k += CS_ROUNDED_TERMS) {
        if ((k - band.first_bin) % spacing == 0)
            sums[(k - band.first_bin) / spacing] = running;
        running = add_rounded(wave, psd, k, CS_MIN(k + CS_ROUNDED_TERMS, band.end_bin), running);
    }
    for (int32_t j = 1; j < bins; j++)
        edges[j] = cs_rounded_edge(wave, psd, sums, (double)j * running / bins);
}

enum { EDGES_AT_ONCE = 32 };

/* Bisects in step and without branches, so that the searches wait for memory together. */
static void search_together(cs_psd_view psd, const cs_edge_search *searches, int32_t count,
                            int32_t *edges) {
    int32_t widest = 1;
    for (int32_t i = 0; i < count; i++) {
        edges[i] = searches[i].bins.begin;
        widest = CS_MAX(widest, searches[i].bins.end - edges[i]);
    }
    for (int32_t step = 1 << cs_octave_of(widest); step > 0; step /= 2)
        for (int32_t i = 0; i < count; i++) {
            const int32_t end = searches[i].bins.end, next = CS_MIN(edges[i] + step, end);
            const int32_t passed = !(psd.inspiral_sums[next - 1] > searches[i].target);
            edges[i] += (next - edges[i]) & -passed;
        }
}

static void find_shared_edges(cs_band band, cs_psd_view psd, int32_t bins, int32_t *edges) {
    for (int32_t first = 1; first < bins; first += EDGES_AT_ONCE) {
        const int32_t count = CS_MIN(EDGES_AT_ONCE, bins - first);
        cs_edge_search searches[EDGES_AT_ONCE];
        for (int32_t i = 0; i < count; i++)
            searches[i] = cs_shared_edge(band, psd, first + i, bins);
        search_together(psd, searches, count, edges + first);
    }
}

static void find_cell_edges(const cs_wave *wave, cs_psd_view psd, int32_t bins, int32_t *edges) {
    const cs_cell_range cells = cs_band_cells(wave->band);
    const int32_t cell_count = cells.end - cells.begin;
    float below[CS_MOST_CELLS + 1];
    double total = below[0] = 0;
    CS_STEP(cell_powers)(wave, psd, below + 1);
    for (int32_t i = 1; i <= cell_count; i++)
        below[i] = (float)(total += below[i]);
    for (int32_t first = 1, cell = 0; first < bins; first += EDGES_AT_ONCE) {
        const int32_t count = CS_MIN(EDGES_AT_ONCE, bins - first);
        cs_edge_search searches[EDGES_AT_ONCE];
        for (int32_t i = 0; i < count; i++) {
            const double sum = (double)(first + i) * below[cell_count] / bins;
            while (cell + 1 < cell_count && !(below[cell + 1] > sum))
                cell++;
            searches[i] = cs_cell_edge(wave, psd, below, cell, sum);
        }
        search_together(psd, searches, count, edges + first);
    }
}

static void find_edges(const cs_exact_inputs *inputs, const cs_point *point) {
    const cs_wave wave = cs_wave_of(&inputs->table, point->member);
    const cs_psd_view psd = cs_psd_of(&inputs->data, inputs->data.windows[point->segment].psd);
    const int32_t bins = inputs->table.entries[point->member].chisq_bins;
    int32_t *edges = cs_point_edges(inputs, point);
    edges[0] = wave.band.first_bin;
    edges[bins] = wave.band.end_bin;
    if (wave.band.shares_power)
        find_shared_edges(wave.band, psd, bins, edges);
    else if (inputs->data.pycbc_rounding)
        find_rounded_edges(&wave, psd, bins, edges);
    else
        find_cell_edges(&wave, psd, bins, edges);
}

cs_status CS_STEP(find_edges)(cs_device *device, const cs_exact_inputs *inputs,
                              const cs_evaluation *job) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16)
    for (int64_t i = 0; i < job->count; i++) {
        const cs_point *point = &job->points[job->requests[i]];
        if (cs_point_needs_edges(inputs, job, point) &&
            cs_count_up(&inputs->edges_found[cs_point_norm(inputs, point)]) == 0)
            find_edges(inputs, point);
    }
    return CS_OK;
}
