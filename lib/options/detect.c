#include "lib/options/detect.h"

#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/text.h"
#include "kernels/follow.h"
#include "lib/detector.h"

#define FIELD(member) CS_FIELD(cs_detect_options, member)
#define FILE_NAME .value_name = "FILE", .flags = CS_PATH | CS_INCIDENTAL
#define BY_DETECTOR .value_name = "[IFO:]FILE", .flags = CS_PATH | CS_INCIDENTAL | CS_REPEATS

// clang-format off
static const cs_option table[] = {
    {.name = "output", FIELD(search.output), FILE_NAME,
     .help = "candidates, background and provenance, as HDF5"},
    {.name = "csv", FIELD(search.csv), FILE_NAME, .help = "the candidates, also as CSV"},
    {.name = "psd-output", .flags = CS_REFUSED,
     .help = "each detector has PSDs of its own; `chirpsieve search` saves one"},
    {.name = "keep-loudest-interval", .type = CS_OPTION_REAL, .flags = CS_IGNORED},
    {.name = "keep-loudest-num", .type = CS_OPTION_INT, .flags = CS_IGNORED},
    {.name = "keep-loudest-stat", .type = CS_OPTION_TEXT, .flags = CS_IGNORED},
    {.name = "keep-loudest-log-chirp-window", .type = CS_OPTION_REAL, .flags = CS_IGNORED},
    {.name = "channel-name", FIELD(channel_names), .value_name = "IFO:NAME", .flags = CS_REPEATS,
     .help = "the channels; by default those that the files hold"},
    {.name = "segment-file", FIELD(segment_files), BY_DETECTOR,
     .help = "tables of the GPS spans whose data may be used"},
    {.name = "gating-file", FIELD(gating_files), BY_DETECTOR,
     .help = "tables of gates: GPS time, half-width and taper"},
    {.name = "psd-file", FIELD(psd_files), BY_DETECTOR, .help = "fixed PSDs, as text"},
    {.name = "asd-file", FIELD(asd_files), BY_DETECTOR, .help = "fixed ASDs, as text"},
    {.name = "psd-model", FIELD(psd_models), .value_name = "[IFO:]NAME", .flags = CS_REPEATS,
     .help = "design curves, by LALSimulation's names"},
    {.name = "snr-threshold", FIELD(search.search.snr_threshold), .value_name = "SNR", CS_ABOVE(0),
     .help = "the least SNR in the loudest detector"},
    {.name = "cluster-window", FIELD(search.cluster_window), .value_name = "S", .preset = "1",
     CS_AT_LEAST(0), .help = "keep each template's loudest trigger within this; 0 keeps all"},
    {.name = "cluster-function", FIELD(search.search.cluster_function),
     .choices = "symmetric|findchirp", .preset = "symmetric",
     .help = "fixed windows against both neighbours, or a sliding window"},
    {.name = "injection-file", FIELD(search.injections.injection_file), FILE_NAME,
     .help = "search the strain again with these signals added, and say which are found"},

    {.heading = "Ranges, to place a bank for this strain's noise instead of reading --bank-file"},
    CS_RANGE_OPTIONS(cs_detect_options),
    CS_BANK_LIMIT_OPTION(cs_detect_options),
    {.name = "seed", FIELD(placement.seed), .preset = "0", CS_AT_LEAST(0),
     .help = "the same seed gives the same bank"},
    {.name = "bank-output", FIELD(bank_output), FILE_NAME, .help = "save that bank"},

    {.heading = "Candidates"},
    {.name = "report", FIELD(report), FILE_NAME, .help = "a page about the analysis, as HTML"},
    {.name = "population", FIELD(population), FILE_NAME,
     .help = "samples of the expected sources, as an injection file; by default a broad prior"},
    {.name = "veto-file", .alias = "veto-files", FIELD(veto_files), .value_name = "FILE",
     .flags = CS_PATH | CS_INCIDENTAL | CS_REPEATS,
     .help = "times to leave out: start, end and maybe a detector"},
    {.name = "follow-up-rate", FIELD(follow_up_rate), .value_name = "HZ", CS_ABOVE(0),
     .help = "the most triggers a second of one detector to follow up, the best first"},
    {.name = "candidate-window", FIELD(candidate_window), .value_name = "S", .preset = "1",
     CS_BETWEEN(0.2, 30), .help = "a candidate is the best in the bank within this time"},
    {.name = "slides", .alias = "timeslides", FIELD(slides), CS_BETWEEN(0, 1e8),
     .help = "time slides for the background, or as many as fit in a segment"},
    {.name = "timeslide-interval", .alias = "slide-step", FIELD(slide_step), .value_name = "S",
     CS_BETWEEN(0.01, 100), .help = "the step from one slide to the next"},
    {.name = "confident-ifar", FIELD(confident_ifar), .value_name = "YEARS", CS_ABOVE(0),
     .help = "take candidates this rare out of the background; by default 100 x the live time"},
    {.name = "removal-window", FIELD(removal_window), .value_name = "S", .preset = "1",
     CS_BETWEEN(0.1, 1000), .help = "the time taken out on each side of one"},
};
// clang-format on

