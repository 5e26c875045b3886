/* chirpsieve coinc: candidates across detectors, with their false-alarm rates. */
#include <omp.h>

#include "app/command.h"
#include "base/log.h"
#include "io/candidate_file.h"
#include "io/provenance.h"
#include "io/triggers/input.h"
#include "io/veto_file.h"
#include "lib/coinc/fitted.h"
#include "lib/detector.h"
#include "lib/gps_time.h"

enum { CANDIDATES_SHOWN = 5 };

typedef enum { BY_NEWSNR, BY_FITS } ranking;

typedef struct {
    cs_texts trigger_files, veto_files, segment_names;
    const char *bank_file, *output, *csv;
    double margin, least_rank;
    ranking ranking;
    cs_coinc_settings coinc;
} settings;

#define FIELD(member) CS_FIELD(settings, member)
// clang-format off
static const cs_option table[] = {
    {.name = "TRIGGERS", FIELD(trigger_files), .flags = CS_POSITIONAL | CS_REQUIRED | CS_PATH,
     .help = "trigger files of two or three detectors, any number of each"},
    {.name = "output", FIELD(output), .value_name = "FILE", .flags = CS_REQUIRED | CS_PATH,
     .help = "the candidates and their background, as HDF5"},
    {.name = "csv", FIELD(csv), .value_name = "FILE", .flags = CS_PATH,
     .help = "the candidates as CSV, the best first"},
    {.name = "veto-file", .alias = "veto-files", FIELD(veto_files), .value_name = "FILE",
     .flags = CS_PATH | CS_REPEATS, .help = "times to leave out: start, end and maybe a detector"},
    {.name = "segment-name", FIELD(segment_names), .value_name = "NAME", .flags = CS_REPEATS,
     .help = "the lists to take from XML files of vetoes"},
    {.name = "bank-file", FIELD(bank_file), .value_name = "FILE", .flags = CS_PATH,
     .help = "the bank, to give masses and spins to triggers from PyCBC"},
    {.heading = "Coincidence"},
    {.name = "coinc-threshold", FIELD(margin), .value_name = "S", .preset = "0.002",
     CS_BETWEEN(0, 1), .help = "the margin added to the light travel time"},
    {.name = "ranking", FIELD(ranking), .choices = "newsnr|fitted", .preset = "newsnr",
     .help = "by reweighted SNR, or by each template's measured noise and the signal's consistency"},
    {.name = "newsnr-threshold", FIELD(least_rank), .value_name = "SNR", .preset = "0",
     CS_AT_LEAST(0), .help = "the least reweighted SNR of a trigger that takes part"},
    {.name = "cluster-window", FIELD(coinc.background.cluster_window), .value_name = "S",
     .preset = "10", CS_ABOVE(0), .help = "a candidate is the loudest in the bank within this time"},
    {.heading = "Background"},
    {.name = "slides", .alias = "timeslides", FIELD(coinc.background.slides), .value_name = "N",
     .preset = "10000", CS_BETWEEN(0, 1e8), .help = "time slides, or as many as the time allows"},
    {.name = "timeslide-interval", .alias = "slide-step", FIELD(coinc.background.slide_step),
     .value_name = "S", .preset = "0.1", CS_ABOVE(0), .help = "the step from one slide to the next"},
    {.name = "remove-signals", FIELD(coinc.remove_signals),
     .help = "take candidates that are louder than all background out of it"},
    {.name = "confident-ifar", FIELD(coinc.confident_ifar), .value_name = "YEARS", CS_ABOVE(0),
     .help = "take out those, and any with at least this inverse false-alarm rate"},
    {.name = "removal-window", FIELD(coinc.removal_window), .value_name = "S", .preset = "1",
     CS_AT_LEAST(0.1), .help = "the time taken out on each side of a signal"},
    {.name = "removal-rounds", FIELD(coinc.removal_rounds), .value_name = "N", .preset = "50",
     CS_AT_LEAST(1), .help = "the most times that the background is measured again"},
};
// clang-format on

