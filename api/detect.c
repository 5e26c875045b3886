/* chirpsieve_detect */
#include "lib/pipeline/detect.h"

#include <stdlib.h>
#include <string.h>

#include "api/job.h"
#include "api/table.h"
#include "base/clock.h"
#include "base/text.h"
#include "lib/detect/defaults.h"
#include "lib/detect/population.h"

typedef struct {
    const chirpsieve_table *bank, *population;
} tables;

/* A table has no bytes, so flags are widened. */
typedef struct {
    cs_candidate candidate;
    int64_t ifar_is_bound, removed, single_detector;
} row;

#define CANDIDATE(name, member, type)                                                              \
    { name, CHIRPSIEVE_##type, offsetof(row, candidate.member) }
#define OWN(member, type) CANDIDATE(#member, member, type)
#define TEMPLATE(member) CANDIDATE(#member, templ.member, FLOAT64)
#define FLAG(member)                                                                               \
    { #member, CHIRPSIEVE_INT64, offsetof(row, member) }
static const cs_table_member candidate_columns[] = {OWN(time, FLOAT64),
                                                    OWN(stat, FLOAT32),
                                                    OWN(ifar_years, FLOAT64),
                                                    OWN(p_astro, FLOAT64),
                                                    FLAG(ifar_is_bound),
                                                    FLAG(single_detector),
                                                    FLAG(removed),
                                                    OWN(ifar_inclusive_years, FLOAT64),
                                                    OWN(false_alarm_probability, FLOAT64),
                                                    OWN(coherence, FLOAT32),
                                                    OWN(log_prior, FLOAT32),
                                                    CANDIDATE("template_hash", templ.hash, INT64),
                                                    TEMPLATE(mass1),
                                                    TEMPLATE(mass2),
                                                    TEMPLATE(spin1z),
                                                    TEMPLATE(spin2z),
                                                    OWN(eccentricity, FLOAT64),
                                                    {0}};
static const cs_table_member single_columns[] = {
    {"end_time", CHIRPSIEVE_FLOAT64, offsetof(cs_single, time)},
    {"snr", CHIRPSIEVE_FLOAT32, offsetof(cs_single, snr)},
    {"reduced_chisq", CHIRPSIEVE_FLOAT32, offsetof(cs_single, reduced_chisq)},
    {0}};
static const cs_table_member curve_columns[] = {
    {"stat", CHIRPSIEVE_FLOAT64, offsetof(cs_rate_point, stat)},
    {"per_year", CHIRPSIEVE_FLOAT64, offsetof(cs_rate_point, per_year)},
    {"inclusive_per_year", CHIRPSIEVE_FLOAT64, offsetof(cs_rate_point, inclusive_per_year)},
    {0}};
static const cs_table_member live_columns[] = {
    {"start_time", CHIRPSIEVE_FLOAT64, offsetof(cs_interval, start)},
    {"end_time", CHIRPSIEVE_FLOAT64, offsetof(cs_interval, end)},
    {0}};
static const cs_table_member option_columns[] = {
    {"name", CHIRPSIEVE_TEXT, offsetof(cs_resolved_option, name)},
    {"value", CHIRPSIEVE_TEXT, offsetof(cs_resolved_option, value)},
    {0}};

typedef struct {
    cs_job_run *run;
    cs_detect_input inputs[CS_NETWORK_SIZE];
    cs_detect detect;
    cs_candidates result;
} analysis;

static cs_status describe_strain(cs_pool *pool, const cs_strain_array *array,
                                 cs_detect_input *input) {
    const cs_detector *site = NULL;
    cs_strain_part part = {.name = array->detector};
    CS_TRY(cs_detector_find(array->detector, &site));
    CS_TRY(cs_strain_part_set_times(&part, array->start, 1 / array->sample_rate,
                                    (double)array->count));
    *input = (cs_detect_input){
        .detector = site->name, .rate = part.rate, .source = cs_strain_in_memory(array)};
    CS_TRY(cs_intervals_add(pool, &input->held, (double)part.span.start, (double)part.span.end));
    cs_intervals_tidy(&input->held);
    input->allowed = input->held;
    return CS_OK;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const cs_detect_input *)left)->detector,
                  ((const cs_detect_input *)right)->detector);
}

