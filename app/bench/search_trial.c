#include "app/bench/search_trial.h"

#include <stdlib.h>
#include <string.h>

#include "app/search/search.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "io/scratch_folder.h"
#include "lib/waveform/evaluate.h"

extern const cs_command cs_simulate_command;

enum { BLACK_HOLES = 3116 };

static const char WORKLOAD[] =
    "--sample-rate 2048 --strain-high-pass 15 --pad-data 8 --segment-length 512 "
    "--segment-start-pad 144 --segment-end-pad 16 --psd-estimation median --psd-segment-length 16 "
    "--psd-segment-stride 8 --psd-inverse-length 16 --approximant SPAtmplt "
    "--low-frequency-cutoff 27 --chisq-bins 16 --cluster-window 1 --cluster-function symmetric";
static const char AUTOGATING[] =
    "--autogating-threshold 50 --autogating-cluster 0.5 "
    "--autogating-width 0.25 --autogating-taper 0.25 --autogating-pad 16";

/* A command line in the making, and the invocation that it becomes. */
typedef struct {
    cs_pool pool;
    const char **words;
    int count;
    cs_options *options;
    cs_invocation call;
} command_line;

static cs_status add_word(command_line *line, const char *word) {
    CS_TRY(CS_GROW_HOST_ARRAY(&line->pool, line->words, line->count + 1));
    line->words[line->count++] = word;
    return CS_OK;
}

/* `text` is the pool's own, and is cut at its spaces. */
static cs_status add_words(command_line *line, const char *text) {
    char *rest = NULL;
    for (char *word = strtok_r((char *)text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        CS_TRY(add_word(line, word));
    return CS_OK;
}

static cs_status parse(command_line *line, const cs_command *command, const cs_invocation *outer) {
    CS_TRY(cs_options_parse(&command->options, line->count, (char *const *)line->words,
                            &line->options));
    line->call = *outer;
    line->call.options = line->options;
    line->call.settings = cs_options_settings(line->options);
    return CS_OK;
}

static cs_status finish(command_line *line, cs_status status) {
    cs_options_free(line->options);
    cs_pool_release(&line->pool);
    return status;
}

static cs_status simulate(command_line *line, const cs_invocation *call, const char *folder,
                          int64_t duration, bool glitches) {
    const char *text = NULL;
    CS_TRY(cs_text_format(&line->pool, &text, "--quiet --seed 1 --duration %lld %s --output-dir",
                          (long long)duration,
                          glitches ? "--glitch-snr 1000 --glitch-interval 30" : ""));
    CS_TRY(add_words(line, text));
    CS_TRY(add_word(line, folder));
    CS_TRY(parse(line, &cs_simulate_command, call));
    return cs_simulate_command.run(&line->call);
}

cs_status cs_trial_simulate(const cs_invocation *call, const char *folder, int64_t duration,
                            bool glitches) {
    command_line line = {0};
    return finish(&line, simulate(&line, call, folder, duration, glitches));
}

static cs_status describe_search(const cs_trial *trial, command_line *line) {
    const char *text = NULL, **files = NULL;
    int file_count = 0;
    CS_TRY(cs_text_format(&line->pool, &text,
                          "%s %s --mode %s --snr-threshold %.9g --false-dismissal %.9g --bank-file",
                          WORKLOAD, trial->autogated ? AUTOGATING : "",
                          trial->direct ? "direct" : "hierarchical", trial->snr_threshold,
                          trial->false_dismissal));
    CS_TRY(add_words(line, text));
    CS_TRY(add_word(line, trial->bank_file));
    CS_TRY(add_word(line, "--frame-files"));
    CS_TRY(cs_scratch_folder_list(&line->pool, trial->strain_folder, &files, &file_count));
    for (int i = 0; i < file_count; i++)
        CS_TRY(add_word(line, files[i]));
    return parse(line, &cs_search_command, trial->call);
}

/* Total masses of 10 to 100, denser at the light end as a real bank is, with spins to 0.5. */
static cs_status add_black_holes(cs_bank *bank) {
    cs_random random = cs_random_stream(1, 0);
    CS_TRY(CS_GROW_HOST_ARRAY(&bank->pool, bank->templates, (size_t)bank->count + BLACK_HOLES));
    for (int i = 0; i < BLACK_HOLES; i++) {
        const double total = 1 / (0.01 + 0.09 * cs_random_uniform(&random));
        const double share = 0.5 + 0.3 * cs_random_uniform(&random);
        cs_template *templ = &bank->templates[bank->count++];
        *templ = (cs_template){.mass1 = total * share,
                               .mass2 = total * (1 - share),
                               .f_lower = bank->templates[0].f_lower,
                               .chisq_bins = bank->templates[0].chisq_bins,
                               .tile_set = -1};
        templ->spin1z = cs_random_uniform(&random) - 0.5;
        templ->spin2z = cs_random_uniform(&random) - 0.5;
        CS_TRY(cs_template_make(templ, "IMRPhenomD"));
    }
    return CS_OK;
}

static void shuffle(cs_bank *bank) {
    cs_random random = cs_random_stream(1, 1);
    for (int32_t left = bank->count; left > 1; left--) {
        cs_template *chosen = &bank->templates[cs_random_bits(&random) % left];
        const cs_template last = bank->templates[left - 1];
        bank->templates[left - 1] = *chosen;
        *chosen = last;
    }
}

/* Each template's hash becomes its row, by which its triggers are known afterwards. */
static cs_status prepare_bank(const cs_trial *trial, cs_bank *bank, cs_trial_result *result) {
    if (trial->bank_change == CS_BANK_WITH_BLACK_HOLES)
        CS_TRY(add_black_holes(bank));
    result->bank_size = bank->count;
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->sampled, bank->count));
    cs_random random = cs_random_stream(1, 2);
    int32_t wanted = trial->sample_size, kept = 0;
    for (int32_t row = 0; row < bank->count; row++) {
        result->sampled[row] = cs_random_uniform(&random) * (bank->count - row) < wanted;
        wanted -= result->sampled[row];
        bank->templates[row].hash = row;
        if (result->sampled[row] || !trial->direct)
            bank->templates[kept++] = bank->templates[row];
    }
    result->searched_templates = bank->count = kept;
    if (trial->bank_change == CS_BANK_SHUFFLED)
        shuffle(bank);
    return CS_OK;
}