typedef struct {
    const cs_invocation *call;
    const settings *given;
    cs_coinc_settings coinc; /* as given, with what follows from the device */
    const char **inputs;
    int input_count;
    cs_hdf file;
    cs_trigger_input triggers;
    cs_network network;
    cs_candidates result;
} job;

static cs_status check_paths(job *j) {
    const settings *given = j->given;
    CS_TRY(CS_HOST_ARRAY(&j->triggers.pool, j->inputs,
                         given->trigger_files.count + given->veto_files.count + 1));
    for (int i = 0; i < given->trigger_files.count; i++)
        j->inputs[j->input_count++] = given->trigger_files.items[i];
    for (int i = 0; i < given->veto_files.count; i++)
        j->inputs[j->input_count++] = given->veto_files.items[i];
    if (given->bank_file)
        j->inputs[j->input_count++] = given->bank_file;
    return cs_output_check((const char *[]){given->output, given->csv}, 2, j->inputs,
                           j->input_count);
}

static cs_status read_each_file(job *j, cs_status (*add)(cs_trigger_input *, const cs_hdf *)) {
    for (int i = 0; i < j->given->trigger_files.count; i++) {
        CS_TRY(cs_hdf_open(j->given->trigger_files.items[i], &j->file));
        CS_TRY(add(&j->triggers, &j->file));
        cs_hdf_close(&j->file);
    }
    return CS_OK;
}

/* With vetoes the times come first, so that a vetoed trigger is never held. */
static cs_status apply_vetoes(job *j) {
    const settings *given = j->given;
    cs_trigger_input *triggers = &j->triggers;
    CS_TRY(read_each_file(j, cs_trigger_input_add_times));
    for (int i = 0; i < given->veto_files.count; i++)
        CS_TRY(cs_vetoes_apply(&triggers->pool, given->veto_files.items[i], given->segment_names,
                               triggers->detectors, triggers->detector_count));
    triggers->has_all_times = true;
    return CS_OK;
}

static cs_status read_inputs(job *j) {
    const settings *given = j->given;
    cs_trigger_input *triggers = &j->triggers;
    triggers->wants_details = given->ranking == BY_FITS;
    triggers->least_rank = given->least_rank;
    if (given->veto_files.count > 0)
        CS_TRY(apply_vetoes(j));
    CS_TRY(read_each_file(j, cs_trigger_input_add));
    if (triggers->detector_count == 1)
        return cs_fail(CS_BAD_INPUT, "all the triggers are from %s; add those of a second detector",
                       triggers->detectors[0].detector);
    if (triggers->detector_count > CS_MAX_DETECTORS)
        return cs_fail(CS_BAD_INPUT, "the triggers are from %d detectors; give two or three",
                       triggers->detector_count);
    if (given->bank_file)
        CS_TRY(cs_trigger_input_add_bank(triggers, given->bank_file));
    return cs_trigger_input_finish(triggers);
}

static cs_status fit_ranking(job *j, const cs_detector *const *sites) {
    cs_trigger_input *triggers = &j->triggers;
    for (int b = 1; b < j->network.count; b++)
        for (int a = 0; a < b; a++) {
            cs_consistency *odds = NULL;
            CS_TRY(CS_HOST_ARRAY(&triggers->pool, odds, 1));
            cs_consistency_tabulate(sites[a], sites[b], j->network.windows[a][b], odds);
            j->network.consistency[a][b] = odds;
        }
    return cs_fitted_score(triggers->detectors, triggers->detector_count, triggers->bank,
                           triggers->bank_count, j->coinc.background.threads);
}

static cs_status build_network(job *j) {
    const cs_detector *sites[CS_MAX_DETECTORS] = {NULL};
    j->network.count = j->triggers.detector_count;
    for (int a = 0; a < j->network.count; a++) {
        cs_singles *singles = &j->triggers.detectors[a];
        CS_TRY(cs_detector_find(singles->detector, &sites[a]));
        for (int b = 0; b < a; b++)
            j->network.windows[a][b] = j->network.windows[b][a] =
                cs_light_travel_time(sites[a], sites[b]) + j->given->margin;
        CS_TRY(cs_singles_prepare(&j->triggers.pool, singles, j->coinc.background.threads));
        j->network.detectors[a] = singles;
        cs_note("%s: %lld triggers in %g s", singles->detector, (long long)singles->count,
                cs_intervals_seconds(singles->searched));
    }
    return j->given->ranking == BY_FITS ? fit_ranking(j, sites) : CS_OK;
}

