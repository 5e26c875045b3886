#include "app/bench/search_trial.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "io/bank.h"
#include "io/scratch_folder.h"
#include "io/strain.h"
#include "lib/pipeline/search.h"

enum { BLACK_HOLES = 3116 };

typedef struct {
    const cs_trial *trial;
    cs_trial_result *result;
    cs_pool pool;
    cs_options *options;
    cs_search_options settings;
    cs_bank_file bank_file;
    cs_search search;
} trial_run;

static cs_status describe_search(trial_run *run) {
    const cs_trial *trial = run->trial;
    CS_TRY(cs_options_create(&cs_search_option_table, CS_PATH, &run->options));
    const cs_search_case *chosen = trial->inputs->ready;
    for (int i = 0; i < CS_COUNT_OF(chosen->options); i++)
        CS_TRY(cs_set_all(run->options, chosen->options[i]));
    CS_TRY(cs_options_set(run->options, "mode", trial->direct ? "direct" : "hierarchical"));
    CS_TRY(cs_set_number(run->options, "snr-threshold", trial->snr_threshold));
    CS_TRY(cs_set_number(run->options, "false-dismissal", trial->false_dismissal));
    CS_TRY(cs_options_resolve(run->options));
    run->settings = *(const cs_search_options *)cs_options_settings(run->options);
    cs_texts *files = &run->settings.strain.frame_files;
    return cs_scratch_folder_list(&run->pool, trial->inputs->strain_folder, &files->items,
                                  &files->count);
}

/* Total masses of 10 to 100, denser at the light end as a real bank is, with spins to 0.5. */
static void draw_black_hole(int64_t index, double numbers[CS_NUMBER_PARAMETERS]) {
    cs_random random = cs_random_stream(2, index);
    const double total = 1 / (0.01 + 0.09 * cs_random_uniform(&random));
    const double share = 0.5 + 0.3 * cs_random_uniform(&random);
    numbers[CS_MASS1] = total * share;
    numbers[CS_MASS2] = total * (1 - share);
    numbers[CS_SPIN1Z] = cs_random_uniform(&random) - 0.5;
    numbers[CS_SPIN2Z] = cs_random_uniform(&random) - 0.5;
}

static void shuffle(int64_t *rows, int32_t count) {
    cs_random random = cs_random_stream(1, 1);
    for (int32_t left = count; left > 1; left--) {
        int64_t *chosen = &rows[cs_random_bits(&random) % left];
        const int64_t last = rows[left - 1];
        rows[left - 1] = *chosen;
        *chosen = last;
    }
}

/* Rows past the file's are black holes. */
static cs_status choose_rows(const cs_trial *trial, int32_t in_file, cs_pool *pool, int64_t **rows,
                             cs_trial_result *result) {
    const int32_t count = result->bank_size =
        in_file + (trial->inputs->ready->bank_change == CS_BANK_WITH_BLACK_HOLES ? BLACK_HOLES : 0);
    CS_TRY(CS_HOST_ARRAY(&result->pool, result->sampled, count));
    CS_TRY(CS_HOST_ARRAY(pool, *rows, count));
    cs_random random = cs_random_stream(1, 2);
    for (int32_t row = 0, wanted = trial->sample_size; row < count; row++) {
        result->sampled[row] = cs_random_uniform(&random) * (count - row) < wanted;
        wanted -= result->sampled[row];
        if (result->sampled[row] || !trial->only_sample)
            (*rows)[result->searched_templates++] = row;
    }
    if (trial->inputs->ready->bank_change == CS_BANK_SHUFFLED)
        shuffle(*rows, result->searched_templates);
    return CS_OK;
}

static cs_status take_column(const cs_parameter_table *file, cs_parameter column, cs_pool *pool,
                             cs_parameter_table *columns) {
    double *values = NULL, drawn[CS_NUMBER_PARAMETERS] = {0};
    CS_TRY(CS_HOST_ARRAY(pool, values, columns->count));
    for (int32_t i = 0; i < columns->count; i++) {
        const int64_t row = columns->hashes[i];
        if (row >= file->count) {
            draw_black_hole(row - file->count, drawn);
            values[i] = drawn[column];
        } else {
            values[i] = cs_parameter_or(file, row, column, 0);
        }
    }
    columns->numbers[column] = values;
    return CS_OK;
}

