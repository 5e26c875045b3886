#include "io/triggers/search_record.h"

#include "lib/units.h"

/* Columns of one group, each from a member of an array of structs. */
typedef struct {
    cs_hdf *file;
    char group[64];
    int64_t count;
    size_t stride;
} table;

static table table_in(cs_hdf *file, const char *parent, const char *name, int64_t count,
                      size_t stride) {
    table rows = {.file = file, .count = count, .stride = stride};
    snprintf(rows.group, sizeof rows.group, "%s%s", parent, name);
    return rows;
}

static cs_status write_column(const table *rows, const char *name, cs_hdf_type type,
                              const void *first) {
    return cs_hdf_append_member(rows->file, CS_HDF_NAME("%s/%s", rows->group, name), type,
                                rows->count, first, rows->stride);
}

void cs_search_record_measure(cs_search_record *record, const cs_rank_account *accounts, int ranks,
                              int cores, double run_time) {
    double template_seconds = 0, segments = 0;
    for (int rank = 0; rank < ranks; rank++) {
        template_seconds += accounts[rank].template_seconds;
        segments += (double)accounts[rank].segments_filtered / record->template_count;
    }
    record->run_time = run_time;
    record->setup_time_fraction = accounts[0].setting_up / run_time;
    record->templates_per_core = template_seconds / cores / run_time;
    record->filter_rate_per_core = segments / cores / run_time;
}

static cs_status write_search(cs_hdf *file, const cs_search_record *record) {
    const cs_strain_plan *strain = record->strain;
    table rows =
        table_in(file, strain->detector, "/search", strain->analysed_count, sizeof(cs_span));
    CS_TRY(write_column(&rows, "start_time", CS_HDF_INT64, &strain->analysed->start));
    CS_TRY(write_column(&rows, "end_time", CS_HDF_INT64, &strain->analysed->end));
    rows.count = 1;
    CS_TRY(write_column(&rows, "run_time", CS_HDF_DOUBLE, &record->run_time));
    CS_TRY(write_column(&rows, "setup_time_fraction", CS_HDF_DOUBLE, &record->setup_time_fraction));
    CS_TRY(write_column(&rows, "templates_per_core", CS_HDF_DOUBLE, &record->templates_per_core));
    return write_column(&rows, "filter_rate_per_core", CS_HDF_DOUBLE,
                        &record->filter_rate_per_core);
}

static cs_status write_gates(cs_hdf *file, const char *detector, const char *name,
                             const cs_strain_gate *gates, int64_t count) {
    static const cs_strain_gate none = {0};
    const cs_strain_gate *first = count > 0 ? gates : &none;
    const table rows = table_in(file, detector, name, count, sizeof *gates);
    CS_TRY(write_column(&rows, "time", CS_HDF_DOUBLE, &first->time));
    CS_TRY(write_column(&rows, "width", CS_HDF_DOUBLE, &first->width));
    return write_column(&rows, "pad", CS_HDF_DOUBLE, &first->taper);
}

static cs_status write_skipped(cs_hdf *file, const char *group, const cs_strain_plan *strain) {
    static const cs_omission none = {0};
    const cs_omission *first = strain->omission_count > 0 ? strain->omissions : &none;
    const table rows = table_in(file, group, "", strain->omission_count, sizeof *first);
    CS_TRY(write_column(&rows, "start_time", CS_HDF_INT64, &first->span.start));
    CS_TRY(write_column(&rows, "end_time", CS_HDF_INT64, &first->span.end));
    return write_column(&rows, "reason", CS_HDF_TEXT, &first->reason);
}

static cs_status write_psds(cs_hdf *file, const char *group, const cs_psd_sketch *psds,
                            int64_t count) {
    const int64_t bins = psds->count, shape[] = {count, bins};
    double values[CS_PSD_SKETCH_BINS];
    for (int64_t bin = 0; bin < bins; bin++)
        values[bin] = (double)bin * psds->delta_f;
    CS_TRY(
        cs_hdf_write_column(file, CS_HDF_NAME("%s/frequency", group), CS_HDF_DOUBLE, bins, values));
    CS_TRY(cs_hdf_write(file, CS_HDF_NAME("%s/values", group), CS_HDF_DOUBLE, 2, shape, NULL));
    for (int64_t i = 0; i < count; i++) {
        for (int64_t bin = 0; bin < bins; bin++) {
            const double inverse = psds[i].inverse[bin];
            values[bin] = inverse > 0 ? 1 / (inverse * CS_DYNAMIC_RANGE * CS_DYNAMIC_RANGE) : 0;
        }
        CS_TRY(
            cs_hdf_write_rows(file, CS_HDF_NAME("%s/values", group), CS_HDF_DOUBLE, i, 1, values));
    }
    const table rows = table_in(file, group, "", count, sizeof *psds);
    return write_column(&rows, "start_time", CS_HDF_DOUBLE, &psds->start_time);
}

cs_status cs_search_record_write(cs_hdf *file, const cs_search_record *record) {
    const cs_strain_plan *strain = record->strain;
    CS_TRY(write_search(file, record));
    CS_TRY(write_gates(file, strain->detector, "/gating/file", strain->file_gates,
                       strain->file_gate_count));
    CS_TRY(write_gates(file, strain->detector, "/gating/auto", record->auto_gates,
                       record->auto_gate_count));
    CS_TRY(write_skipped(file, "skipped", strain));
    return record->psd_count > 0 ? write_psds(file, "psd", record->psds, record->psd_count) : CS_OK;
}

cs_status cs_detector_record_write(cs_hdf *file, const cs_search_record *record,
                                   cs_intervals searched) {
    static const cs_interval none = {0};
    const cs_interval *first = searched.count > 0 ? searched.items : &none;
    const char *detector = record->strain->detector;
    const table rows = table_in(file, "searched/", detector, searched.count, sizeof *first);
    CS_TRY(write_column(&rows, "start_time", CS_HDF_DOUBLE, &first->start));
    CS_TRY(write_column(&rows, "end_time", CS_HDF_DOUBLE, &first->end));
    CS_TRY(write_gates(file, "gating/", detector, record->auto_gates, record->auto_gate_count));
    CS_TRY(write_skipped(file, CS_HDF_NAME("skipped/%s", detector), record->strain));
    if (record->psd_count == 0)
        return CS_OK;
    return write_psds(file, CS_HDF_NAME("psd/%s", detector), record->psds, record->psd_count);
}
