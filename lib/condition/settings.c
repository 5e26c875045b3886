#include "lib/condition/settings.h"

#include "base/numeric.h"
#include "lib/condition/layout.h"
#include "lib/condition/variation.h"
#include "lib/units.h"

enum {
    MAX_SAMPLE_RATE = 65536,
    MAX_CHUNK_SECONDS = 65536,
    MAX_SEGMENT_SAMPLES = 1 << 26,
    MAX_CHUNK_SAMPLES = 1 << 28,
    MAX_OVERLAP = 16 /* periodograms that share a sample */
};

#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return cs_fail(CS_BAD_INPUT, __VA_ARGS__);                                             \
    } while (0)

static bool is_whole(double count) {
    return cs_whole(count) == -cs_whole(-count);
}

static cs_status check_ranges(const cs_condition_settings *s, bool estimates_psd) {
    const double nyquist = 0.5 * s->sample_rate, longest = MAX_CHUNK_SECONDS;
    const bool gates = s->autogating_threshold > 0, varies = s->psdvar_segment > 0;
    const struct {
        const char *name;
        double value, most;
        bool needed;
    } options[] = {
        {"sample-rate", s->sample_rate, MAX_SAMPLE_RATE, true},
        {"low-frequency-cutoff", s->low_frequency_cutoff, nyquist - 1, true},
        {"psd-low-frequency-cutoff", s->psd_low_frequency_cutoff, nyquist - 1, false},
        {"strain-high-pass", s->strain_high_pass, nyquist - 1, false},
        {"strain-low-pass", s->strain_low_pass, nyquist - 1, false},
        {"pad-data", s->pad_data, 4096, false},
        {"taper-data", s->taper_data, longest, false},
        {"segment-length", s->segment_length, longest, true},
        {"segment-start-pad", s->segment_start_pad, longest, false},
        {"segment-end-pad", s->segment_end_pad, longest, false},
        {"chunk-length", s->chunk_length, longest, true},
        {"psd-segment-length", s->psd_segment_length, longest, estimates_psd},
        {"psd-segment-stride", s->psd_segment_stride, longest, estimates_psd},
        {"psd-num-segments", s->psd_num_segments, 1e6, false},
        {"psd-inverse-length", s->psd_inverse_length, s->segment_length, false},
        {"autogating-threshold", s->autogating_threshold, INFINITY, false},
        {"autogating-max-iterations", s->autogating_max_iterations, 1000, false},
        {"autogating-cluster", s->autogating_cluster, longest, gates},
        {"autogating-width", s->autogating_width, longest, false},
        {"autogating-taper", s->autogating_taper, longest, false},
        {"autogating-pad", s->autogating_pad, longest, false},
        {"psdvar-segment", s->psdvar_segment, longest, s->psdvar_short_segment > 0},
        {"psdvar-short-segment", s->psdvar_short_segment, 1, varies},
        {"psdvar-long-segment", s->psdvar_long_segment, longest, varies},
        {"psdvar-psd-duration", s->psdvar_psd_duration, longest, varies},
        {"psdvar-psd-stride", s->psdvar_psd_stride, longest, varies},
        {"psdvar-low-freq", s->psdvar_low_freq, nyquist - 1, varies},
        {"psdvar-high-freq", s->psdvar_high_freq, nyquist - 1, varies},
    };
    for (int i = 0; i < CS_COUNT_OF(options); i++) {
        REQUIRE(options[i].value >= 0, "--%s %g cannot be negative", options[i].name,
                options[i].value);
        REQUIRE(options[i].value <= options[i].most, "--%s %g is too large; give at most %g",
                options[i].name, options[i].value, options[i].most);
        REQUIRE(options[i].value > 0 || !options[i].needed, "--%s is needed, with a value above 0",
                options[i].name);
    }
    return CS_OK;
}

