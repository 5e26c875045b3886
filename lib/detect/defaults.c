#include "lib/detect/defaults.h"

#include <stdio.h>
#include <string.h>

#include "kernels/follow.h"
#include "lib/detector.h"
#include "lib/waveform/binary.h"

enum {
    USUAL_RATE = 2048,
    LONGEST_TEMPLATE = 512,
    LONGEST_SEGMENT = 2048,
    LEAST_FOR_ANY_SETTINGS = 64,
    NEGLIGIBLE_RATIO = 16
};

/* PyCBC's production settings. */
static const char chisq_bins[] =
    "0.72*get_freq('fSEOBNRv4Peak',params.mass1,params.mass2,params.spin1z,params.spin2z)**0.7";
static const char tiles[] = "mtotal>30:20-15,20-30,20-45,20-60,20-75,20-90,20-105,20-120";

typedef struct {
    double seconds; /* the most that a detector has */
    double
        stretch;  /* the longest unbroken one, unless a detector that matters has only short ones */
    int32_t rate; /* divides every detector's */
    double light_time;
} strain_summary;

typedef struct {
    int64_t count;
    double longest; /* s, at most */
} bank_summary;

static const cs_detect_options *settings_of(const cs_options *options) {
    return cs_options_settings(options);
}

static const cs_condition_settings *condition_of(const cs_options *options) {
    return &settings_of(options)->search.strain.condition;
}

static cs_status suggest(cs_options *options, const char *name, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.10g", value);
    return cs_options_suggest(options, name, text);
}

/* Resolves too, so that the value in force can be read. */
static cs_status settle(cs_options *options, const char *name, double value) {
    CS_TRY(suggest(options, name, value));
    return cs_options_resolve(options);
}

