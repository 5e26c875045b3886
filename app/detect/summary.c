/* What `detect` tells its user. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "app/detect/analysis.h"
#include "app/search/summary.h"
#include "base/log.h"
#include "base/text.h"
#include "lib/options/words.h"
#include "lib/rank/campaign_result.h"

enum { CANDIDATES_SHOWN = 5, LINE_WIDTH = 100 };

static bool has_table_default(const cs_resolved_option *option) {
    cs_option rows[CS_MAX_OPTION_ROWS];
    const int count = cs_option_table_rows(&cs_detect_option_table, rows);
    for (int i = 0; i < count; i++)
        if (rows[i].name && strcmp(rows[i].name, option->name) == 0)
            return rows[i].preset &&
                   (rows[i].type == CS_OPTION_REAL
                        ? strtod(rows[i].preset, NULL) == strtod(option->value, NULL)
                        : strcmp(rows[i].preset, option->value) == 0);
    return false;
}

/* As it would be typed; a list's items are quoted already. */
static cs_status spell(cs_analysis *self, const cs_resolved_option *option, const char **flag) {
    cs_pool *pool = &self->job.pool;
    const cs_option *row = NULL;
    const char *value = option->value;
    CS_TRY(cs_options_find(self->job.call->options, option->name, "--", &row));
    if (row->type == CS_OPTION_FLAG)
        return cs_text_format(pool, flag, "--%s", option->name);
    if (!cs_option_is_list(row))
        CS_TRY(cs_words_join(pool, (cs_texts){(const char *[]){option->value}, 1}, &value));
    return cs_text_format(pool, flag, "--%s %s", option->name, value);
}

cs_status cs_analysis_note_defaults(cs_analysis *analysis) {
    int count = 0;
    const cs_resolved_option *options = cs_options_resolved(analysis->job.call->options, &count);
    const char *line = "chosen for these inputs:", *flag = NULL;
    for (const cs_resolved_option *option = options; option < options + count; option++) {
        if (option->given || !option->affects_results || has_table_default(option))
            continue;
        CS_TRY(spell(analysis, option, &flag));
        if (strlen(line) + 1 + strlen(flag) > LINE_WIDTH) {
            cs_note("%s", line);
            line = " ";
        }
        CS_TRY(cs_text_format(&analysis->job.pool, &line, "%s %s", line, flag));
    }
    if (flag)
        cs_note("%s", line);
    return CS_OK;
}

static void print_times_by_set(const cs_observing *observing) {
    for (unsigned set = (1U << observing->count) - 1; set > 0; set--) {
        const double seconds = cs_intervals_seconds(observing->by_set[set]);
        if (seconds == 0)
            continue;
        printf("Searched   %.0f s by", seconds);
        for (int d = 0; d < observing->count; d++)
            if (set >> d & 1)
                printf(" %s", observing->detectors[d].site->name);
        printf("%s\n", __builtin_popcount(set) == 1 ? " alone" : "");
    }
}

void cs_analysis_print_plan(const cs_analysis *analysis) {
    const cs_detect *detect = &analysis->detect;
    print_times_by_set(&detect->observing);
    printf("Templates  %d, in %d groups\n", detect->templates.bank.count,
           detect->templates.plan.group_count);
    printf("Units      %" PRId64 " to search, of which %" PRId64 " finished, and %" PRId64
           " to follow up, on %s\n",
           cs_unit_count(&detect->search_grid), analysis->job.finished_count,
           cs_unit_count(&detect->follow_grid), detect->own.device->name);
}

static void print_candidates(const cs_candidates *result) {
    if (result->count == 0)
        return;
    printf("\n  %14s %6s %7s %7s %7s", "GPS time", "stat", "p_astro", "mass1", "mass2");
    for (int d = 0; d < result->detector_count; d++)
        printf(" %s SNR", result->detectors[d]);
    printf("  false alarms\n");
    for (int64_t i = 0; i < CS_MIN(result->count, CANDIDATES_SHOWN); i++) {
        const cs_candidate *candidate = &result->candidates[i];
        char rate[CS_FALSE_ALARM_TEXT_SIZE];
        cs_false_alarm_text(candidate, rate);
        printf("  %14.3f %6.2f %7.3f %7.2f %7.2f", candidate->time, candidate->stat,
               candidate->p_astro, candidate->templ.mass1, candidate->templ.mass2);
        for (int d = 0; d < result->detector_count; d++)
            if (isnan(candidate->singles[d].snr))
                printf(" %6s", "-");
            else
                printf(" %6.2f", candidate->singles[d].snr);
        printf("  %s%s\n", rate, candidate->single_detector ? " (one detector)" : "");
    }
}

static void print_injections(const cs_candidates *result) {
    /* No rate can be shown to be lower than one in the time that noise was watched for. */
    const double day = 86400;
    const bool has_a_day = (result->slides > 0 ? result->background_seconds
                                               : cs_intervals_seconds(result->live)) >= day;
    int64_t analysed = 0, found = 0;
    for (int64_t i = 0; i < result->injection_count; i++) {
        const double ifar = result->injections[i].ifar_years * CS_SECONDS_PER_YEAR;
        analysed += result->injections[i].analysed;
        found += has_a_day ? ifar >= day : ifar > 0 && result->injections[i].ifar_is_bound;
    }
    printf("Injections %" PRId64 ", of which %" PRId64 " in the time searched and %" PRId64
           " found %s\n",
           result->injection_count, analysed, found,
           has_a_day ? "with under one false alarm a day"
                     : "above all the background, which is under a day");
    const cs_sensitivity_point *point = cs_campaign_headline(result);
    if (point)
        printf("Reach      %s%.0f +- %.0f Mpc, at one false alarm in %.3g years\n",
               point->is_bound ? "at least " : "", point->distance, point->distance_error,
               point->ifar_years);
}

void cs_analysis_print_summary(const cs_analysis *analysis) {
    const cs_detect *detect = &analysis->detect;
    const cs_candidates *result = &analysis->result;
    print_times_by_set(&detect->observing);
    for (int d = 0; d < detect->observing.count; d++)
        printf("Triggers   %" PRId64 " in %s, of which %" PRId64 " followed up\n",
               detect->choice.trigger_counts[d], result->detectors[d],
               detect->choice.chosen_counts[d]);
    if (result->slides > 0)
        printf("Background %.3g years, from %d slides\n",
               result->background_seconds / CS_SECONDS_PER_YEAR, result->slides);
    if (result->injections)
        print_injections(result);
    printf("Candidates %" PRId64 ", written to %s\n", result->count, analysis->job.options->output);
    print_candidates(result);
    cs_job_print_times(&analysis->job);
    printf("Of `gather`, %.2f s fitted the noise and chose triggers, and %.2f s followed them up\n",
           detect->choosing_seconds, detect->following_seconds);
}
