/* Spectrograms and SNR series round the loudest events. */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "io/report/sections.h"
#include "io/strain.h"
#include "lib/coinc/close_up.h"
#include "lib/waveform/evaluate.h"

enum { MOST_SPECTROGRAMS = 3 };

/* Below this total mass, searches use inspiral-only templates. */
static const double INSPIRAL_MASS = 4;

/* Hz. A lower start adds little SNR, and can make a template outlast the strain. */
static const double LOWEST_START = 25;

typedef struct {
    cs_report *report;
    double time;
    cs_template templ;
    cs_close_up *views; /* by detector */
    int shown[MOST_SPECTROGRAMS], shown_count;
} event;

typedef struct {
    cs_strain *strain;
    cs_strain_reader *reader;
    cs_chunk chunk;
} strain_in_hand;

static cs_status make_template(event *e, cs_template_summary summary) {
    const char *model = NULL, *cutoff = NULL;
    if (isnan(summary.mass1))
        return cs_fail(CS_BAD_INPUT, "its template is not known; add the bank to the files");
    CS_TRY(cs_report_option(e->report, 0, "approximant", "", &model));
    CS_TRY(cs_report_option(e->report, 0, "low-frequency-cutoff", "30", &cutoff));
    e->templ = (cs_template){.mass1 = summary.mass1,
                             .mass2 = summary.mass2,
                             .spin1z = summary.spin1z,
                             .spin2z = summary.spin2z,
                             .f_lower = fmax(strtod(cutoff, NULL), LOWEST_START)};
    if (!model[0] || strpbrk(model, ": ")) /* The page names the model that stands in. */
        model = summary.mass1 + summary.mass2 < INSPIRAL_MASS ? "SPAtmplt" : "IMRPhenomD";
    return cs_template_make(&e->templ, model);
}

static cs_status view_strain(event *e, const cs_detector_files *files,
                             const cs_strain_options *options, strain_in_hand *in,
                             cs_close_up *view) {
    cs_device *device = e->report->pool.device;
    const cs_strain_request request = {.options = options, .threads = device->threads};
    CS_TRY(cs_strain_open(cs_strain_of_detector(files), &request, &in->strain));
    const cs_strain_plan *plan = cs_strain_plan_of(in->strain);
    int32_t index = 0;
    while (index + 1 < plan->chunk_count && (double)plan->chunks[index].analysed.end <= e->time)
        index++;
    cs_stage_times times = {0};
    CS_TRY(cs_strain_reader_create(in->strain, device, NULL, &in->reader));
    CS_TRY(cs_strain_read_chunk(in->reader, &plan->chunks[index], &in->chunk, &times));
    return cs_close_up_make(device, &in->chunk, &e->templ, e->time, view);
}

static bool may_hold(const cs_report *report, const cs_report_file *file, int detector) {
    return !strcmp(file->kind, "strain") &&
           (!file->detector || cs_report_find_detector(report, file->detector) == detector);
}

/* Leaves *files NULL if the detector has no strain. */
static cs_status find_strain(cs_report *report, int detector, const cs_detector_files **files) {
    cs_strain_options options = {0};
    cs_texts *paths = &options.frame_files;
    CS_TRY(CS_HOST_ARRAY(&report->pool, paths->items, report->request->file_count));
    for (int i = 0; i < report->request->file_count; i++)
        if (may_hold(report, &report->files[i], detector))
            paths->items[paths->count++] = report->files[i].path;
    if (paths->count == 0)
        return CS_OK;
    const char *channel = NULL;
    cs_detector_files *list = NULL;
    int count = 0;
    CS_TRY(cs_report_option(report, detector, "channel-name", NULL, &channel));
    CS_TRY(cs_strain_files_by_detector(&report->pool, &options,
                                       (cs_texts){&channel, channel != NULL}, (cs_survey_team){0},
                                       &list, &count));
    for (int i = 0; i < count; i++)
        if (cs_report_find_detector(report, list[i].detector) == detector)
            *files = &list[i];
    return CS_OK;
}

