#include "lib/coinc/fitted.h"

#include "lib/rank/loud_moments.h"
#include "lib/rank/noise_fit.h"
#include "lib/rank/template_prior.h"

/* Added to a log likelihood ratio, about this much makes it half the squared network SNR. */
static const double snr_scale_offset = 30;

typedef struct {
    cs_pool pool;
    const cs_template_summary *bank;
    int32_t count;
    cs_bank templates;
    float *log_priors;
    cs_intervals signals; /* where two detectors were loud */
} scoring;

static cs_rank_terms terms_of(const cs_single_details *in) {
    return (cs_rank_terms){in->single.snr, in->single.reduced_chisq, in->sg_chisq,
                           in->psd_variation};
}

static cs_status find_rows(const scoring *s, const cs_singles *singles, int32_t *rows) {
    int32_t row = 0;
    for (int64_t i = 0; i < singles->count; i++) {
        const int64_t hash = singles->triggers[i].hash;
        while (row < s->count && s->bank[row].hash < hash)
            row++;
        if (row == s->count || s->bank[row].hash != hash)
            return cs_fail(CS_BAD_INPUT,
                           "--ranking fitted needs the masses of every template, and %s's %lld is "
                           "not known; give the search's bank as --bank-file",
                           singles->detector, (long long)hash);
        rows[i] = row;
    }
    return CS_OK;
}

static cs_status find_loud_times(scoring *s, const cs_singles *singles, cs_intervals *loud) {
    const double least_snr = sqrtf(cs_loud_power(s->count)), reach = 0.15;
    for (const cs_single *at = singles->triggers; at < singles->triggers + singles->count; at++)
        if (at->snr >= least_snr)
            CS_TRY(cs_intervals_add(&s->pool, loud, at->time - reach, at->time + reach));
    cs_intervals_tidy(loud);
    return CS_OK;
}

/* A signal must not count against itself, nor against others like it. */
static cs_status find_signals(scoring *s, const cs_singles *detectors, int detector_count) {
    cs_intervals loud[CS_MAX_DETECTORS] = {0};
    for (int d = 0; d < detector_count; d++)
        CS_TRY(find_loud_times(s, &detectors[d], &loud[d]));
    return cs_intervals_shared(&s->pool, loud, detector_count, &s->signals);
}

static bool may_be_signal(const scoring *s, double time) {
    return cs_intervals_find(s->signals, time) >= 0;
}

static cs_status score_detector(scoring *s, cs_singles *singles) {
    cs_single_details *all = singles->details;
    int32_t *rows = NULL;
    CS_TRY(CS_HOST_ARRAY(&s->pool, rows, singles->count));
    CS_TRY(find_rows(s, singles, rows));
    cs_loud_moments loudest = {0};
    float threshold = INFINITY;
    for (int64_t i = 0; i < singles->count; i++) {
        if (!may_be_signal(s, all[i].single.time))
            cs_loud_moments_offer(&loudest, all[i].single.time, cs_noise_rank(terms_of(&all[i])));
        threshold = fminf(threshold, all[i].single.snr);
    }
    /* A few loud triggers say nothing of the search's threshold. */
    const double highest_threshold = 6;
    cs_noise_fit fit;
    CS_TRY(cs_noise_fit_start(&s->pool, &s->templates, fmin(threshold, highest_threshold), &fit));
    for (int64_t i = 0; i < singles->count; i++)
        if (!may_be_signal(s, all[i].single.time) &&
            !cs_loud_moments_hold(&loudest, all[i].single.time))
            cs_noise_fit_add(&fit, rows[i], terms_of(&all[i]), all[i].chisq_bins);
    cs_noise_fit_finish(&fit, fmax(cs_intervals_seconds(singles->searched), 1));
    for (int64_t i = 0; i < singles->count; i++) {
        const cs_rank_terms terms = terms_of(&all[i]);
        const double snr =
            fmax(cs_rank(CS_RANK_PSDVAR, (cs_rank_terms){terms.snr, 0, 1, terms.psd_variation}), 1);
        const double log_gaussian_rate =
            log(cs_noise_fit_rates(&fit, rows[i]).gaussian_rate * snr) -
            (snr * snr - fit.least_rank * fit.least_rank) / 2;
        all[i].score = (float)(cs_noise_correction(&fit, rows[i], terms, all[i].chisq_bins) -
                               log_gaussian_rate);
        all[i].log_prior = s->log_priors[rows[i]];
    }
    return CS_OK;
}