static cs_status check_segments(const cs_condition_settings *s) {
    const int64_t samples = (int64_t)s->segment_length * s->sample_rate;
    const int pads = s->segment_start_pad + s->segment_end_pad;
    REQUIRE(pads < s->segment_length,
            "--segment-start-pad %d and --segment-end-pad %d leave nothing of --segment-length %d; "
            "make the segment longer than %d s, or the pads less than %d s together",
            s->segment_start_pad, s->segment_end_pad, s->segment_length, pads, s->segment_length);
    REQUIRE(s->sample_rate % 4 == 0, "--sample-rate %d must be a multiple of 4, such as 2048",
            s->sample_rate);
    REQUIRE(samples <= MAX_SEGMENT_SAMPLES,
            "--segment-length %d is too long; at %d Hz give at most %d", s->segment_length,
            s->sample_rate, MAX_SEGMENT_SAMPLES / s->sample_rate);
    REQUIRE((int64_t)s->chunk_length * s->sample_rate <= MAX_CHUNK_SAMPLES,
            "--chunk-length %d is too long; at %d Hz give at most %d", s->chunk_length,
            s->sample_rate, MAX_CHUNK_SAMPLES / s->sample_rate);
    REQUIRE(s->psd_inverse_length == 0 || s->psd_inverse_length * s->sample_rate >= 4,
            "--psd-inverse-length %g is under four samples; it is in seconds",
            s->psd_inverse_length);
    REQUIRE(s->strain_low_pass == 0 || s->strain_low_pass > s->low_frequency_cutoff,
            "--strain-low-pass %g must be above --low-frequency-cutoff %g", s->strain_low_pass,
            s->low_frequency_cutoff);
    return CS_OK;
}

static cs_status check_welch(const char *length_name, double length, const char *stride_name,
                             double stride, int rate) {
    const int64_t samples = cs_whole(length * rate);
    REQUIRE(samples >= 4 && samples % 2 == 0,
            "--%s %g gives %lld samples at %d Hz; it must give an even number, from 4 up",
            length_name, length, (long long)samples, rate);
    REQUIRE(cs_whole(stride * rate) * MAX_OVERLAP >= samples,
            "--%s %g is too short for --%s %g; give at least %g, and usually %g", stride_name,
            stride, length_name, length, length / MAX_OVERLAP, length / 2);
    return CS_OK;
}

static cs_status check_variation(const cs_condition_settings *s) {
    const double per_second = 1 / s->psdvar_short_segment;
    const double shortest = fmax(2 * CS_VARIATION_CROP + s->psdvar_segment, s->psdvar_psd_duration);
    REQUIRE(s->psdvar_segment >= 1 && is_whole(s->psdvar_segment) &&
                is_whole(s->psdvar_long_segment),
            "--psdvar-segment %g and --psdvar-long-segment %g must be whole seconds",
            s->psdvar_segment, s->psdvar_long_segment);
    REQUIRE(per_second <= s->sample_rate && is_whole(per_second) &&
                s->sample_rate % cs_whole(per_second) == 0,
            "--psdvar-short-segment %g must cut a second into whole samples, as 0.25 does",
            s->psdvar_short_segment);
    REQUIRE(s->psdvar_long_segment >= shortest,
            "--psdvar-long-segment %g is too short; give at least %g", s->psdvar_long_segment,
            shortest);
    REQUIRE(s->psdvar_low_freq < s->psdvar_high_freq,
            "--psdvar-low-freq %g must be below --psdvar-high-freq %g", s->psdvar_low_freq,
            s->psdvar_high_freq);
    return check_welch("psdvar-psd-duration", s->psdvar_psd_duration, "psdvar-psd-stride",
                       s->psdvar_psd_stride, s->sample_rate);
}

cs_status cs_condition_settings_check(const cs_condition_settings *s, bool estimates_psd) {
    CS_TRY(check_ranges(s, estimates_psd));
    CS_TRY(check_segments(s));
    if (estimates_psd)
        CS_TRY(check_welch("psd-segment-length", s->psd_segment_length, "psd-segment-stride",
                           s->psd_segment_stride, s->sample_rate));
    if (s->psdvar_segment > 0)
        CS_TRY(check_variation(s));
    const char *option = NULL;
    int64_t shortest = cs_shortest_data(s, estimates_psd, &option);
    if (shortest < s->segment_length) {
        shortest = s->segment_length;
        option = "--segment-length";
    }
    REQUIRE(s->chunk_length >= shortest, "--chunk-length %d is less than the %lld s that %s needs",
            s->chunk_length, (long long)shortest, option);
    return CS_OK;
}
