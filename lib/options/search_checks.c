#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "lib/options/search.h"
#include "lib/units.h"

/* Without the second, the first would silently do nothing. */
static const struct {
    const char *option, *needs;
} dependencies[] = {
    {"newsnr-threshold", "chisq-bins"},
    {"chisq-threshold", "chisq-bins"},
    {"sgchisq-snr-threshold", "chisq-bins"},
    {"sgchisq-snr-threshold", "sgchisq-locations"},
    {"sgchisq-locations", "sgchisq-snr-threshold"},
    {"keep-loudest-interval", "keep-loudest-num"},
    {"keep-loudest-num", "keep-loudest-interval"},
    {"keep-loudest-log-chirp-window", "keep-loudest-interval"},
};

static cs_status check_combinations(const cs_options *given, const cs_search_options *options) {
    for (int i = 0; i < CS_COUNT_OF(dependencies); i++)
        if (cs_option_given(given, dependencies[i].option) &&
            !cs_option_in_force(given, dependencies[i].needs))
            return cs_fail(CS_BAD_INPUT, "--%s needs --%s too", dependencies[i].option,
                           dependencies[i].needs);
    if (cs_option_given(given, "psd-estimation") && cs_psd_source_given(&options->strain.psd))
        return cs_fail(CS_BAD_INPUT, "give only one of --psd-estimation, --psd-file, --asd-file "
                                     "and --psd-model");
    if (options->cuts.keep_loudest_interval > 0 &&
        cs_ranking_needs_psd_variation(options->cuts.keep_loudest_stat) &&
        options->strain.condition.psdvar_segment == 0)
        return cs_fail(CS_BAD_INPUT, "that --keep-loudest-stat needs the --psdvar options");
    return CS_OK;
}

static cs_status check_spans(const cs_strain_options *options) {
    const struct {
        const char *kind;
        int64_t start, end;
    } pairs[] = {{"gps", options->gps_start_time, options->gps_end_time},
                 {"trig", options->condition.trig_start_time, options->condition.trig_end_time}};
    for (int i = 0; i < CS_COUNT_OF(pairs); i++) {
        const long long start = pairs[i].start, end = pairs[i].end;
        if (start != 0 && end != 0 && end <= start)
            return cs_fail(CS_BAD_INPUT, "--%s-end-time %lld must come after --%s-start-time %lld",
                           pairs[i].kind, end, pairs[i].kind, start);
    }
    return CS_OK;
}

static cs_status check_times(const cs_search_options *options) {
    const cs_condition_settings *condition = &options->strain.condition;
    const double sample = 1.0 / condition->sample_rate, window = options->cluster_window;
    if (window > 0 && (cs_whole(window / sample) < 1 || window > condition->segment_length))
        return cs_fail(CS_BAD_INPUT,
                       "--cluster-window is %g s; it must be 0, or from one sample (%g s) to "
                       "--segment-length (%d s)",
                       window, sample, condition->segment_length);
    const double interval = options->cuts.keep_loudest_interval;
    if (interval > 0 && interval < sample)
        return cs_fail(CS_BAD_INPUT, "--keep-loudest-interval is %g s, less than one sample (%g s)",
                       interval, sample);
    return CS_OK;
}

static cs_status take_psd_fill(const char *text, cs_condition_settings *condition) {
    const double most = 1e12; /* real inverse PSDs, scaled as the strain is, stay below 1e9 */
    char *end = NULL;
    condition->invpsd_fill_from_cutoff = text && strcasecmp(text, "fmin") == 0;
    if (!text || condition->invpsd_fill_from_cutoff)
        return CS_OK;
    condition->invpsd_fill = strtod(text, &end);
    if (end == text || *end || !(condition->invpsd_fill >= 0 && condition->invpsd_fill <= most))
        return cs_fail(
            CS_BAD_INPUT,
            "--invpsd-trunc-low-freq-fill-value is %s; give fmin, or a number from 0 to %g", text,
            most);
    return CS_OK;
}

/* PyCBC's options ask for a checkpoint without naming a place. */
static cs_status place_checkpoint(const cs_options *given, cs_pool *pool,
                                  cs_search_options *options) {
    if (options->checkpoint_dir && !options->checkpoint_dir[0])
        return cs_fail(CS_BAD_INPUT, "--checkpoint-dir is empty; name a folder");
    if (options->checkpoint_dir || !options->output ||
        !(cs_option_given(given, "checkpoint-interval") || options->checkpoint_exit_maxtime > 0))
        return CS_OK;
    return cs_text_format(pool, &options->checkpoint_dir, "%s.checkpoint", options->output);
}

cs_status cs_search_options_finish(const cs_options *given, cs_pool *pool, void *settings) {
    cs_search_options *options = settings;
    cs_strain_options *strain = &options->strain;
    const cs_condition_settings *condition = &strain->condition;
    CS_TRY(check_combinations(given, options));
    /* A source may bring a PSD of its own, so only it can insist on Welch's options. */
    CS_TRY(cs_condition_settings_check(condition, condition->psd_segment_length > 0 &&
                                                      !cs_psd_source_given(&strain->psd)));
    CS_TRY(take_psd_fill(options->invpsd_fill, &strain->condition));
    CS_TRY(check_spans(strain));
    CS_TRY(check_times(options));
    strain->given.gps_start = cs_option_given(given, "gps-start-time");
    strain->given.gps_end = cs_option_given(given, "gps-end-time");
    strain->given.trig_start = cs_option_given(given, "trig-start-time");
    strain->given.trig_end = cs_option_given(given, "trig-end-time");

    cs_search_settings *search = &options->search;
    search->sample_rate = condition->sample_rate;
    search->segment_samples = condition->segment_length * condition->sample_rate;
    search->low_frequency_cutoff = condition->low_frequency_cutoff;
    search->cluster_samples = (int32_t)cs_whole(options->cluster_window * condition->sample_rate);

    cs_bank_options *bank = &options->bank;
    bank->low_frequency_cutoff = condition->low_frequency_cutoff;
    bank->spectrum = cs_search_spectrum(search);
    bank->segment_start_pad = condition->segment_start_pad;
    bank->psd_inverse_length = condition->psd_inverse_length;
    return place_checkpoint(given, pool, options);
}
