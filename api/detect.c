/* chirpsieve_detect */
#include "api/file_table.h"
#include "api/inputs.h"
#include "base/clock.h"
#include "io/bank/save.h"
#include "io/candidate_file.h"
#include "io/detect_files.h"
#include "lib/detect/defaults.h"
#include "lib/detect/population.h"

typedef struct {
    const chirpsieve_table *bank, *population;
} tables;

typedef struct {
    cs_job_run *run;
    const cs_detect_options *given;
    cs_detect_input inputs[CS_NETWORK_SIZE];
    cs_detect detect;
    cs_candidates result;
    cs_hdf file;
} analysis;

static cs_status take_population(analysis *self, const chirpsieve_table *given,
                                 cs_injections *population) {
    cs_pool *pool = &self->run->pool;
    cs_named_columns columns;
    cs_parameter_table table = {0};
    if (self->given->population)
        return cs_fail(CS_BAD_INPUT, "give the population as a table or as a file, but not both");
    CS_TRY(cs_table_as_columns(given, pool, &columns));
    CS_TRY(cs_parameter_table_make(pool, "the population", &columns, CS_FOR_TEMPLATES, &table));
    return cs_population_of(pool, &table, population);
}

/* On the strain's thread, which has the run to itself until the search is prepared. */
static cs_status take_in_strain(void *context, const cs_observing *observing, int threads) {
    (void)threads;
    const analysis *self = context;
    for (int d = 0; d < observing->count; d++)
        CS_TRY(cs_job_note_strain(self->run, observing->detectors[d].plan));
    for (int i = 0; i < self->given->veto_files.count; i++)
        CS_TRY(cs_job_note_file(self->run, self->given->veto_files.items[i]));
    CS_TRY(cs_job_note_file(self->run, self->given->population));
    CS_TRY(cs_job_note_file(self->run, self->given->search.injections.injection_file));
    return cs_job_check_paths(self->run);
}

static cs_status prepare(analysis *self, const tables *input) {
    cs_job_run *run = self->run;
    cs_detect_request request = {.options = run->options,
                                 .inputs = self->inputs,
                                 .placement_watcher = cs_job_placement_watcher(run),
                                 .queue = run->queue,
                                 .listener = run->listener,
                                 .strain_opened = take_in_strain,
                                 .context = self,
                                 .started = cs_now()};
    CS_TRY(cs_job_network(run, self->inputs, &request.input_count));
    const cs_detect_options *given = self->given = cs_options_settings(run->options);
    request.device = cs_options_device(run->options);
    CS_TRY(cs_job_bank(run, input->bank, given->search.bank.bank_file, &request.bank));
    if (given->report && !given->search.output)
        return cs_fail(CS_BAD_INPUT, "--report is drawn from the file of --output; give that too");
    if (given->bank_output && request.bank.read)
        return cs_fail(CS_BAD_INPUT, "--bank-output saves a bank that is placed from ranges");
    if (!request.bank.read && !cs_bank_ranges_given(&given->placement.ranges))
        return cs_fail(CS_BAD_INPUT, "there is no bank; give one, or ranges of mass to place one");
    CS_TRY(cs_job_check_paths(run));
    CS_TRY(cs_suggest_for_strain(run->options, self->inputs, request.input_count));
    CS_TRY(cs_detect_sources_read(&run->pool, given, &request));
    if (input->population)
        CS_TRY(take_population(self, input->population, &request.population));
    CS_TRY(cs_detect_prepare(&request, &self->detect));
    return given->bank_output
               ? cs_placed_bank_save(given->bank_output, &self->detect.placed, run->options,
                                     (cs_provenance){.device = self->detect.own.device})
               : CS_OK;
}

/* The table is read back from the candidate file, so that the two cannot differ. */
static cs_status deliver(analysis *self) {
    cs_job_run *run = self->run;
    const cs_candidates *result = &self->result;
    const char *output = self->given->search.output, *csv = self->given->search.csv;
    CS_TRY(output ? cs_hdf_create(output, &self->file) : cs_hdf_create_in_memory(&self->file));
    CS_TRY(cs_detect_write(&self->file, &self->detect, result, &run->pool));
    if (!output) /* hashing is only worth its time for a file that is kept */
        run->inputs.count = 0;
    CS_TRY(cs_job_write_provenance(run, &self->file,
                                   (cs_provenance){.format = CS_CANDIDATE_FORMAT,
                                                   .format_version = CS_CANDIDATE_FORMAT_VERSION,
                                                   .device = self->detect.own.device}));
    CS_TRY(cs_table_add_file(run->result, &self->file));
    CS_TRY(cs_table_add(run->result, "slides/", "count", CHIRPSIEVE_INT64,
                        &(int64_t){result->slides}, 1));
    CS_TRY(cs_table_add(run->result, "slides/", "seconds", CHIRPSIEVE_FLOAT64,
                        &result->background_seconds, 1));
    CS_TRY(csv ? cs_candidates_write_csv(csv, result) : CS_OK);
    CS_TRY(output ? cs_hdf_commit(&self->file) : CS_OK);
    return cs_detect_write_report(&self->detect, &run->pool);
}

static cs_status analyse(analysis *self, const tables *input) {
    CS_TRY(prepare(self, input));
    CS_TRY(cs_detect_run(&self->detect));
    CS_TRY(cs_detect_catalogue(&self->detect, &self->result));
    return deliver(self);
}

static cs_status run_detect(cs_job_run *run, const void *input) {
    analysis self = {.run = run};
    const cs_status status = analyse(&self, input);
    cs_hdf_close(&self.file);
    cs_detect_release(&self.detect);
    cs_pool_release(&self.result.pool);
    return status;
}

chirpsieve_status chirpsieve_detect(const chirpsieve_job *job, const chirpsieve_table *bank,
                                    const chirpsieve_table *population,
                                    chirpsieve_table **candidates) {
    const cs_job_call call = {.options = &cs_detect_option_table, .work = run_detect};
    return cs_job_execute(job, call, &(tables){bank, population}, candidates);
}