static void name_templates(job *j) {
    for (int64_t i = 0; i < j->result.count; i++) {
        cs_template_summary *templ = &j->result.candidates[i].templ;
        *templ = cs_trigger_input_summary(&j->triggers, templ->hash);
    }
}

static cs_status write_outputs(job *j) {
    cs_input_file *inputs = NULL;
    CS_TRY(CS_HOST_ARRAY(&j->triggers.pool, inputs, j->input_count));
    for (int i = 0; i < j->input_count; i++)
        inputs[i].path = j->inputs[i];
    CS_TRY(cs_hash_inputs(inputs, j->input_count, j->coinc.background.threads));
    const cs_provenance provenance = {.format = CS_CANDIDATE_FORMAT,
                                      .format_version = CS_CANDIDATE_FORMAT_VERSION,
                                      .inputs = inputs,
                                      .input_count = j->input_count};
    CS_TRY(cs_hdf_create(j->given->output, &j->file));
    CS_TRY(cs_candidates_write(&j->file, &j->result));
    CS_TRY(cs_record_provenance(&j->file, j->call->options, provenance));
    if (j->given->csv)
        CS_TRY(cs_candidates_write_csv(j->given->csv, &j->result));
    return cs_hdf_commit(&j->file);
}

static void summarise(const cs_candidates *result) {
    printf("%lld candidate%s in %g s of coincident time; %d slides give %.3g years of background\n",
           (long long)result->count, result->count == 1 ? "" : "s",
           cs_intervals_seconds(result->live), result->slides,
           result->background_seconds / CS_SECONDS_PER_YEAR);
    for (int64_t i = 0; i < CS_MIN(result->count, CANDIDATES_SHOWN); i++) {
        const cs_candidate *candidate = &result->candidates[i];
        char utc[CS_UTC_TEXT_SIZE], rate[CS_FALSE_ALARM_TEXT_SIZE];
        cs_gps_to_utc_text(candidate->time, utc);
        cs_false_alarm_text(candidate, rate);
        printf("  GPS %.3f (%s UTC)  stat %5.2f  false alarms: %s\n", candidate->time, utc,
               candidate->stat, rate);
    }
}

static cs_status work(job *j) {
    CS_TRY(check_paths(j));
    CS_TRY(read_inputs(j));
    CS_TRY(build_network(j));
    CS_TRY(cs_candidates_find(&j->network, &j->coinc, &j->result));
    name_templates(j);
    CS_TRY(write_outputs(j));
    summarise(&j->result);
    return CS_OK;
}

static cs_status run(const cs_invocation *call) {
    job j = {.call = call, .given = call->settings};
    j.coinc = j.given->coinc;
    cs_coinc_settings *coinc = &j.coinc;
    coinc->background.threads = call->device.threads ? call->device.threads : omp_get_num_procs();
    coinc->remove_signals |= coinc->confident_ifar > 0;
    const cs_status status = work(&j);
    cs_hdf_close(&j.file);
    cs_pool_release(&j.triggers.pool);
    cs_pool_release(&j.result.pool);
    return status;
}

const cs_command cs_coinc_command = {
    .name = "coinc",
    .summary = "find candidates across detectors, with false-alarm rates",
    .description = "Pairs triggers of the same template that lie within the light travel time of "
                   "each other, ranks them by reweighted network SNR and keeps the loudest at each "
                   "time. Sliding the detectors against each other measures how often noise does "
                   "as well.",
    .example = "chirpsieve coinc H1.hdf L1.hdf --output candidates.hdf --csv candidates.csv",
    .options = {CS_OPTION_TABLE(table, settings)},
    .run = run,
};