static cs_status keep_trigger(void *context, const cs_trigger *trigger) {
    cs_trial_result *result = context;
    CS_TRY(CS_GROW_HOST_ARRAY(&result->pool, result->triggers, result->trigger_count + 1));
    result->triggers[result->trigger_count++] = *trigger;
    return CS_OK;
}

static cs_status search_once(const cs_trial *trial, command_line *line, cs_search *search,
                             cs_trial_result *result) {
    CS_TRY(describe_search(trial, line));
    const double started = cs_now();
    CS_TRY(cs_search_read_inputs(&line->call, search));
    CS_TRY(prepare_bank(trial, &search->bank, result));
    CS_TRY(cs_search_plan(search));
    CS_TRY(cs_search_open_journal(search));
    CS_TRY(cs_search_run_units(search));
    const double merging = cs_now();
    CS_TRY(cs_search_merge(search, (cs_trigger_sink){keep_trigger, result}));
    result->wall_seconds = cs_now() - started;
    result->times = cs_search_account(search)->times;
    result->times.seconds[CS_STAGE_GATHER] += started + result->wall_seconds - merging;
    result->analysed_seconds = cs_search_account(search)->template_seconds / search->bank.count;
    result->groups = search->plan.group_count;
    result->device_bytes = search->device->memory_peak;
    for (int64_t i = 0; i < result->trigger_count; i++)
        result->triggers[i].templ = (int32_t)search->bank.templates[result->triggers[i].templ].hash;
    if (result->trigger_count > 0)
        qsort(result->triggers, result->trigger_count, sizeof *result->triggers, cs_trigger_order);
    return CS_OK;
}

cs_status cs_trial_run(const cs_trial *trial, cs_trial_result *result) {
    command_line line = {0};
    cs_search search = {0};
    *result = (cs_trial_result){0};
    const cs_status status = search_once(trial, &line, &search, result);
    cs_search_release(&search);
    return finish(&line, status);
}
