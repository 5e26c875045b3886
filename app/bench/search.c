/* chirpsieve bench search */
#include <string.h>

#include "app/bench/harness.h"
#include "app/bench/search_trial.h"
#include "app/ranks/ranks.h"
#include "base/log.h"
#include "base/text.h"

typedef struct {
    cs_bench_options bench;
    const char *bank_file, *psd_file, *injection_file;
    int64_t duration;
    cs_texts cases, modes;
    cs_reals thresholds;
    double false_dismissal;
    int direct_templates;
} settings;

#define FIELD(member) CS_FIELD(settings, member)
static const cs_option table[] = {
    {.name = "bank-file",
     FIELD(bank_file),
     .flags = CS_PATH,
     .help = "the bank of every case; without it, each places its own"},
    {.name = "psd-file",
     FIELD(psd_file),
     .flags = CS_PATH,
     .help = "the noise of the production cases; without it, the curve O3Like"},
    {.name = "injection-file",
     FIELD(injection_file),
     .flags = CS_PATH,
     .help = "their glitches, in L1 from GPS 1000000000; without it, one a minute at random"},
    {.name = "duration",
     FIELD(duration),
     .value_name = "S",
     .preset = "2048",
     CS_BETWEEN(528, 31557600),
     .help = "seconds of noise to simulate, in TMPDIR"},
    {.name = "cases",
     FIELD(cases),
     .flags = CS_COMMAS,
     .preset = "quiet wide shuffled mixed stress",
     .choices = CS_SEARCH_CASE_NAMES,
     .help = "the cases to run"},
    {.name = "modes",
     FIELD(modes),
     .flags = CS_COMMAS,
     .preset = "direct ungated hierarchical",
     .choices = "direct|ungated|hierarchical",
     .help = "the modes to run each case in"},
    {.name = "snr-thresholds",
     .alias = "snr-threshold",
     FIELD(thresholds),
     .flags = CS_COMMAS,
     .preset = "5.5",
     CS_BETWEEN(3, 100),
     .help = "each case but quiet and low runs at each"},
    {.name = "false-dismissal",
     FIELD(false_dismissal),
     .value_name = "P",
     .preset = "1e-3",
     CS_BETWEEN(1e-9, 0.5),
     .help = "the screen's budget in hierarchical mode"},
    {.name = "direct-templates",
     FIELD(direct_templates),
     .preset = "500",
     CS_AT_LEAST(1),
     .help = "random templates on which direct mode is timed and checked"},
    CS_BENCH_OPTIONS(settings, "3"),
};

enum { DIRECT, UNSCREENED, HIERARCHICAL, MODE_COUNT };
static const char *const MODES[MODE_COUNT] = {"direct", "ungated", "hierarchical"};

/* After the stages' own rows. */
enum { SEARCH_STAGES = CS_STAGE_COUNT, WHOLE, ROW_COUNT };

typedef struct {
    cs_bench *bench;
    const settings *given;
    cs_case_inputs inputs;
    const char *label;
    cs_trial trial;
    cs_trial_result results[MODE_COUNT];
    cs_bench_row *rows[MODE_COUNT][ROW_COUNT];
} contest;

static bool is_listed(cs_texts list, const char *name) {
    for (int i = 0; i < list.count; i++)
        if (strcasecmp(list.items[i], name) == 0)
            return true;
    return false;
}

static cs_status add_rows(contest *state, int mode) {
    const cs_trial_result *result = &state->results[mode];
    cs_pool *pool = &state->bench->pool;
    cs_bench_case row = {.boundary = CS_BOUNDARY_READBACK,
                         .items = result->bank_size * result->analysed_seconds,
                         .item = "template-second"};
    CS_TRY(cs_text_format(pool, &row.size, "%dx%.0f", result->bank_size, result->analysed_seconds));
    for (int i = 0; i < ROW_COUNT; i++) {
        const char *part = i == WHOLE ? "whole" : i == SEARCH_STAGES ? "search" : cs_stage_name(i);
        CS_TRY(cs_text_format(pool, &row.operation, "%s:%s:%s", state->label, MODES[mode], part));
        CS_TRY(cs_bench_add(state->bench, &row, &state->rows[mode][i]));
    }
    cs_bench_row *whole = state->rows[mode][WHOLE];
    cs_bench_note(whole, "templates_run", result->searched_templates);
    cs_bench_note(whole, "triggers", (double)result->trigger_count);
    cs_bench_note(whole, "device_mb", (double)result->device_bytes / 1e6);
    for (cs_stage stage = CS_STAGE_ROOT; stage <= CS_STAGE_EXACT; stage++)
        cs_bench_note(state->rows[mode][stage], "items", (double)result->times.items[stage]);
    return CS_OK;
}

