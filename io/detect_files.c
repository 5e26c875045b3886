#include "io/detect_files.h"

#include "base/log.h"
#include "io/candidate_file.h"
#include "io/injection/file.h"
#include "io/parameter_file.h"
#include "io/report.h"
#include "io/triggers/search_record.h"
#include "io/veto_file.h"
#include "lib/detect/population.h"

enum { EVENTS_SHOWN_CLOSE_UP = 3 };

static cs_status apply_vetoes(cs_pool *pool, const cs_detect_options *given,
                              cs_detect_input *inputs, int count) {
    cs_singles times[CS_NETWORK_SIZE] = {0};
    for (int d = 0; d < count; d++) {
        snprintf(times[d].detector, sizeof times[d].detector, "%s", inputs[d].detector);
        times[d].searched = inputs[d].held;
    }
    const cs_texts files = given->veto_files;
    for (int i = 0; i < files.count; i++)
        CS_TRY(cs_vetoes_apply(pool, files.items[i], given->search.strain.segment_names, times,
                               count));
    for (int d = 0; d < count; d++)
        inputs[d].allowed = times[d].searched;
    return CS_OK;
}

/* Drops the detectors that have nothing between --gps-start-time and --gps-end-time, if others do.
 */
static int keep_those_in_range(const cs_strain_options *options, cs_detector_files *files,
                               int count) {
    int kept = 0;
    for (int d = 0; d < count; d++) {
        const cs_intervals held = files[d].held;
        bool reaches = false;
        for (const cs_interval *at = held.items; at < held.items + held.count; at++)
            reaches |= (!options->gps_start_time || at->end > (double)options->gps_start_time) &&
                       (!options->gps_end_time || at->start < (double)options->gps_end_time);
        if (reaches)
            files[kept++] = files[d];
        else
            cs_warn("%s has no strain between --gps-start-time and --gps-end-time",
                    files[d].detector);
    }
    return kept > 0 ? kept : count;
}

cs_status cs_detect_inputs_make(cs_pool *pool, const cs_detect_options *given,
                                cs_detector_files *files, cs_detect_input inputs[CS_NETWORK_SIZE],
                                int *detector_count) {
    const int count = keep_those_in_range(&given->search.strain, files, *detector_count);
    if (count > CS_NETWORK_SIZE)
        return cs_fail(
            CS_BAD_INPUT,
            "the strain is of %d detectors, among them %s, %s, %s and %s; give the files "
            "of at most three",
            count, files[0].detector, files[1].detector, files[2].detector, files[3].detector);
    for (int d = 0; d < count; d++)
        inputs[d] = (cs_detect_input){.detector = files[d].detector,
                                      .rate = files[d].rate,
                                      .held = files[d].held,
                                      .source = cs_strain_of_detector(&files[d])};
    const char *names[CS_NETWORK_SIZE] = {0};
    for (int d = 0; d < count; d++)
        names[d] = files[d].detector;
    cs_detect_warn_of_unused(given, (cs_texts){names, count});
    *detector_count = count;
    return apply_vetoes(pool, given, inputs, count);
}

cs_status cs_detect_sources_read(cs_pool *pool, const cs_detect_options *given,
                                 cs_detect_request *request) {
    const char *injections = given->search.injections.injection_file;
    if (given->population) {
        cs_parameter_table table = {0};
        CS_TRY(cs_parameter_file_read(pool, given->population, CS_FOR_TEMPLATES,
                                      CS_MOST_POPULATION_ROWS, &table));
        CS_TRY(cs_population_of(pool, &table, &request->population));
    }
    return injections ? cs_injections_read(pool, injections, &request->injections) : CS_OK;
}

static cs_status write_detector(cs_hdf *file, const cs_detect *detect, int detector,
                                cs_pool *pool) {
    const cs_observer *observer = &detect->observing.detectors[detector];
    cs_search_record record = {.strain = observer->plan};
    CS_TRY(cs_detect_load(detect, detector, CS_PART_GATES, pool, &record.auto_gates,
                          &record.auto_gate_count));
    CS_TRY(cs_detect_load(detect, detector, CS_PART_PSDS, pool, &record.psds, &record.psd_count));
    CS_TRY(cs_detector_record_write(file, &record, observer->searched));
    const char *name = observer->plan->detector;
    CS_TRY(cs_hdf_write_integer(file, CS_HDF_NAME("searched/%s@triggers", name),
                                detect->choice.trigger_counts[detector]));
    return cs_hdf_write_integer(file, CS_HDF_NAME("searched/%s@followed_up", name),
                                detect->choice.chosen_counts[detector]);
}

cs_status cs_detect_write(cs_hdf *file, const cs_detect *detect, const cs_candidates *result,
                          cs_pool *pool) {
    CS_TRY(cs_candidates_write(file, result));
    for (int d = 0; d < detect->observing.count; d++)
        CS_TRY(write_detector(file, detect, d, pool));
    return CS_OK;
}

static cs_status write_report(const cs_detect *detect, cs_pool *pool, cs_device **cpu) {
    const cs_detect_options *given = &detect->options;
    const cs_texts strain = given->search.strain.frame_files;
    const char **files = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, files, strain.count + 1));
    files[0] = given->search.output;
    for (int i = 0; i < strain.count; i++)
        files[i + 1] = strain.items[i];
    cs_device_request request = detect->own.request;
    request.kind = CS_DEVICE_CPU;
    request.memory_limit = 0;
    CS_TRY(cs_device_open(&request, cpu));
    return cs_report_write(&(cs_report_request){.files = files,
                                                .file_count = strain.count + 1,
                                                .title = "Search report",
                                                .event_count = EVENTS_SHOWN_CLOSE_UP,
                                                .output = given->report},
                           *cpu);
}

cs_status cs_detect_write_report(const cs_detect *detect, cs_pool *pool) {
    if (!detect->options.report)
        return CS_OK;
    cs_device *cpu = NULL;
    const cs_status status = write_report(detect, pool, &cpu);
    cs_device_close(cpu);
    if (status != CS_OK)
        cs_error_prefix("%s is written, but not the report", detect->options.search.output);
    return status;
}
