/* What the output of `detect` records of each detector, in place of its trigger files. */
#include "io/report/sections.h"

static cs_status read_detector(cs_report *report, const char *name) {
    const cs_detector *site = NULL;
    if (cs_detector_find(name, &site) != CS_OK)
        return cs_error_prefix("%s", report->candidate_file), CS_BAD_INPUT;
    cs_report_detector *detector = &report->detectors[report->triggers.detector_count];
    cs_singles *singles = &report->triggers.detectors[report->triggers.detector_count++];
    detector->first_file = report->candidate_file;
    snprintf(singles->detector, sizeof singles->detector, "%s", site->name);
    CS_TRY(cs_intervals_read(&report->file, CS_HDF_NAME("searched/%s", name),
                             &report->triggers.pool, &singles->searched));
    cs_intervals_tidy(&singles->searched);
    CS_TRY(cs_report_read_gates(report, CS_HDF_NAME("gating/%s", name), site->name, "gating"));
    return cs_report_read_psds(report, CS_HDF_NAME("psd/%s", name), detector, CS_REPORT_PSDS);
}

cs_status cs_report_read_detection(cs_report *report) {
    CS_TRY(cs_hdf_open(report->candidate_file, &report->file));
    for (int d = 0; d < report->candidates.detector_count; d++)
        CS_TRY(read_detector(report, report->candidates.detectors[d]));
    CS_TRY(cs_timing_read(&report->file, &report->detectors[0].timing));
    cs_hdf_close(&report->file);
    return CS_OK;
}