static cs_status leave_unfinished(const cs_options *given, cs_pool *pool, void *settings) {
    (void)given, (void)pool, (void)settings;
    return CS_OK;
}

const cs_option_table cs_detect_option_table = {.base = &cs_search_option_table,
                                                CS_OPTION_TABLE(table, cs_detect_options),
                                                .finish = leave_unfinished,
                                                .base_is_optional = true,
                                                .config_argument = true};

cs_status cs_detect_options_finish(const cs_options *given, cs_pool *pool,
                                   cs_detect_options *options) {
    cs_condition_settings *condition = &options->search.strain.condition;
    const int least_rate = CS_TICK_RATE / CS_MOST_PEAK_STEP;
    if (condition->sample_rate < least_rate)
        return cs_fail(CS_BAD_INPUT,
                       "--sample-rate %d is too coarse to compare detectors; give at least %d",
                       condition->sample_rate, least_rate);
    if (condition->segment_start_pad < 1 || condition->segment_end_pad < 1)
        return cs_fail(CS_BAD_INPUT,
                       "--segment-start-pad and --segment-end-pad must be at least "
                       "1 s, since a signal reaches the detectors at different times");
    if (options->search.injections.do_not_inject_from_file)
        return cs_fail(CS_BAD_INPUT, "--do-not-inject-from-file would leave no strain without "
                                     "injections for the background; give that strain instead");
    condition->psd_without_injections = true;
    options->search.strain.to_the_edges = true;
    return cs_search_options_finish(given, pool, &options->search);
}

static bool names_detector(const char *item) {
    return strcspn(item, ":") == 2 && item[2] && cs_name_is_one_of(item, 2, CS_DETECTOR_NAMES);
}

static cs_status choose(const char *option, cs_texts items, const char *detector,
                        const char **chosen) {
    const char *own = NULL, *common = NULL;
    for (int i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        const bool is_named = names_detector(item);
        if (is_named && strncasecmp(item, detector, 2) != 0)
            continue;
        if (is_named ? own : common)
            return cs_fail(CS_BAD_INPUT,
                           "--%s has two values for %s; give one for each detector, as in %s:%s",
                           option, detector, detector, item + (is_named ? 3 : 0));
        *(is_named ? &own : &common) = item + (is_named ? 3 : 0);
    }
    *chosen = own ? own : common;
    return CS_OK;
}

cs_status cs_detect_strain_options(const cs_detect_options *options, const char *detector,
                                   cs_strain_options *strain) {
    cs_psd_source *psd = &strain->psd;
    *strain = options->search.strain;
    CS_TRY(choose("segment-file", options->segment_files, detector, &strain->segment_file));
    CS_TRY(choose("gating-file", options->gating_files, detector, &strain->gating_file));
    CS_TRY(choose("psd-file", options->psd_files, detector, &psd->psd_file));
    CS_TRY(choose("asd-file", options->asd_files, detector, &psd->asd_file));
    CS_TRY(choose("psd-model", options->psd_models, detector, &psd->psd_model));
    if (!!psd->psd_file + !!psd->asd_file + !!psd->psd_model > 1)
        return cs_fail(CS_BAD_INPUT, "give %s only one of --psd-file, --asd-file and --psd-model",
                       detector);
    return CS_OK;
}

static void warn_of_unused(const char *option, cs_texts items, cs_texts detectors) {
    for (int i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        bool is_used = !names_detector(item);
        for (int d = 0; d < detectors.count; d++)
            is_used |= strncasecmp(item, detectors.items[d], 2) == 0;
        if (!is_used)
            cs_warn("--%s %s is not used, as there is no strain of %.2s", option, item, item);
    }
}

void cs_detect_warn_of_unused(const cs_detect_options *options, cs_texts detectors) {
    warn_of_unused("channel-name", options->channel_names, detectors);
    warn_of_unused("segment-file", options->segment_files, detectors);
    warn_of_unused("gating-file", options->gating_files, detectors);
    warn_of_unused("psd-file", options->psd_files, detectors);
    warn_of_unused("asd-file", options->asd_files, detectors);
    warn_of_unused("psd-model", options->psd_models, detectors);
}