/* Direct mode runs a sample of the bank; what grows with the bank is scaled up from it. */
static void record(contest *state, int mode) {
    const cs_trial_result *result = &state->results[mode];
    const double scale = (double)result->bank_size / result->searched_templates;
    double searching = 0, whole = result->wall_seconds;
    for (cs_stage stage = 0; stage < CS_STAGE_COUNT; stage++) {
        const bool searches = stage >= CS_STAGE_ROOT && stage <= CS_STAGE_EXACT;
        const double measured = result->times.seconds[stage];
        const double seconds = searches && stage != CS_STAGE_EXPAND ? scale * measured : measured;
        searching += searches ? seconds : 0;
        whole += seconds - measured;
        cs_bench_record(state->rows[mode][stage], 1e3 * seconds);
    }
    cs_bench_record(state->rows[mode][SEARCH_STAGES], 1e3 * searching);
    cs_bench_record(state->rows[mode][WHOLE], 1e3 * whole);
}

static bool has_twin(const cs_trial_result *result, const cs_trigger *trigger) {
    const cs_trigger *twin = result->trigger_count == 0
                                 ? NULL
                                 : bsearch(trigger, result->triggers, result->trigger_count,
                                           sizeof *trigger, cs_trigger_order);
    return twin && fabsf(twin->snr / trigger->snr - 1) <= 1e-4f &&
           fabsf(twin->chisq - trigger->chisq) <= 0.05f * trigger->chisq;
}

static cs_status check_count(contest *state, const char *what, int64_t count, double most) {
    const char *name = NULL;
    CS_TRY(cs_text_format(&state->bench->pool, &name, "%s: %s", state->label, what));
    return cs_bench_check(state->bench, name, (double)count, most);
}

static cs_status check_unscreened(contest *state) {
    enum { MOST_SHOWN = 10 };
    int64_t unmatched = 0;
    for (int mode = DIRECT; mode <= UNSCREENED; mode++) {
        const cs_trial_result *own = &state->results[mode];
        for (int64_t i = 0; i < own->trigger_count; i++) {
            const cs_trigger *trigger = &own->triggers[i];
            if (!own->sampled[trigger->templ] ||
                has_twin(&state->results[DIRECT + UNSCREENED - mode], trigger))
                continue;
            if (++unmatched <= MOST_SHOWN)
                cs_note("only %s: row %d, sample %lld, SNR %.7f, chi-squared %.4f", MODES[mode],
                        trigger->templ, (long long)trigger->sample, trigger->snr, trigger->chisq);
        }
    }
    return check_count(state, "triggers in only one of direct and ungated", unmatched, 0);
}

/* On the templates that `complete` has. */
static cs_status check_screen(contest *state, const cs_trial_result *complete, bool only_sample) {
    const cs_trial_result *screened = &state->results[HIERARCHICAL];
    int64_t lost = 0, lost_loud = 0, ours = 0;
    for (int64_t i = 0; i < complete->trigger_count; i++) {
        const cs_trigger *trigger = &complete->triggers[i];
        const bool missing = !has_twin(screened, trigger);
        lost += missing;
        lost_loud += missing && trigger->snr >= state->trial.snr_threshold + 1;
    }
    for (int64_t i = 0; i < screened->trigger_count; i++)
        ours += !only_sample || screened->sampled[screened->triggers[i].templ];
    const int64_t all = CS_MAX(complete->trigger_count, ours);
    const int64_t apart = all - (complete->trigger_count - lost);
    cs_bench_row *whole = state->rows[HIERARCHICAL][WHOLE];
    cs_bench_note(whole, "share_of_triggers_removed",
                  (double)lost / (double)CS_MAX(complete->trigger_count, 1));
    cs_bench_note(whole, "share_of_triggers_in_common", 1 - (double)apart / (double)CS_MAX(all, 1));
    cs_bench_note(whole, "triggers_compared", (double)all);
    CS_TRY(check_count(state, "triggers 1 above the threshold, lost to the screen", lost_loud, 0));
    /* Ten times the budget, and room for chance where triggers are few. */
    return check_count(state, "triggers that are not in common", apart,
                       3 + 10 * state->given->false_dismissal * (double)all);
}

static cs_status run_trial(contest *state, int mode, bool only_sample) {
    state->trial.direct = mode == DIRECT;
    state->trial.only_sample = only_sample;
    state->trial.false_dismissal = mode == HIERARCHICAL ? state->given->false_dismissal : 0;
    cs_pool_release(&state->results[mode].pool);
    cs_log_mute(true);
    const cs_status status = cs_trial_run(&state->trial, &state->results[mode]);
    cs_log_mute(false);
    return status;
}

