#include "io/injection/campaign.h"

#include "base/log.h"
#include "io/injection/file.h"

static cs_status scale_by_snr(const cs_strain_options *strain, const cs_noise_curve *curve,
                              cs_campaign *campaign) {
    const cs_injections list = campaign->injections;
    int64_t i = 0;
    while (i < list.count && list.items[i].distance > 0)
        i++;
    if (i == list.count)
        return CS_OK;
    if (!curve)
        return cs_fail(CS_BAD_INPUT,
                       "%s: the injection at %.3f has an SNR but no distance, which needs a fixed "
                       "PSD; give --psd-model, --psd-file or --asd-file, or a distance (chirpsieve "
                       "simulate --csv works them out)",
                       campaign->options.injection_file, list.items[i].time);
    cs_snr_meter meter;
    CS_TRY(cs_snr_meter_make(&campaign->pool, curve, strain->condition.low_frequency_cutoff,
                             strain->condition.sample_rate, &meter));
    return cs_injections_scale(list, &campaign->detector, 1, &meter, campaign->threads);
}

static void report_count(const cs_campaign *campaign) {
    long long within = 0;
    for (int64_t i = 0; i < campaign->injections.count; i++) {
        const double time = campaign->injections.items[i].time;
        within += time >= (double)campaign->analysed.start && time < (double)campaign->analysed.end;
    }
    cs_note("%s%lld of the %lld injections of %s end within the search",
            within ? "" : "warning: ", within, (long long)campaign->injections.count,
            campaign->options.injection_file);
}

cs_status cs_campaign_load(const cs_campaign_options *options, const cs_strain_options *strain,
                           const cs_strain_plan *plan, int threads, cs_campaign *campaign) {
    *campaign = (cs_campaign){0};
    if (!options->injection_file) {
        /* Production workflows pass the same options to their runs with and without injections. */
        if (options->filter_inj_only || options->injection_window > 0 ||
            options->chirp_time_window > 0)
            cs_note("there is no --injection-file, so nothing is cut for lack of an injection");
        return CS_OK;
    }
    *campaign = (cs_campaign){
        .options = *options,
        .analysed = {plan->analysed[0].start, plan->analysed[plan->analysed_count - 1].end},
        .segment_length = strain->condition.segment_length,
        .chirp_time_frequency =
            options->f_lower > 0 ? options->f_lower : strain->condition.low_frequency_cutoff,
        .threads = threads};
    CS_TRY(cs_detector_find(plan->detector, &campaign->detector));
    const cs_injection_overrides overrides = {options->injection_f_ref, options->injection_f_final};
    CS_TRY(cs_injections_read_with(&campaign->pool, options->injection_file, overrides,
                                   &campaign->injections));
    if (!options->do_not_inject_from_file)
        CS_TRY(scale_by_snr(strain, plan->noise_curve, campaign));
    cs_campaign_start(campaign);
    report_count(campaign);
    return CS_OK;
}
