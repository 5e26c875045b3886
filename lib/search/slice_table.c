#include "lib/search/slice_table.h"

#include <stdlib.h>

#include "lib/bank/geometry.h"
#include "lib/bank/root.h"
#include "lib/chisq/vetoes.h"
#include "lib/parallel.h"
#include "lib/waveform/model.h"

cs_piece_grid cs_whole_grid(const cs_search_settings *settings, int32_t resolution) {
    return cs_grid_covering(resolution, cs_first_bin(settings), settings->segment_samples / 2);
}

int32_t cs_slice_roots(const cs_bank_plan *plan, const cs_slice *slice) {
    return plan->groups[slice->first_group].root < 0 ? 0 : slice->group_count;
}

int64_t cs_slice_most_pieces(const cs_search_job *job, const cs_slice *slice) {
    const cs_member *members = job->plan->members + slice->first_member;
    const int32_t roots = cs_slice_roots(job->plan, slice);
    int32_t finest = CS_MAX_RESOLUTION; /* a finer template joins no group */
    for (int32_t i = 0; roots == 0 && i < slice->member_count; i++)
        finest = CS_MAX(finest, cs_bank_resolution(job->bank, members[i].templ));
    return (int64_t)(slice->member_count + roots) * cs_whole_grid(job->settings, finest).count;
}

int64_t cs_slice_likely_pieces(const cs_search_job *job, const cs_slice *slice) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(job->settings);
    const int64_t members = slice->member_count, sampled = CS_MIN(members, 16);
    int64_t own = 0, whole = 0;
    for (int64_t i = 0; i < sampled; i++) {
        const cs_template templ = cs_bank_template(
            job->bank, job->plan->members[slice->first_member + i * members / sampled].templ);
        const cs_band band = cs_waveform_band(&templ, spectrum);
        const int32_t resolution = cs_waveform_resolution(&templ, spectrum);
        own += cs_grid_covering(resolution, band.first_bin, band.end_bin).count;
        whole += cs_whole_grid(job->settings, resolution).count;
    }
    return (own * members + whole * cs_slice_roots(job->plan, slice)) / CS_MAX(sampled, 1);
}

/* A table while it is made. */
typedef struct {
    cs_slice_table *table;
    const cs_search_settings *settings;
    const cs_slice *slice;
    const cs_member *members;
    const cs_group *groups;
} making;

/* A member's, or after those a root's. */
static cs_template entry_template(const making *work, int64_t index) {
    const int32_t members = work->slice->member_count;
    return cs_bank_template(work->table->job->bank, index < members
                                                        ? work->members[index].templ
                                                        : work->groups[index - members].root);
}

static void describe_member(const making *work, int32_t index) {
    const cs_search_settings *settings = work->settings;
    const cs_spectrum_shape spectrum = cs_search_spectrum(settings);
    const cs_template templ = entry_template(work, index);
    const cs_band band = cs_waveform_band(&templ, spectrum);
    const bool tiled = settings->tile_set_count > 0 && templ.tile_set >= 0;
    cs_recipe *recipe = &work->table->recipes[index];
    recipe->kind = CS_RECIPE_NONE;
    if (templ.model->recipe && templ.resolution <= CS_MAX_RESOLUTION)
        *recipe = templ.model->recipe(&templ);
    int8_t *resolution = &work->table->resolutions[work->slice->first_member + index];
    if (*resolution == 0)
        *resolution = (int8_t)(recipe->kind != CS_RECIPE_NONE && templ.resolution == 0
                                   ? cs_recipe_resolution(recipe, band, spectrum.delta_f)
                                   : cs_waveform_resolution(&templ, spectrum));
    if (recipe->kind == CS_RECIPE_NEXT_BIN && settings->pycbc_rounding)
        recipe->log_amplitude += log(CS_SPA_GAIN);
    work->table->entries[index] = (cs_table_entry){
        .band = band,
        .grid = cs_grid_covering(*resolution, band.first_bin, band.end_bin),
        .shift = work->members[index].shift,
        .chisq_bins = templ.chisq_bins,
        .first_tile = tiled ? cs_first_tile(settings, templ.tile_set) : 0,
        .tile_count = tiled ? settings->tile_sets[templ.tile_set].count : 0,
    };
}