/* The trial's bank source. Each template's hash is its row, by which its triggers are known. */
static cs_status read_bank(void *context, cs_pool *pool, cs_parameter_table *columns) {
    static const cs_parameter kept[] = {CS_MASS1, CS_MASS2, CS_SPIN1Z, CS_SPIN2Z, CS_F_LOWER};
    trial_run *run = context;
    const cs_bank_source source = run->bank_file.path
                                      ? cs_bank_file_source(&run->bank_file)
                                      : cs_bank_in_memory(&run->trial->inputs->placed.table);
    cs_parameter_table file = {0};
    const cs_status status = source.read(source.context, pool, &file);
    if (source.close)
        source.close(source.context);
    CS_TRY(status);
    int64_t *rows = NULL;
    const char **models = NULL;
    CS_TRY(choose_rows(run->trial, (int32_t)file.count, pool, &rows, run->result));
    CS_TRY(CS_HOST_ARRAY(pool, models, run->result->searched_templates));
    *columns = (cs_parameter_table){.name = file.name,
                                    .count = run->result->searched_templates,
                                    .hashes = rows,
                                    .approximants = models};
    for (int32_t i = 0; i < columns->count; i++)
        models[i] = rows[i] < file.count ? "SPAtmplt" : "IMRPhenomD";
    const bool own_starts =
        run->settings.bank.enable_bank_start_frequency && file.numbers[CS_F_LOWER];
    for (int i = 0; i < CS_COUNT_OF(kept) - !own_starts; i++)
        CS_TRY(take_column(&file, kept[i], pool, columns));
    return CS_OK;
}

static cs_status keep_trigger(void *context, const cs_trigger *trigger) {
    const trial_run *run = context;
    cs_trial_result *result = run->result;
    CS_TRY(CS_GROW_HOST_ARRAY(&result->pool, result->triggers, result->trigger_count + 1));
    cs_trigger *kept = &result->triggers[result->trigger_count++];
    *kept = *trigger;
    kept->templ = (int32_t)cs_bank_template(&run->search.templates.bank, trigger->templ).hash;
    return CS_OK;
}

static cs_status search_once(trial_run *run, cs_work_queue queue) {
    cs_search *search = &run->search;
    cs_trial_result *result = run->result;
    CS_TRY(describe_search(run));
    const cs_search_request request = {.options = &run->settings,
                                       .device = run->trial->inputs->call->device,
                                       .strain = cs_strain_files,
                                       .bank = {.context = run, .read = read_bank},
                                       .queue = queue,
                                       .started = cs_now()};
    cs_unit_store store;
    CS_TRY(cs_search_prepare(&request, search));
    CS_TRY(cs_unit_store_in_memory(&run->pool, cs_unit_count(&search->grid), &store));
    CS_TRY(cs_search_run(search, &store, (cs_progress_listener){0}));
    const double merging = cs_now();
    CS_TRY(cs_search_merge(search, &store, (cs_trigger_sink){keep_trigger, run}));
    result->times = search->account.times;
    result->times.seconds[CS_STAGE_GATHER] += cs_now() - merging;
    result->wall_seconds = cs_now() - request.started;
    result->analysed_seconds = (double)search->data.plan->analysed_seconds;
    result->groups = search->templates.plan.group_count;
    result->device_bytes = search->own.device->memory_peak;
    if (result->trigger_count > 0)
        qsort(result->triggers, result->trigger_count, sizeof *result->triggers, cs_trigger_order);
    return CS_OK;
}

cs_status cs_trial_run(const cs_trial *trial, cs_trial_result *result) {
    *result = (cs_trial_result){0};
    trial_run run = {.trial = trial, .result = result, .bank_file.path = trial->inputs->bank_file};
    cs_local_queue alone = {0};
    const cs_status status = search_once(&run, cs_local_work_queue(&alone));
    cs_search_release(&run.search);
    cs_options_free(run.options);
    cs_pool_release(&run.pool);
    return status;
}