/* Only the strain near the event is read. */
static cs_status choose_conditioning(const event *e, int detector, const cs_detector_files *files,
                                     cs_strain_options *options) {
    const char *unit = NULL;
    CS_TRY(cs_report_option(e->report, detector, "normalize-strain", "0", &unit));
    cs_condition_settings *condition = &options->condition;
    *condition = cs_close_up_conditioning(&e->templ, files->rate);
    condition->normalize_strain = strtod(unit, NULL);
    const int64_t index = cs_intervals_find(files->held, e->time);
    if (index < 0)
        return cs_fail(CS_BAD_INPUT, "the strain does not cover GPS %.3f", e->time);
    const cs_interval held = files->held.items[index];
    options->gps_start_time =
        (int64_t)fmax(held.start + condition->pad_data, e->time - condition->chunk_length);
    options->gps_end_time =
        (int64_t)fmin(held.end - condition->pad_data, e->time + condition->chunk_length);
    options->given.gps_start = options->given.gps_end = true;
    return CS_OK;
}

static cs_status view_detector(event *e, int detector) {
    const cs_detector_files *files = NULL;
    CS_TRY(find_strain(e->report, detector, &files));
    if (!files)
        return CS_OK;
    cs_strain_options options = {0};
    CS_TRY(choose_conditioning(e, detector, files, &options));
    strain_in_hand in = {0};
    const cs_status status = view_strain(e, files, &options, &in, &e->views[detector]);
    cs_pool_release(&in.chunk.pool);
    cs_strain_reader_destroy(in.reader);
    cs_strain_close(in.strain);
    if (status == CS_OK)
        e->shown[e->shown_count++] = detector;
    return status;
}

static void script_spectrogram(FILE *script, const cs_close_up *view, const char *name) {
    fputs("$energy << END\n", script);
    for (int row = 0; row < CS_CLOSE_UP_ROWS; row++)
        for (int column = 0; column < CS_CLOSE_UP_COLUMNS; column++)
            fprintf(script, "%.3g%c", view->energy[row][column],
                    column + 1 < CS_CLOSE_UP_COLUMNS ? ' ' : '\n');
    const double low = log2(view->lowest_frequency), high = log2(view->highest_frequency);
    fprintf(script,
            "END\nset title '%s'\nplot [%g:%g][%g:%g] $energy matrix "
            "u (%.9g + $1 * %.9e):(%.9g + $2 * %.9e):3 w image not\n",
            name, view->first_time, view->last_time, low, high, view->first_time,
            (view->last_time - view->first_time) / (CS_CLOSE_UP_COLUMNS - 1), low,
            (high - low) / (CS_CLOSE_UP_ROWS - 1));
}

static void script_snr(FILE *script, const event *e) {
    fputs("set title 'matched filter'\nset xlabel 'milliseconds from the event'\n"
          "set ylabel 'SNR'\nset ytics autofreq\nset xtics 50\nset key inside top right vertical\n"
          "plot [-120:120][0:*] ",
          script);
    for (int i = 0; i < e->shown_count; i++)
        fprintf(script, "%s'-' w lines lt %d lw 1.2 t '%s'", i ? ", " : "", e->shown[i] + 1,
                e->report->triggers.detectors[e->shown[i]].detector);
    fputc('\n', script);
    for (int i = 0; i < e->shown_count; i++) {
        const cs_close_up *view = &e->views[e->shown[i]];
        for (int k = 0; k < CS_CLOSE_UP_SNR_SAMPLES; k++)
            fprintf(script, "%g %g\n", 1e3 * (view->first_snr_time + k * view->snr_step),
                    view->snr[k]);
        fputs("e\n", script);
    }
}