static cs_status list_templates(scoring *s) {
    double *mass1 = NULL, *mass2 = NULL, *spin1z = NULL, *spin2z = NULL;
    CS_TRY(CS_HOST_ARRAY(&s->pool, mass1, s->count));
    CS_TRY(CS_HOST_ARRAY(&s->pool, mass2, s->count));
    CS_TRY(CS_HOST_ARRAY(&s->pool, spin1z, s->count));
    CS_TRY(CS_HOST_ARRAY(&s->pool, spin2z, s->count));
    for (int32_t i = 0; i < s->count; i++) {
        mass1[i] = s->bank[i].mass1;
        mass2[i] = s->bank[i].mass2;
        spin1z[i] = s->bank[i].spin1z;
        spin2z[i] = s->bank[i].spin2z;
    }
    s->templates = (cs_bank){
        .count = s->count,
        .columns.numbers = {
            [CS_MASS1] = mass1, [CS_MASS2] = mass2, [CS_SPIN1Z] = spin1z, [CS_SPIN2Z] = spin2z}};
    return CS_OK;
}

static cs_status score_all(scoring *s, cs_singles *detectors, int detector_count, int threads) {
    CS_TRY(list_templates(s));
    CS_TRY(CS_HOST_ARRAY(&s->pool, s->log_priors, s->count));
    CS_TRY(cs_template_prior(&s->templates, (cs_injections){0}, threads, s->log_priors));
    CS_TRY(find_signals(s, detectors, detector_count));
    for (int d = 0; d < detector_count; d++)
        CS_TRY(score_detector(s, &detectors[d]));
    return CS_OK;
}

cs_status cs_fitted_score(cs_singles *detectors, int detector_count,
                          const cs_template_summary *bank, int64_t bank_count, int threads) {
    scoring s = {.bank = bank, .count = (int32_t)bank_count};
    const cs_status status = score_all(&s, detectors, detector_count, threads);
    cs_pool_release(&s.pool);
    return status;
}

float cs_fitted_stat(const cs_network *network, const int32_t rows[CS_MAX_DETECTORS],
                     const double delays[CS_MAX_DETECTORS]) {
    const int lead = rows[0] >= 0 ? 0 : 1;
    const cs_single_details *first = &network->detectors[lead]->details[rows[lead]];
    double odds = snr_scale_offset + first->log_prior + first->score;
    double power = first->single.snr * first->single.snr;
    int count = 1;
    for (int d = lead + 1; d < network->count; d++) {
        if (rows[d] < 0)
            continue;
        const cs_single_details *next = &network->detectors[d]->details[rows[d]];
        const cs_trigger_difference difference = {-delays[d], first->phase - next->phase,
                                                  first->single.snr * next->sigma /
                                                      (next->single.snr * first->sigma)};
        odds += next->score - log(2 * network->windows[lead][d]);
        if (!isnan(difference.phase + difference.amplitude_ratio))
            odds += cs_consistency_log_odds(network->consistency[lead][d], difference);
        power += next->single.snr * next->single.snr;
        count++;
    }
    /* Signals grow rarer as the network SNR to the fourth, and spread over its directions. */
    odds -= (3 + count) / 2.0 * log(fmax(power, 1));
    return (float)sqrt(1 + 2 * (fmax(odds, 0) + log1p(exp(-fabs(odds)))));
}