static cs_status check_agreement(contest *state) {
    const cs_texts modes = state->given->modes;
    const bool direct = is_listed(modes, MODES[DIRECT]),
               unscreened = is_listed(modes, MODES[UNSCREENED]);
    for (int mode = UNSCREENED; mode <= HIERARCHICAL; mode++)
        if (direct && state->inputs.ready->cuts_across_templates && is_listed(modes, MODES[mode]))
            CS_TRY(run_trial(state, mode, true));
    if (direct && unscreened)
        CS_TRY(check_unscreened(state));
    if ((direct || unscreened) && is_listed(modes, MODES[HIERARCHICAL]))
        CS_TRY(check_screen(state, &state->results[unscreened ? UNSCREENED : DIRECT], !unscreened));
    return CS_OK;
}

static cs_status run_mode(contest *state, int mode, int round) {
    cs_note("%s, %s, round %d", state->label, MODES[mode], round + 1);
    CS_TRY(run_trial(state, mode, mode == DIRECT));
    if (round == 0)
        CS_TRY(add_rows(state, mode));
    record(state, mode);
    return CS_OK;
}

static cs_status run_case(contest *state, const cs_search_case *chosen, double threshold) {
    const settings *given = state->given;
    CS_TRY(cs_case_inputs_make(&state->inputs, chosen));
    CS_TRY(cs_text_format(&state->bench->pool, &state->label, "%s:%g", chosen->name, threshold));
    state->trial = (cs_trial){.inputs = &state->inputs,
                              .snr_threshold = threshold,
                              .sample_size = given->direct_templates};
    for (int round = 0; round < given->bench.rounds; round++)
        for (int mode = 0; mode < MODE_COUNT; mode++)
            if (is_listed(given->modes, MODES[mode]))
                CS_TRY(run_mode(state, mode, round));
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        const double work = state->results[mode].bank_size * state->results[mode].analysed_seconds;
        for (int row = SEARCH_STAGES; row <= WHOLE && work > 0; row++)
            cs_bench_note(state->rows[mode][row], "templates_in_real_time",
                          1e3 * work / cs_bench_median(state->rows[mode][row]));
    }
    return check_agreement(state);
}

static cs_status run_cases(contest *state) {
    const settings *given = state->given;
    for (int index = 0; index < cs_search_case_count; index++) {
        const cs_search_case *chosen = &cs_search_cases[index];
        const bool fixed = chosen->snr_threshold > 0;
        for (int i = 0; i < (fixed ? 1 : given->thresholds.count); i++)
            if (is_listed(given->cases, chosen->name))
                CS_TRY(run_case(state, chosen,
                                fixed ? chosen->snr_threshold : given->thresholds.items[i]));
    }
    return cs_bench_measure(state->bench);
}

static cs_status measure(cs_bench *bench) {
    const settings *given = bench->call->settings;
    contest state = {.bench = bench,
                     .given = given,
                     .inputs = {.call = bench->call,
                                .bank_file = given->bank_file,
                                .psd_file = given->psd_file,
                                .injection_file = given->injection_file,
                                .duration = given->duration}};
    const cs_status status = run_cases(&state);
    for (int mode = 0; mode < MODE_COUNT; mode++)
        cs_pool_release(&state.results[mode].pool);
    cs_case_inputs_release(&state.inputs);
    return status;
}

static cs_status run(const cs_invocation *call) {
    if (call->ranks->count > 1)
        return cs_fail(CS_BAD_INPUT, "bench search times one rank; run it without a launcher");
    return cs_bench_run(call, &((const settings *)call->settings)->bench, "search", measure);
}

const cs_command cs_bench_search_command = {
    .name = "bench search",
    .summary = "time each stage of whole searches, and check that the modes agree",
    .description =
        "Simulates noise and searches it. The production cases have noise like O3's, and all the "
        "vetoes: production, with a glitch a minute; production-quiet, without; low, at SNR 4 and "
        "keeping the loudest; and subsolar, with templates of 512 s.\n"
        "The others have design noise and neutron stars: quiet, at a threshold that nothing "
        "reaches; wide; shuffled, with the bank in random order; mixed, with 3116 black-hole "
        "binaries added; stress, with a glitch of SNR 1000 every 30 s, autogated; and raw-stress, "
        "not gated.\n"
        "Rows are named CASE:THRESHOLD:MODE:STAGE. The stage `search` adds up those from "
        "root to exact, and `whole` runs from the files to the merged triggers.",
    .example = "chirpsieve bench search --cases production --modes hierarchical",
    .options = {CS_OPTION_TABLE(table, settings)},
    .uses_ranks = true,
    .run = run};
