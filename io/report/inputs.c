/* Tells the report's files apart by what they hold, and reads them. */
#include <string.h>

#include "io/candidate_file.h"
#include "io/coverage_file.h"
#include "io/injection/file.h"
#include "io/report/sections.h"
#include "io/strain.h"
#include "lib/parameters/names.h"

enum { MAX_ROWS = 10000000, MAX_PSD_BINS = 1 << 24 };
static const double DISTINCT_SECONDS = 1;

int cs_report_find_detector(const cs_report *report, const char *name) {
    for (int d = 0; d < report->triggers.detector_count; d++)
        if (!strcmp(report->triggers.detectors[d].detector, name))
            return d;
    return -1;
}

cs_status cs_report_option(cs_report *report, int detector, const char *name, const char *fallback,
                           const char **value) {
    const char *attribute = CS_HDF_NAME("provenance/options@%s", name);
    *value = fallback;
    CS_TRY(cs_hdf_open(report->detectors[detector].first_file, &report->file));
    if (cs_hdf_has(&report->file, attribute))
        CS_TRY(cs_hdf_read_text(&report->file, attribute, &report->pool, value));
    cs_hdf_close(&report->file);
    return CS_OK;
}

/* Two columns of equal length; none if the group is absent. */
static cs_status read_pairs(cs_report *report, const char *group, const char *first,
                            const char *second, double *columns[2], int64_t *count) {
    *count = 0;
    if (!cs_hdf_has(&report->file, CS_HDF_NAME("%s/%s", group, first)))
        return CS_OK;
    CS_TRY(cs_hdf_load(&report->file, CS_HDF_NAME("%s/%s", group, first), CS_HDF_DOUBLE, MAX_ROWS,
                       &report->pool, &columns[0], count));
    CS_TRY(CS_HOST_ARRAY(&report->pool, columns[1], *count));
    return cs_hdf_read(&report->file, CS_HDF_NAME("%s/%s", group, second), CS_HDF_DOUBLE, *count,
                       columns[1]);
}

cs_status cs_report_read_gates(cs_report *report, const char *group, const char *detector,
                               const char *reason) {
    double *columns[2] = {NULL};
    int64_t count = 0;
    CS_TRY(read_pairs(report, group, "time", "width", columns, &count));
    CS_TRY(CS_GROW_HOST_ARRAY(&report->pool, report->gates, report->gate_count + count));
    for (int64_t i = 0; i < count; i++)
        report->gates[report->gate_count++] = (cs_lost_time){
            detector, columns[0][i] - columns[1][i], columns[0][i] + columns[1][i], reason};
    return CS_OK;
}

static cs_status read_skipped(cs_report *report, const char *detector) {
    double *columns[2] = {NULL};
    char **reasons = NULL;
    int64_t count = 0, reason_count = 0;
    CS_TRY(read_pairs(report, "skipped", "start_time", "end_time", columns, &count));
    if (count > 0)
        CS_TRY(cs_hdf_load_text(&report->file, "skipped/reason", count, &report->pool, &reasons,
                                &reason_count));
    CS_TRY(CS_GROW_HOST_ARRAY(&report->pool, report->skipped, report->skipped_count + count));
    for (int64_t i = 0; i < count; i++)
        report->skipped[report->skipped_count++] = (cs_lost_time){
            detector, columns[0][i], columns[1][i], i < reason_count ? reasons[i] : ""};
    return CS_OK;
}

cs_status cs_report_read_psds(cs_report *report, const char *group, cs_report_detector *detector,
                              int wanted) {
    const cs_hdf *file = &report->file;
    const char *values = CS_HDF_NAME("%s/values", group);
    if (!cs_hdf_has(file, values))
        return CS_OK;
    cs_report_psd psd = {0};
    cs_hdf_info info;
    CS_TRY(cs_hdf_load(file, CS_HDF_NAME("%s/frequency", group), CS_HDF_DOUBLE, MAX_PSD_BINS,
                       &report->pool, &psd.frequencies, &psd.count));
    CS_TRY(cs_hdf_describe(file, values, &info));
    if (info.rank != 2 || info.shape[1] != psd.count)
        return cs_fail(CS_BAD_INPUT, "%s: %s must have rows of %lld values, one a frequency",
                       file->path, values, (long long)psd.count);
    const int64_t taken =
        CS_MIN(info.shape[0], CS_MIN(wanted, CS_REPORT_PSDS - detector->psd_count));
    for (int64_t i = 0; i < taken; i++) {
        CS_TRY(CS_HOST_ARRAY(&report->pool, psd.values, psd.count));
        CS_TRY(cs_hdf_read_rows(file, values, CS_HDF_DOUBLE, info.shape[0] / taken * i, 1,
                                psd.values));
        detector->psds[detector->psd_count++] = psd;
    }
    return CS_OK;
}