static cs_status plot_event(const event *e) {
    cs_report *report = e->report;
    CS_TRY(cs_plot_begin(&report->plot, CS_PLOT_WIDE, 270));
    FILE *script = report->plot.script;
    const double seconds = -e->views[e->shown[0]].first_time;
    fprintf(script,
            "set multiplot layout 1,%d\nset title offset 0,-0.6\nset cbrange [0:25]\n"
            "set cbtics 5\nset xlabel 'seconds from the event'\nset ylabel 'frequency (Hz)'\n"
            "set ytics ('16' 4, '32' 5, '64' 6, '128' 7, '256' 8, '512' 9)\nset xtics %g\n",
            e->shown_count + 1,
            seconds > 1.5   ? 1
            : seconds > 0.7 ? 0.5
                            : 0.2);
    for (int i = 0; i < e->shown_count; i++)
        script_spectrogram(script, &e->views[e->shown[i]],
                           report->triggers.detectors[e->shown[i]].detector);
    script_snr(script, e);
    fputs("unset multiplot\n", script);
    char caption[256];
    snprintf(caption, sizeof caption,
             "Whitened energy, of which noise has 1, and the SNR of the template (%s, %.3g + %.3g "
             "M☉, from %g Hz). The strain is conditioned afresh, without gates.",
             cs_template_model_name(&e->templ), e->templ.mass1, e->templ.mass2, e->templ.f_lower);
    return cs_plot_finish(&report->plot, report->page, caption);
}

/* Strain that misses an event costs the page that close-up, and nothing else. */
static cs_status tolerate(const event *e, const char *what, cs_status status) {
    if (status != CS_BAD_INPUT)
        return status;
    cs_warn("no close-up of %s at GPS %.3f: %s", what, e->time, cs_error_message());
    cs_page_note(e->report->page, "No close-up of %s: %s.", what, cs_error_message());
    return CS_OK;
}

static cs_status show_event(cs_report *report, double time, cs_template_summary summary) {
    event e = {.report = report, .time = time};
    cs_page_element(report->page, "h3", "GPS %.3f", time);
    const cs_status made = make_template(&e, summary);
    if (made != CS_OK)
        return tolerate(&e, "the event", made);
    CS_TRY(CS_HOST_ARRAY(&report->pool, e.views, report->triggers.detector_count));
    for (int d = 0; d < report->triggers.detector_count && e.shown_count < MOST_SPECTROGRAMS; d++) {
        cs_log_mute(true);
        const cs_status viewed = view_detector(&e, d);
        cs_log_mute(false);
        CS_TRY(tolerate(&e, report->triggers.detectors[d].detector, viewed));
    }
    return e.shown_count > 0 ? plot_event(&e) : CS_OK;
}

static cs_status show_loudest_triggers(cs_report *report) {
    int used[CS_MAX_INPUT_DETECTORS] = {0};
    for (int shown = 0; shown < report->request->event_count; shown++) {
        const cs_single *best = NULL;
        int owner = 0;
        for (int d = 0; d < report->triggers.detector_count; d++) {
            const cs_single *next = &report->detectors[d].loudest[used[d]];
            if (used[d] < report->detectors[d].loudest_count &&
                (!best || cs_single_newsnr(next) > cs_single_newsnr(best))) {
                best = next;
                owner = d;
            }
        }
        if (!best)
            break;
        used[owner]++;
        CS_TRY(show_event(report, best->time,
                          cs_trigger_input_summary(&report->triggers, best->hash)));
    }
    return CS_OK;
}

cs_status cs_report_close_ups(cs_report *report) {
    bool has_strain = false;
    for (int i = 0; i < report->request->file_count; i++)
        for (int d = 0; d < report->triggers.detector_count; d++)
            has_strain |= may_hold(report, &report->files[i], d);
    if (report->request->event_count == 0)
        return CS_OK;
    if (!has_strain) {
        cs_page_note(report->page, "For spectrograms and SNR series, give each detector's strain "
                                   "and triggers among the files.");
        return CS_OK;
    }
    cs_page_element(report->page, "h2", "Close-ups");
    const cs_candidates *all = &report->candidates;
    for (int64_t i = 0; i < CS_MIN(all->count, report->request->event_count); i++)
        CS_TRY(show_event(report, all->candidates[i].time, all->candidates[i].templ));
    return all->count > 0 ? CS_OK : show_loudest_triggers(report);
}
