#include "app/bench/search_cases.h"

#include <stdio.h>

// clang-format off
static const cs_setting COMMON[] = {
    {"sample-rate", "2048"}, {"segment-length", "512"}, {"segment-start-pad", "144"},
    {"segment-end-pad", "16"}, {"psd-segment-length", "16"}, {"psd-segment-stride", "8"},
    {"psd-inverse-length", "16"}, {"cluster-window", "1"}, {"cluster-function", "symmetric"}, {0}};

static const cs_setting WIDE[] = {
    {"strain-high-pass", "15"}, {"low-frequency-cutoff", "27"}, {"chisq-bins", "16"}, {0}};

static const cs_setting AUTOGATED[] = {
    {"autogating-threshold", "50"}, {"autogating-cluster", "0.5"}, {0}};

static const cs_setting PRODUCTION[] = {
    {"strain-high-pass", "10"}, {"pad-data", "8"}, {"taper-data", "1"},
    {"allow-zero-padding", "true"}, {"psd-num-segments", "63"},
    {"autogating-threshold", "50"}, {"autogating-cluster", "0.5"}, {"autogating-width", "0.25"},
    {"autogating-taper", "0.25"}, {"autogating-pad", "16"},
    {"low-frequency-cutoff", "20"}, {"enable-bank-start-frequency", "true"},
    {"approximant", "SPAtmplt:mtotal<4 IMRPhenomD:else"},
    {"chisq-bins", "0.72*get_freq('fSEOBNRv4Peak',params.mass1,params.mass2,params.spin1z,"
                   "params.spin2z)**0.7"},
    {"chisq-snr-threshold", "5.25"}, {"newsnr-threshold", "4.5"}, {"sgchisq-snr-threshold", "6"},
    {"sgchisq-locations", "mtotal>30:20-15,20-30,20-45,20-60,20-75,20-90,20-105,20-120"},
    {"psdvar-segment", "8"}, {"psdvar-short-segment", "0.25"}, {"psdvar-long-segment", "512"},
    {"psdvar-psd-duration", "8"}, {"psdvar-psd-stride", "4"}, {"psdvar-low-freq", "30"},
    {"psdvar-high-freq", "480"}, {0}};

/* As the 4-OGC catalogue ran. */
static const cs_setting LOW[] = {
    {"newsnr-threshold", "4"}, {"keep-loudest-interval", "1.072"}, {"keep-loudest-num", "100"},
    {"keep-loudest-log-chirp-window", "0.4"}, {0}};

static const cs_setting SUBSOLAR[] = {
    {"approximant", "TaylorF2"}, {"segment-length", "1024"}, {"segment-start-pad", "540"},
    {"psd-num-segments", "127"}, {"chisq-bins", "64"}, {"newsnr-threshold", "4"}, {0}};

static const cs_setting WIDE_BANK[] = {
    {"min-mass1", "1"}, {"max-mass1", "3"}, {"min-mass2", "1"}, {"max-mass2", "3"},
    {"max-ns-spin-mag", "0.3"}, {"max-bh-spin-mag", "0.3"}, {"approximant", "SPAtmplt"},
    {"low-frequency-cutoff", "27"}, {0}};

static const cs_setting PRODUCTION_BANK[] = {
    {"min-mass1", "1"}, {"max-mass1", "100"}, {"min-mass2", "1"}, {"max-mass2", "100"},
    {"max-mass-ratio", "50"}, {"max-ns-spin-mag", "0.05"}, {"max-bh-spin-mag", "0.99"},
    {"ns-bh-boundary-mass", "2"}, {"approximant", "SPAtmplt:mtotal<4 IMRPhenomD:else"},
    {"low-frequency-cutoff", "20"}, {"max-template-length", "128"}, {0}};

static const cs_setting SUBSOLAR_BANK[] = {
    {"min-mass1", "0.1"}, {"max-mass1", "2"}, {"min-mass2", "0.1"}, {"max-mass2", "2"},
    {"min-chirp-mass", "0.3"}, {"max-chirp-mass", "0.315"}, {"approximant", "TaylorF2"},
    {"low-frequency-cutoff", "20"}, {"max-template-length", "512"}, {0}};

static const cs_setting LOUD_GLITCHES[] = {{"glitch-snr", "1000"}, {"glitch-interval", "30"}, {0}};

static const cs_setting VARIED_GLITCHES[] = {
    {"varied-glitches", "true"}, {"glitch-kinds", "sine-gaussian"}, {"min-glitch-snr", "6.5"},
    {"glitch-interval", "60"}, {0}};
// clang-format on

const cs_search_case cs_search_cases[] = {
    {"production", PRODUCTION_BANK, {COMMON, PRODUCTION}, VARIED_GLITCHES, .observed = true},
    {"low",
     PRODUCTION_BANK,
     {COMMON, PRODUCTION, LOW},
     VARIED_GLITCHES,
     .snr_threshold = 4,
     .observed = true,
     .cuts_across_templates = true},
    {"production-quiet", PRODUCTION_BANK, {COMMON, PRODUCTION}, .observed = true},
    {"subsolar", SUBSOLAR_BANK, {COMMON, PRODUCTION, SUBSOLAR}, .observed = true},
    /* Gaussian noise reaches this SNR once in 1e17 tries. */
    {"quiet", WIDE_BANK, {COMMON, WIDE, AUTOGATED}, .snr_threshold = 9},
    {"wide", WIDE_BANK, {COMMON, WIDE, AUTOGATED}, .glitches = NULL},
    {"shuffled", WIDE_BANK, {COMMON, WIDE, AUTOGATED}, .bank_change = CS_BANK_SHUFFLED},
    {"mixed", WIDE_BANK, {COMMON, WIDE, AUTOGATED}, .bank_change = CS_BANK_WITH_BLACK_HOLES},
    {"stress", WIDE_BANK, {COMMON, WIDE, AUTOGATED}, .glitches = LOUD_GLITCHES},
    {"raw-stress", WIDE_BANK, {COMMON, WIDE}, .glitches = LOUD_GLITCHES},
};

const int cs_search_case_count = CS_COUNT_OF(cs_search_cases);

cs_status cs_set_all(cs_options *options, const cs_setting *settings) {
    for (; settings && settings->name; settings++)
        CS_TRY(cs_options_set(options, settings->name, settings->value));
    return CS_OK;
}

cs_status cs_set_number(cs_options *options, const char *name, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    return cs_options_set(options, name, text);
}