static int count_files(const cs_report *report, const cs_report_file *like) {
    int count = 1;
    for (const cs_report_file *other = report->files;
         other < report->files + report->request->file_count; other++)
        count +=
            other != like && !strcmp(other->kind, like->kind) && other->detector == like->detector;
    return count;
}

/* Once all the triggers are in, and the detectors have their places. */
static cs_status read_search_record(cs_report *report, const cs_report_file *source) {
    char **names = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_open(source->path, &report->file));
    CS_TRY(cs_trigger_file_detectors(&report->file, &report->pool, &names, &count));
    for (int64_t i = 0; i < count; i++) {
        cs_report_detector *detector =
            &report->detectors[cs_report_find_detector(report, names[i])];
        detector->first_file = detector->first_file ? detector->first_file : source->path;
        CS_TRY(cs_report_read_gates(report, CS_HDF_NAME("%s/gating/auto", names[i]), names[i],
                                    "autogating"));
        CS_TRY(cs_report_read_gates(report, CS_HDF_NAME("%s/gating/file", names[i]), names[i],
                                    "gating file"));
        CS_TRY(read_skipped(report, names[i]));
        CS_TRY(cs_report_read_psds(report, "psd", detector,
                                   CS_MAX(1, CS_REPORT_PSDS / count_files(report, source))));
        CS_TRY(cs_timing_read(&report->file, &detector->timing));
    }
    cs_hdf_close(&report->file);
    return CS_OK;
}

static cs_status name_detector(cs_report_file *source, const char *name) {
    const cs_detector *site = NULL;
    if (cs_detector_find(name, &site) != CS_OK)
        return cs_error_prefix("%s", source->path), CS_BAD_INPUT;
    source->detector = site->name;
    return CS_OK;
}

static cs_status take_one(cs_report_file *source, const char *kind, const char **slot) {
    if (*slot)
        return cs_fail(CS_BAD_INPUT, "%s and %s are both read as %s; give one of them", *slot,
                       source->path, kind);
    source->kind = kind;
    *slot = source->path;
    return CS_OK;
}

static cs_status read_injections(cs_report *report, cs_report_file *source) {
    CS_TRY(take_one(source, "injections", &report->injection_file));
    const cs_status status = cs_injections_read(&report->pool, source->path, &report->injections);
    if (status != CS_OK)
        cs_error_set(
            "%s (the report takes a text file for a table of injections; give triggers and "
            "candidates as HDF5)",
            cs_error_message());
    return status;
}

/* A file of several detectors is left without one. Where the channel cannot be told without the
 * search's options, the detector is in the file's name, like H-H1_HOFT-....gwf. */
static cs_status name_strain(cs_report *report, cs_report_file *source) {
    const char *name = NULL, *path = source->path;
    const cs_strain_options options = {.frame_files = {&path, 1}};
    cs_detector_files *held = NULL;
    int count = 0;
    source->kind = "strain";
    if (cs_strain_files_by_detector(&report->pool, &options, (cs_texts){0}, (cs_survey_team){0},
                                    &held, &count) == CS_OK)
        return count == 1 ? name_detector(source, held->detector) : CS_OK;
    const char *base = basename(source->path);
    for (name = CS_DETECTOR_NAMES; name[0]; name += name[2] ? 3 : 2) {
        const char detector[] = {name[0], name[1], 0};
        if (strstr(base, detector) || (base[0] == name[0] && base[1] == '-'))
            return name_detector(source, detector);
    }
    return cs_fail(CS_BAD_INPUT,
                   "%s holds no triggers, candidates, bank or injections; if it is strain, put its "
                   "detector, such as H1, in its name",
                   source->path);
}

static cs_status find_parameters(cs_report *report, bool present[CS_PARAMETER_COUNT]) {
    char **names = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_list(&report->file, "/", &report->pool, &names, &count));
    for (int64_t i = 0; i < count; i++) {
        const cs_parameter parameter = cs_parameter_named(names[i], CS_FOR_INJECTIONS, NULL);
        if (parameter < CS_PARAMETER_COUNT)
            present[parameter] = true;
    }
    return CS_OK;
}