static void describe_root(const making *work, int32_t group) {
    const cs_search_settings *settings = work->settings;
    const cs_block_geometry blocks = cs_block_geometry_of(settings);
    cs_slice_table *table = work->table;
    const int32_t root = work->slice->member_count + group;
    const int32_t first = work->groups[group].first_member - work->slice->first_member;
    const int32_t end = first + work->groups[group].member_count;
    const cs_template templ = entry_template(work, root);
    const int32_t resolution = cs_waveform_resolution(&templ, cs_search_spectrum(settings));
    const cs_table_entry *entries = table->entries;
    int32_t lowest = first, highest = first;
    for (int32_t i = first; i < end; i++) {
        lowest = entries[i].band.first_bin < entries[lowest].band.first_bin ? i : lowest;
        highest = entries[i].band.end_bin > entries[highest].band.end_bin ? i : highest;
    }
    const cs_band band = {entries[lowest].band.first_bin, settings->segment_samples / 2, false};
    const int32_t first_step = (int32_t)lrintf((float)band.first_bin / cs_bins_per_step(settings));
    for (int32_t i = first; i < end; i++) {
        table->entries[i].root = root;
        table->first_bins[i] = first_step - blocks.first_step;
    }
    table->entries[root] =
        (cs_table_entry){.band = band, .grid = cs_whole_grid(settings, resolution)};
    table->groups[group] = (cs_member_range){first, end - first, lowest, highest};
}

static bool host_fits(const making *work, int64_t index) {
    return index >= work->slice->member_count || work->table->recipes[index].kind == CS_RECIPE_NONE;
}

static void place_pieces(const making *work, bool of_host) {
    cs_slice_table *table = work->table;
    for (int32_t i = 0; i < work->slice->member_count + table->root_count; i++)
        if (host_fits(work, i) == of_host) {
            table->entries[i].first_piece = table->piece_count;
            table->piece_count += table->entries[i].grid.count;
        }
}

static int by_bank_row(const void *a, const void *b, void *members) {
    const cs_member *all = members;
    return all[*(const int32_t *)a].templ - all[*(const int32_t *)b].templ;
}

static void lay_out(const making *work, int threads) {
    cs_slice_table *table = work->table;
    const int32_t members = work->slice->member_count;
#pragma omp parallel num_threads(threads)
    {
#pragma omp single nowait
        {
            for (int32_t i = 0; i < members; i++)
                table->by_row[i] = i;
            qsort_r(table->by_row, members, sizeof *table->by_row, by_bank_row,
                    (void *)work->members);
        }
#pragma omp for schedule(dynamic, 64)
        for (int32_t i = 0; i < members; i++)
            describe_member(work, i);
    }
    for (int32_t group = 0; group < table->root_count; group++)
        describe_root(work, group);
    table->edge_count = 0;
    for (int32_t i = 0; i < members; i++) {
        table->entries[i].first_edge = table->edge_count;
        table->edge_count += table->entries[i].chisq_bins + 1;
    }
    table->piece_count = 0;
    place_pieces(work, true);
    table->fitted_count = table->piece_count;
    place_pieces(work, false);
}

static cs_status fit_entry(void *context, int64_t index) {
    const making *work = context;
    if (!host_fits(work, index))
        return CS_OK;
    const cs_spectrum_shape spectrum = cs_search_spectrum(work->settings);
    const cs_table_entry *entry = &work->table->entries[index];
    cs_piece *pieces = work->table->fitted + entry->first_piece;
    const cs_template templ = entry_template(work, index);
    return index < work->slice->member_count
               ? cs_waveform_tabulate(&templ, spectrum, entry->grid, pieces)
               : cs_root_tabulate(&templ, spectrum, entry->grid, entry->band.first_bin, pieces);
}

cs_status cs_slice_table_make(cs_slice_table *table, const cs_slice *slice, int threads) {
    const cs_bank_plan *plan = table->job->plan;
    const int32_t members = slice->member_count;
    const int32_t roots = table->root_count = cs_slice_roots(plan, slice);
    making work = {table, table->job->settings, slice, plan->members + slice->first_member,
                   plan->groups + slice->first_group};
    cs_pool *pool = &table->pool;
    table->slice = NULL;
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->resolutions, plan->member_count));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->entries, members + roots));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->recipes, members));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->groups, roots));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->by_row, members));
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->first_bins, members));
    lay_out(&work, threads);
    CS_TRY(CS_GROW_HOST_ARRAY(pool, table->fitted, table->fitted_count));
    CS_TRY(cs_for_each(members + roots, threads, fit_entry, &work));
    table->slice = slice;
    return CS_OK;
}
