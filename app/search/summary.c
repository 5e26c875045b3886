#include "app/search/summary.h"

#include <inttypes.h>

#include "base/clock.h"
#include "kernels/shared/reweighted_snr.h"

enum { MOST_RANKS_SHOWN = 64 };

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void cs_search_print_plan(const cs_job *job, const cs_search *search) {
    const cs_strain_plan *layout = search->data.plan;
    const cs_bank_plan *plan = &search->templates.plan;
    int64_t segments = 0;
    for (int32_t i = 0; i < layout->chunk_count; i++)
        segments += layout->chunks[i].segment_count;
    const size_t searcher = cs_search_memory(search);
    const size_t usual_columns = 6 * sizeof(double);
    const size_t bank =
        plan->member_count * (usual_columns + sizeof(cs_row_outcome) + sizeof(cs_member));
    printf("Strain     %s, GPS %" PRId64 " to %" PRId64 "\n", layout->channel, layout->span.start,
           layout->span.end);
    printf("Analysed   %" PRId64 " s in %d span%s, %d chunk%s and %" PRId64 " segment%s\n",
           layout->analysed_seconds, layout->analysed_count, plural(layout->analysed_count),
           layout->chunk_count, plural(layout->chunk_count), segments, plural(segments));
    printf("Bank       %d template%s in %d group%s and %d slice%s\n", search->templates.bank.count,
           plural(search->templates.bank.count), plan->group_count, plural(plan->group_count),
           plan->slice_count, plural(plan->slice_count));
    printf("Work       %" PRId64 " unit%s, %" PRId64 " finished, for %d rank%s on %s\n",
           cs_unit_count(&search->grid), plural(cs_unit_count(&search->grid)), job->finished_count,
           job->ranks->count, plural(job->ranks->count), search->own.device->name);
    printf(
        "Memory     for each rank, about %.0f MB on the host and at least %.0f MB on the device\n",
        ceil((double)(2 * layout->host_bytes + bank) / 1e6),
        ceil((double)(searcher + cs_feed_memory(layout)) / 1e6));
}

static void print_loudest(const cs_search *search, const cs_search_findings *findings) {
    if (findings->loudest.count == 0)
        return;
    printf("\nLoudest, by reweighted SNR\n  %16s %7s %7s %9s %7s %7s %6s %6s %20s\n", "GPS time",
           "SNR", "newSNR", "chisq/dof", "mass1", "mass2", "spin1z", "spin2z", "template_hash");
    for (int i = 0; i < findings->loudest.count; i++) {
        const cs_trigger *trigger = &findings->loudest.triggers[i];
        const cs_template templ = cs_bank_template(&search->templates.bank, trigger->templ);
        printf("  %16.5f %7.3f %7.3f %9.3f %7.3f %7.3f %6.2f %6.2f %20" PRId64 "\n",
               (double)trigger->sample / search->templates.settings.sample_rate, trigger->snr,
               cs_rank(CS_RANK_NEWSNR, cs_trigger_terms(trigger)),
               cs_reduced_chisq(trigger->chisq, trigger->chisq_bins), templ.mass1, templ.mass2,
               templ.spin1z, templ.spin2z, templ.hash);
    }
}

static void print_stages(const cs_job *job) {
    cs_stage_times sum = {0};
    for (int rank = 0; rank < job->ranks->count; rank++)
        cs_stage_times_add(&sum, &job->accounts[rank].times);
    printf("\nSeconds by stage, over all ranks; reading and conditioning overlap the rest\n ");
    for (cs_stage stage = 0; stage < CS_STAGE_COUNT; stage++)
        printf(" %9s", cs_stage_name(stage));
    printf("\n ");
    for (cs_stage stage = 0; stage < CS_STAGE_COUNT; stage++)
        printf(" %9.3f", sum.seconds[stage]);
    printf("\n");
}

static void print_ranks(const cs_job *job) {
    const int count = job->ranks->count;
    double busiest = 0, busy = 0;
    printf("\nSeconds by rank\n  %4s %7s %9s %9s %17s %17s  %s\n", "rank", "units", "set-up",
           "busy", "waiting for data", "waiting for work", "host");
    for (int rank = 0; rank < count; rank++) {
        const cs_rank_account *account = &job->accounts[rank];
        busiest = fmax(busiest, account->busy);
        busy += account->busy;
        if (rank < MOST_RANKS_SHOWN)
            printf("  %4d %7" PRId64 " %9.3f %9.3f %17.3f %17.3f  %s\n", rank, account->units,
                   account->setting_up, account->busy, account->waiting_for_data,
                   account->waiting_for_work, job->queue.hardware.ranks[rank].host);
    }
    if (count > MOST_RANKS_SHOWN)
        printf("  and %d more; /timing has every rank's units\n", count - MOST_RANKS_SHOWN);
    if (busy > 0)
        printf("  imbalance %.1f%% (the busiest rank over the mean)\n",
               100 * (busiest * count / busy - 1));
}

static double template_seconds(const cs_job *job) {
    double sum = 0;
    for (int rank = 0; rank < job->ranks->count; rank++)
        sum += job->accounts[rank].template_seconds;
    return sum;
}

/* Templates in real time for the stages from roots to clustering, as the slowest rank sets it. */
static double stage_rate(const cs_job *job) {
    double slowest = 0;
    for (int rank = 0; rank < job->ranks->count; rank++) {
        double seconds = 0;
        for (cs_stage stage = CS_STAGE_ROOT; stage <= CS_STAGE_EXACT; stage++)
            seconds += job->accounts[rank].times.seconds[stage];
        slowest = fmax(slowest, seconds);
    }
    return slowest > 0 ? template_seconds(job) / slowest : 0;
}

void cs_job_print_times(const cs_job *job) {
    const double seconds = cs_now() - job->ranks->started;
    print_stages(job);
    print_ranks(job);
    if (template_seconds(job) > 0)
        printf("\nTemplates in real time: %.3g in the search stages, %.3g for the whole process "
               "(%.2f s)\n",
               stage_rate(job), template_seconds(job) / seconds, seconds);
    fflush(stdout);
}

void cs_search_print_summary(const cs_job *job, const cs_search *search,
                             const cs_search_findings *findings) {
    printf("%s: %" PRId64 " trigger%s from %d template%s in %" PRId64 " s of data, written to %s\n",
           search->data.plan->detector, findings->trigger_count, plural(findings->trigger_count),
           search->templates.bank.count, plural(search->templates.bank.count),
           search->data.plan->analysed_seconds, job->options->output);
    print_loudest(search, findings);
    cs_job_print_times(job);
}