static cs_status read_hdf(cs_report *report, cs_report_file *source) {
    cs_hdf *file = &report->file;
    char **names = NULL;
    int64_t count = 0;
    CS_TRY(cs_hdf_open(source->path, file));
    CS_TRY(cs_trigger_file_detectors(file, &report->pool, &names, &count));
    for (int64_t i = 0; i < count; i++)
        CS_TRY(name_detector(source, names[i]));
    if (count > 0) {
        source->kind = "triggers";
        return cs_trigger_input_add(&report->triggers, file);
    }
    if (cs_hdf_has(file, "candidates")) {
        CS_TRY(take_one(source, "candidates", &report->candidate_file));
        return cs_candidates_read(file, &report->candidates);
    }
    if (cs_holds_coverage(file)) {
        CS_TRY(take_one(source, "fitting factors", &report->coverage_file));
        return cs_coverage_read(file, &report->pool, &report->coverage);
    }
    bool present[CS_PARAMETER_COUNT] = {false};
    CS_TRY(find_parameters(report, present));
    const bool has_masses = !cs_parameters_lack(present, CS_FOR_TEMPLATES);
    if (present[CS_GPS_TIME] ||
        (present[CS_GPS_SECONDS] && has_masses && !cs_hdf_has(file, "template_hash")))
        return read_injections(report, source);
    if (has_masses) {
        source->kind = "bank";
        return cs_trigger_input_add_bank(&report->triggers, source->path);
    }
    return name_strain(report, source);
}

static cs_status read_file(cs_report *report, cs_report_file *source) {
    const char *dot = strrchr(source->path, '.');
    if (cs_hdf_recognises(source->path) ||
        (dot && (strcasestr(dot, "hdf") || strcasestr(dot, "h5"))))
        return read_hdf(report, source);
    if ((dot && !strcasecmp(dot, ".gwf")) || cs_is_text_strain(source->path))
        return name_strain(report, source);
    return read_injections(report, source);
}

static bool is_distinct(const cs_report_detector *detector, double time) {
    for (int i = 0; i < detector->loudest_count; i++)
        if (fabs(time - detector->loudest[i].time) <= DISTINCT_SECONDS)
            return false;
    return true;
}

static void find_loudest(const cs_singles *singles, cs_report_detector *detector) {
    while (detector->loudest_count < CS_REPORT_LOUDEST) {
        const cs_single *best = NULL;
        float best_rank = -1;
        for (int64_t i = 0; i < singles->count; i++) {
            const cs_single *next = &singles->triggers[i];
            if (next->snr > best_rank && cs_single_newsnr(next) > best_rank &&
                is_distinct(detector, next->time)) {
                best = next;
                best_rank = cs_single_newsnr(next);
            }
        }
        if (!best)
            return;
        detector->loudest[detector->loudest_count++] = *best;
    }
}

cs_status cs_report_read(cs_report *report) {
    const int count = report->request->file_count;
    CS_TRY(CS_HOST_ARRAY(&report->pool, report->files, count));
    for (int i = 0; i < count; i++) {
        report->files[i].path = report->request->files[i];
        CS_TRY(read_file(report, &report->files[i]));
        cs_hdf_close(&report->file);
    }
    CS_TRY(cs_trigger_input_finish(&report->triggers));
    if (report->triggers.detector_count == 0 && !report->candidate_file && !report->coverage_file)
        return cs_fail(CS_BAD_INPUT, "there is nothing to report: give the output of `chirpsieve "
                                     "detect`, `search`, `coinc` or `bank verify`");
    report->has_trigger_files = report->triggers.detector_count > 0;
    if (!report->has_trigger_files && report->candidates.has_p_astro)
        CS_TRY(cs_report_read_detection(report));
    for (int i = 0; i < count; i++)
        if (!strcmp(report->files[i].kind, "triggers"))
            CS_TRY(read_search_record(report, &report->files[i]));
    for (int d = 0; d < report->triggers.detector_count; d++)
        find_loudest(&report->triggers.detectors[d], &report->detectors[d]);
    for (int64_t i = 0; i < report->candidates.count; i++) {
        cs_template_summary *templ = &report->candidates.candidates[i].templ;
        if (isnan(templ->mass1))
            *templ = cs_trigger_input_summary(&report->triggers, templ->hash);
    }
    return CS_OK;
}