static cs_status list_detectors(analysis *self) {
    const chirpsieve_job *job = self->run->job;
    if (job->strain_count < 1 || job->strain_count > CS_NETWORK_SIZE)
        return cs_fail(CS_BAD_INPUT,
                       "a network is one to three detectors, and the job has the "
                       "strain of %d",
                       job->strain_count);
    for (int d = 0; d < job->strain_count; d++)
        CS_TRY(describe_strain(&self->run->pool, &job->strains[d], &self->inputs[d]));
    qsort(self->inputs, job->strain_count, sizeof *self->inputs, by_name);
    for (int d = 1; d < job->strain_count; d++)
        if (by_name(&self->inputs[d - 1], &self->inputs[d]) == 0)
            return cs_fail(CS_BAD_INPUT,
                           "the job has two strains of %s; join them, with NaN in any gap",
                           self->inputs[d].detector);
    return CS_OK;
}

static cs_status take_population(cs_pool *pool, const chirpsieve_table *given,
                                 cs_injections *population) {
    cs_named_columns columns;
    cs_parameter_table table = {0};
    CS_TRY(cs_table_as_columns(given, pool, &columns));
    CS_TRY(cs_parameter_table_make(pool, "the population", &columns, CS_FOR_TEMPLATES, &table));
    return cs_population_of(pool, &table, population);
}

static cs_status add_candidates(analysis *self) {
    const cs_candidates *result = &self->result;
    chirpsieve_table *table = self->run->result;
    row *rows = NULL;
    CS_TRY(CS_HOST_ARRAY(&self->run->pool, rows, result->count));
    for (int64_t i = 0; i < result->count; i++) {
        const cs_candidate *next = &result->candidates[i];
        rows[i] = (row){*next, next->ifar_is_bound, next->removed, next->single_detector};
    }
    CS_TRY(cs_table_add_members(table, "", candidate_columns, rows, result->count, sizeof *rows));
    for (int d = 0; d < result->detector_count; d++) {
        const char *group = NULL;
        CS_TRY(cs_text_format(&self->run->pool, &group, "%s/", result->detectors[d]));
        CS_TRY(cs_table_add_members(table, group, single_columns, &rows->candidate.singles[d],
                                    result->count, sizeof *rows));
    }
    return CS_OK;
}

static cs_status fill_table(analysis *self) {
    const cs_candidates *result = &self->result;
    chirpsieve_table *table = self->run->result;
    CS_TRY(add_candidates(self));
    CS_TRY(cs_table_add_members(table, "live/", live_columns, result->live.items,
                                result->live.count, sizeof(cs_interval)));
    CS_TRY(cs_table_add_members(table, "background/", curve_columns, result->curve,
                                result->curve_count, sizeof(cs_rate_point)));
    CS_TRY((cs_status)chirpsieve_table_add(table, "slides/count", CHIRPSIEVE_INT64,
                                           &(int64_t){result->slides}, 1));
    CS_TRY((cs_status)chirpsieve_table_add(table, "slides/seconds", CHIRPSIEVE_FLOAT64,
                                           &result->background_seconds, 1));
    int count = 0;
    const cs_resolved_option *options = cs_options_resolved(self->run->options, &count);
    return cs_table_add_members(table, "options/", option_columns, options, count, sizeof *options);
}

static cs_status analyse(analysis *self, const tables *given) {
    cs_job_run *run = self->run;
    cs_named_columns bank;
    CS_TRY(list_detectors(self));
    if (given->bank)
        CS_TRY(cs_table_as_columns(given->bank, &run->pool, &bank));
    CS_TRY(cs_suggest_for_strain(run->options, self->inputs, run->job->strain_count));
    cs_detect_request request = {.options = run->options,
                                 .device = cs_options_device(run->options),
                                 .inputs = self->inputs,
                                 .input_count = run->job->strain_count,
                                 .bank =
                                     given->bank ? cs_bank_in_memory(&bank) : (cs_bank_source){0},
                                 .placement_watcher = cs_job_placement_watcher(run),
                                 .queue = run->queue,
                                 .listener = run->listener,
                                 .started = cs_now()};
    if (given->population)
        CS_TRY(take_population(&run->pool, given->population, &request.population));
    CS_TRY(cs_detect_prepare(&request, &self->detect));
    CS_TRY(cs_detect_run(&self->detect));
    CS_TRY(cs_detect_catalogue(&self->detect, &self->result));
    return fill_table(self);
}

static cs_status run_detect(cs_job_run *run, const void *given) {
    analysis self = {.run = run};
    const cs_status status = analyse(&self, given);
    cs_detect_release(&self.detect);
    cs_pool_release(&self.result.pool);
    return status;
}

chirpsieve_status chirpsieve_detect(const chirpsieve_job *job, const chirpsieve_table *bank,
                                    const chirpsieve_table *population,
                                    chirpsieve_table **candidates) {
    return cs_job_execute(job, &cs_detect_option_table, run_detect, &(tables){bank, population},
                          candidates);
}