static int32_t common_divisor(int32_t a, int32_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Settings for short data cost every detector sensitivity, which one with a sliver of another's
 * time, or with nothing to search, cannot repay. */
static bool matters(const cs_detect_options *given, const cs_detect_input *inputs,
                    const double *seconds, int count, int index) {
    for (int d = 0; d < count; d++)
        if (seconds[d] > NEGLIGIBLE_RATIO * seconds[index] &&
            !cs_detect_input_is_empty(given, &inputs[d]))
            return false;
    return !cs_detect_input_is_empty(given, &inputs[index]);
}

static cs_status summarise_strain(const cs_options *options, const cs_detect_input *inputs,
                                  int count, strain_summary *summary) {
    const cs_strain_options *strain = &settings_of(options)->search.strain;
    const double first = (double)strain->gps_start_time,
                 last = strain->gps_end_time ? (double)strain->gps_end_time : INFINITY;
    const cs_detector *sites[CS_NETWORK_SIZE] = {0};
    double seconds[CS_NETWORK_SIZE] = {0}, longest[CS_NETWORK_SIZE] = {0};
    *summary = (strain_summary){.seconds = 1};
    for (int d = 0; d < count; d++) {
        for (int64_t i = 0; i < inputs[d].held.count; i++) {
            const cs_interval held = inputs[d].held.items[i];
            const double length = fmax(fmin(held.end, last) - fmax(held.start, first), 0);
            seconds[d] += length;
            longest[d] = fmax(longest[d], length);
        }
        summary->seconds = fmax(summary->seconds, seconds[d]);
        summary->stretch = fmax(summary->stretch, longest[d]);
        summary->rate = common_divisor(summary->rate, inputs[d].rate);
        CS_TRY(cs_detector_find(inputs[d].detector, &sites[d]));
        for (int other = 0; other < d; other++)
            summary->light_time =
                fmax(summary->light_time, cs_light_travel_time(sites[d], sites[other]));
    }
    for (int d = 0; d < count; d++)
        if (longest[d] < fmin(summary->stretch, LEAST_FOR_ANY_SETTINGS) &&
            matters(settings_of(options), inputs, seconds, count, d))
            summary->stretch = longest[d];
    return CS_OK;
}

static int32_t sample_rate_for(int32_t input_rate) {
    for (int32_t rate = CS_MIN(input_rate, USUAL_RATE); rate >= USUAL_RATE / 2; rate--)
        if (input_rate % rate == 0 && rate % 4 == 0)
            return rate;
    return input_rate;
}

/* An estimate from n periodograms costs about 2 / n of the SNR^2, so short data get short ones. */
static cs_status suggest_psd(cs_options *options, strain_summary strain) {
    const double length = strain.stretch >= 1000 ? 8 : strain.stretch >= 100 ? 4 : 2;
    CS_TRY(settle(options, "psd-segment-length", length));
    CS_TRY(suggest(options, "psd-segment-stride", condition_of(options)->psd_segment_length / 2));
    const int segment = condition_of(options)->segment_length;
    return settle(options, "psd-inverse-length",
                  fmin(2 * condition_of(options)->psd_segment_length,
                       segment > 0 ? segment / 4.0 : INFINITY));
}

cs_status cs_suggest_for_strain(cs_options *options, const cs_detect_input *inputs, int count) {
    strain_summary strain;
    CS_TRY(settle(options, "autogating-threshold", 50)); /* it bears on what is too short */
    CS_TRY(summarise_strain(options, inputs, count, &strain));
    const bool is_short = strain.stretch < 512;
    CS_TRY(suggest(options, "sample-rate", sample_rate_for(strain.rate)));
    CS_TRY(settle(options, "low-frequency-cutoff", 20));
    CS_TRY(
        suggest(options, "strain-high-pass", 0.75 * condition_of(options)->low_frequency_cutoff));
    CS_TRY(suggest(options, "pad-data", is_short ? 1 : 4));
    CS_TRY(suggest(options, "taper-data", 1));
    CS_TRY(cs_options_suggest(options, "allow-zero-padding", "true"));
    CS_TRY(suggest(options, "autogating-cluster", 0.5));
    CS_TRY(suggest(options, "autogating-pad", is_short ? 1 : 4));
    return suggest_psd(options, strain);
}

/* The Newtonian chirp time, with room for what spins and higher orders add. */
static double longest_possible(double mass1, double mass2, double frequency) {
    const cs_template source = {.mass1 = mass1, .mass2 = mass2};
    const double seconds = cs_total_seconds(&source), speed = cbrt(CS_PI * seconds * frequency);
    const double square = speed * speed, fourth = square * square;
    return 5 * seconds / (256 * cs_symmetric_ratio(&source) * fourth * fourth) * (1 + 8 * square) +
           1;
}

static cs_status suggest_from_columns(cs_options *options, const cs_parameter_table *columns,
                                      bank_summary *bank) {
    const double *mass1 = columns->numbers[CS_MASS1], *mass2 = columns->numbers[CS_MASS2];
    const double *starts = columns->numbers[CS_F_LOWER];
    if (!columns->approximants)
        CS_TRY(cs_options_suggest(options, "approximant", "SPAtmplt:mtotal<4 IMRPhenomD:else"));
    bool has_starts = starts && !cs_option_given(options, "low-frequency-cutoff") &&
                      !cs_option_given(options, "max-template-length");
    for (int64_t row = 0; has_starts && row < columns->count; row++)
        has_starts = starts[row] > 0;
    if (has_starts)
        CS_TRY(cs_options_suggest(options, "enable-bank-start-frequency", "true"));
    CS_TRY(cs_options_resolve(options));

    const cs_bank_options *given = &settings_of(options)->search.bank;
    const bool starts_apply = starts && given->enable_bank_start_frequency;
    const double cutoff = condition_of(options)->low_frequency_cutoff;
    *bank = (bank_summary){.count = columns->count};
    const bool needs_length = !cs_option_given(options, "segment-start-pad");
    for (int64_t row = 0; needs_length && mass1 && mass2 && row < columns->count; row++)
        bank->longest = fmax(bank->longest,
                             longest_possible(mass1[row], mass2[row],
                                              starts_apply ? fmax(starts[row], cutoff) : cutoff));
    const double limit =
        given->max_template_length > 0 ? given->max_template_length : LONGEST_TEMPLATE;
    if (starts_apply || bank->longest <= limit + 1) {
        bank->longest = fmin(bank->longest, 16 * LONGEST_TEMPLATE);
        return CS_OK;
    }
    bank->longest = 1.05 * limit + 1;
    return suggest(options, "max-template-length", limit);
}

static cs_status summarise_bank(cs_options *options, cs_bank_source source, bank_summary *bank) {
    cs_pool pool = {0};
    cs_parameter_table columns = {0};
    cs_status status = source.read(source.context, &pool, &columns);
    if (status == CS_OK)
        status = suggest_from_columns(options, &columns, bank);
    if (source.close)
        source.close(source.context);
    cs_pool_release(&pool);
    return status;
}

/* Ten years of background, where that takes a moderate number: a ring of the most seconds still
 * fits a transform of 128 s with its template. */
static cs_status suggest_slides(cs_options *options, strain_summary strain) {
    const double ten_years = 3.2e8, most_seconds = 108.5;
    CS_TRY(settle(options, "timeslide-interval", ceil(2000 * strain.light_time + 9.9) / 1000));
    const double most = fmin(most_seconds, strain.seconds / 4) / settings_of(options)->slide_step;
    return settle(options, "slides",
                  100 * floor(fmax(fmin(ten_years / strain.seconds, most), 1000) / 100));
}

static cs_status suggest_segments(cs_options *options, strain_summary strain, bank_summary bank) {
    const double ringing = ceil(condition_of(options)->psd_inverse_length / 2);
    CS_TRY(suggest(options, "segment-start-pad", ceil(bank.longest) + ringing));
    CS_TRY(settle(options, "segment-end-pad", ringing + 1));
    const cs_detect_options *given = settings_of(options);
    const cs_condition_settings *condition = condition_of(options);
    const double pads = condition->segment_start_pad + condition->segment_end_pad;
    const double slid = fmin(1.5 * given->slides * given->slide_step, LONGEST_SEGMENT / 2.0);
    const double wanted = fmax(fmax(1.75 * pads, pads + slid), 256);
    double length = cs_round_up_to_power((int64_t)fmin(wanted, pads + fmax(strain.seconds, 4)));
    if (!condition->allow_zero_padding)
        length = fmax(fmin(length, floor(strain.stretch) - 2 * condition->pad_data), 1);
    if (cs_option_given(options, "chunk-length"))
        length = fmin(length, condition->chunk_length);
    CS_TRY(settle(options, "segment-length", length));
    return settle(options, "chunk-length", fmax(2048, 4.0 * condition_of(options)->segment_length));
}

/* Its PSD is from as much data as the filters' are, so that it measures how far those are off. */
static cs_status suggest_variation(cs_options *options, strain_summary strain) {
    const cs_condition_settings *condition = condition_of(options);
    if (strain.stretch < 30 && !cs_option_given(options, "psdvar-segment"))
        return CS_OK;
    const double welch = strain.stretch < 1000 ? 4 : 8;
    CS_TRY(suggest(options, "psdvar-segment", 8));
    CS_TRY(suggest(options, "psdvar-short-segment", 0.25));
    CS_TRY(suggest(options, "psdvar-long-segment", condition->chunk_length));
    CS_TRY(suggest(options, "psdvar-psd-duration", welch));
    CS_TRY(suggest(options, "psdvar-psd-stride", welch / 2));
    const double top = fmin(480, floor(0.45 * condition->sample_rate));
    CS_TRY(suggest(options, "psdvar-low-freq", fmin(condition->low_frequency_cutoff + 5, top / 2)));
    return suggest(options, "psdvar-high-freq", top);
}

/* Thresholds are as low as costs little. Following up 1 trigger a second costs about as much as
 * searching with 20,000 to 80,000 templates. */
static cs_status suggest_thresholds(cs_options *options, strain_summary strain, bank_summary bank) {
    const double work = bank.count * strain.seconds;
    CS_TRY(suggest(options, "snr-threshold", work < 2e6 ? 4.75 : bank.count < 30000 ? 5.25 : 5.5));
    CS_TRY(
        suggest(options, "follow-up-rate", ceil(fmax(bank.count / 80000.0, 500 / strain.seconds))));
    const char *bins = settings_of(options)->search.bank.chisq_bins;
    if (bins && strcmp(bins, "0") == 0) /* the sine-Gaussians need its bins */
        return CS_OK;
    CS_TRY(cs_options_suggest(options, "chisq-bins", chisq_bins));
    CS_TRY(suggest(options, "sgchisq-snr-threshold", 5.5));
    return cs_options_suggest(options, "sgchisq-locations", tiles);
}

cs_status cs_suggest_for_bank(cs_options *options, const cs_detect_input *inputs, int count,
                              cs_bank_source source) {
    strain_summary strain;
    bank_summary bank = {0};
    CS_TRY(summarise_strain(options, inputs, count, &strain));
    CS_TRY(summarise_bank(options, source, &bank));
    if (count > 1)
        CS_TRY(suggest_slides(options, strain));
    CS_TRY(suggest_segments(options, strain, bank));
    CS_TRY(suggest_variation(options, strain));
    CS_TRY(suggest_thresholds(options, strain, bank));
    return cs_options_resolve(options);
}
