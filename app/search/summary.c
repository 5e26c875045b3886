#include "app/search/summary.h"

#include <inttypes.h>

#include "base/clock.h"
#include "kernels/shared/reweighted_snr.h"

enum { MOST_RANKS_SHOWN = 64 };

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void cs_search_print_plan(const cs_search *search) {
    const cs_strain_plan *layout = search->layout;
    const cs_bank_plan *plan = &search->plan;
    int64_t segments = 0;
    for (int32_t i = 0; i < layout->chunk_count; i++)
        segments += layout->chunks[i].segment_count;
    const size_t searcher = cs_searcher_memory(&search->job, layout->most_segments);
    const size_t bank = search->bank.count * (sizeof(cs_template) + sizeof(cs_member));
    printf("Strain     %s, GPS %" PRId64 " to %" PRId64 "\n", layout->channel, layout->span.start,
           layout->span.end);
    printf("Analysed   %" PRId64 " s in %d span%s, %d chunk%s and %" PRId64 " segment%s\n",
           layout->analysed_seconds, layout->analysed_count, plural(layout->analysed_count),
           layout->chunk_count, plural(layout->chunk_count), segments, plural(segments));
    printf("Bank       %d template%s in %d group%s and %d slice%s\n", search->bank.count,
           plural(search->bank.count), plan->group_count, plural(plan->group_count),
           plan->slice_count, plural(plan->slice_count));
    printf("Work       %" PRId64 " unit%s, %" PRId64 " finished, for %d rank%s on %s\n",
           search->unit_count, plural(search->unit_count), search->journal.finished_count,
           search->ranks->count, plural(search->ranks->count), search->device->name);
    printf(
        "Memory     for each rank, about %.0f MB on the host and at least %.0f MB on the device\n",
        ceil((double)(2 * layout->host_bytes + bank) / 1e6),
        ceil((double)(searcher + cs_search_feed_memory(search)) / 1e6));
}

static void print_loudest(const cs_search *search, const cs_search_findings *findings) {
    if (findings->loudest_count == 0)
        return;
    printf("\nLoudest, by reweighted SNR\n  %16s %7s %7s %9s %7s %7s %6s %6s %20s\n", "GPS time",
           "SNR", "newSNR", "chisq/dof", "mass1", "mass2", "spin1z", "spin2z", "template_hash");
    for (int i = 0; i < findings->loudest_count; i++) {
        const cs_trigger *trigger = &findings->loudest[i];
        const cs_template *templ = &search->bank.templates[trigger->templ];
        printf("  %16.5f %7.3f %7.3f %9.3f %7.3f %7.3f %6.2f %6.2f %20" PRId64 "\n",
               (double)trigger->sample / search->job.settings->sample_rate, trigger->snr,
               cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger)),
               cs_reduced_chisq(trigger->chisq, trigger->chisq_bins), templ->mass1, templ->mass2,
               templ->spin1z, templ->spin2z, templ->hash);
    }
}

static void print_stages(const cs_search *search) {
    cs_stage_times sum = {0};
    for (int rank = 0; rank < search->ranks->count; rank++)
        cs_stage_times_add(&sum, &search->accounts[rank].times);
    printf("\nSeconds by stage, over all ranks; reading and conditioning overlap the rest\n ");
    for (cs_stage stage = 0; stage < CS_STAGE_COUNT; stage++)
        printf(" %9s", cs_stage_name(stage));
    printf("\n ");
    for (cs_stage stage = 0; stage < CS_STAGE_COUNT; stage++)
        printf(" %9.3f", sum.seconds[stage]);
    printf("\n");
}

static void print_ranks(const cs_search *search) {
    const int count = search->ranks->count;
    double busiest = 0, busy = 0;
    printf("\nSeconds by rank\n  %4s %7s %9s %9s %17s %17s  %s\n", "rank", "units", "set-up",
           "busy", "waiting for data", "waiting for work", "host");
    for (int rank = 0; rank < count; rank++) {
        const cs_rank_account *account = &search->accounts[rank];
        busiest = fmax(busiest, account->busy);
        busy += account->busy;
        if (rank < MOST_RANKS_SHOWN)
            printf("  %4d %7" PRId64 " %9.3f %9.3f %17.3f %17.3f  %s\n", rank, account->units,
                   account->setting_up, account->busy, account->waiting_for_data,
                   account->waiting_for_work, search->hardware.ranks[rank].host);
    }
    if (count > MOST_RANKS_SHOWN)
        printf("  and %d more; /timing has every rank's units\n", count - MOST_RANKS_SHOWN);
    if (busy > 0)
        printf("  imbalance %.1f%% (the busiest rank over the mean)\n",
               100 * (busiest * count / busy - 1));
}

static double template_seconds(const cs_search *search) {
    double sum = 0;
    for (int rank = 0; rank < search->ranks->count; rank++)
        sum += search->accounts[rank].template_seconds;
    return sum;
}

double cs_search_stage_rate(const cs_search *search) {
    double slowest = 0;
    for (int rank = 0; rank < search->ranks->count; rank++) {
        double seconds = 0;
        for (cs_stage stage = CS_STAGE_ROOT; stage <= CS_STAGE_EXACT; stage++)
            seconds += search->accounts[rank].times.seconds[stage];
        slowest = fmax(slowest, seconds);
    }
    return slowest > 0 ? template_seconds(search) / slowest : 0;
}

void cs_search_print_summary(const cs_search *search, const cs_search_findings *findings) {
    const double seconds = cs_now() - search->started;
    printf("%s: %" PRId64 " trigger%s from %d template%s in %" PRId64 " s of data, written to %s\n",
           search->layout->detector, findings->trigger_count, plural(findings->trigger_count),
           search->bank.count, plural(search->bank.count), search->layout->analysed_seconds,
           search->options->output);
    print_loudest(search, findings);
    print_stages(search);
    print_ranks(search);
    if (template_seconds(search) > 0)
        printf("\nTemplates in real time: %.3g in the search stages, %.3g for the whole process "
               "(%.2f s)\n",
               cs_search_stage_rate(search), template_seconds(search) / seconds, seconds);
    fflush(stdout);
}
