#include "api/inputs.h"

#include <string.h>
#include <strings.h>

#include "api/table.h"
#include "base/log.h"
#include "base/text.h"
#include "io/bank/inputs.h"
#include "io/detect_files.h"
#include "lib/options/words.h"

static const char array_name[] = "the strain's array";

cs_status cs_job_list_detectors(cs_job_run *run, const cs_strain_options *options,
                                cs_texts channels, cs_detector_files **list, int *count) {
    const chirpsieve_job *job = run->job;
    if (job->strain_count == 0)
        return cs_strain_files_by_detector(&run->pool, options, channels, (cs_survey_team){0}, list,
                                           count);
    if (options->frame_files.count + options->frame_caches.count > 0)
        return cs_fail(CS_BAD_INPUT, "give the strain as arrays or as files, but not both");
    cs_strain_part *parts = NULL;
    CS_TRY(CS_HOST_ARRAY(&run->pool, parts, job->strain_count));
    for (int i = 0; i < job->strain_count; i++) {
        const cs_strain_source array = cs_strain_in_memory(&job->strains[i]);
        cs_strain_contents contents = {0};
        CS_TRY(array.list(array.context, &(cs_strain_request){.options = options}, &run->pool,
                          &contents));
        parts[i] = contents.parts[0];
        parts[i].name = array_name;
    }
    return cs_strain_parts_by_detector(&run->pool, parts, job->strain_count, list, count);
}

typedef struct {
    const chirpsieve_job *job;
    cs_strain_source strain;
} strain_and_noise;

static cs_status list_with_noise(const void *context, const cs_strain_request *request,
                                 cs_pool *pool, cs_strain_contents *contents) {
    const strain_and_noise *self = context;
    CS_TRY(self->strain.list(self->strain.context, request, pool, contents));
    const cs_job_noise *chosen = NULL;
    for (int i = 0; i < self->job->noise_count; i++) {
        const cs_job_noise *noise = &self->job->noises[i];
        if (noise->detector ? !strncasecmp(noise->detector, contents->parts[0].channel, 2)
                            : !chosen || !chosen->detector)
            chosen = noise;
    }
    if (chosen && cs_psd_source_given(&request->options->psd))
        return cs_fail(CS_BAD_INPUT, "the PSD is given as a table, so leave out --psd-file, "
                                     "--asd-file and --psd-model");
    if (chosen)
        contents->noise_curve = &chosen->curve;
    return CS_OK;
}

static cs_status add_noise(cs_job_run *run, cs_strain_source *source) {
    strain_and_noise *both = NULL;
    CS_TRY(CS_HOST_ARRAY(&run->pool, both, 1));
    *both = (strain_and_noise){run->job, *source};
    *source = (cs_strain_source){list_with_noise, both};
    return CS_OK;
}

cs_status cs_job_strain(cs_job_run *run, const cs_strain_options *options,
                        cs_strain_source *source) {
    *source = cs_strain_files;
    if (run->job->strain_count > 0) {
        cs_detector_files *list = NULL;
        int count = 0;
        CS_TRY(cs_job_list_detectors(run, options, (cs_texts){0}, &list, &count));
        if (count > 1)
            return cs_fail(CS_BAD_INPUT,
                           "a search takes one detector's strain, not that of %s and %s; detect "
                           "takes several",
                           list[0].detector, list[1].detector);
        *source = cs_strain_of_detector(list);
    }
    return add_noise(run, source);
}

static void warn_of_unused_noise(const chirpsieve_job *job, const cs_detect_input *inputs,
                                 int count) {
    for (int i = 0; i < job->noise_count; i++) {
        const char *detector = job->noises[i].detector;
        bool is_used = !detector;
        for (int d = 0; d < count && !is_used; d++)
            is_used = strcasecmp(detector, inputs[d].detector) == 0;
        if (!is_used)
            cs_warn("the PSD of %s is not used, as there is no strain of it", detector);
    }
}

cs_status cs_job_network(cs_job_run *run, cs_detect_input inputs[CS_NETWORK_SIZE], int *count) {
    CS_TRY(cs_options_resolve(run->options));
    const cs_detect_options *given = cs_options_settings(run->options);
    cs_detector_files *list = NULL;
    CS_TRY(cs_job_list_detectors(run, &given->search.strain, given->channel_names, &list, count));
    CS_TRY(cs_detect_inputs_make(&run->pool, given, list, inputs, count));
    warn_of_unused_noise(run->job, inputs, *count);
    for (int d = 0; d < *count; d++)
        CS_TRY(add_noise(run, &inputs[d].source));
    return CS_OK;
}

cs_status cs_job_bank(cs_job_run *run, const chirpsieve_table *table, const char *path,
                      cs_bank_source *source) {
    *source = (cs_bank_source){0};
    if (table && path)
        return cs_fail(CS_BAD_INPUT, "give the bank as a table or as --bank-file, but not both");
    if (table) {
        cs_named_columns *columns = NULL;
        CS_TRY(CS_HOST_ARRAY(&run->pool, columns, 1));
        CS_TRY(cs_table_as_columns(table, &run->pool, columns));
        *source = cs_bank_in_memory(columns);
    } else if (path) {
        cs_bank_file *file = NULL;
        CS_TRY(CS_HOST_ARRAY(&run->pool, file, 1));
        file->path = path;
        *source = cs_bank_file_source(file);
    }
    return cs_job_note_file(run, path);
}

cs_status cs_job_note_file(cs_job_run *run, const char *path) {
    return path ? cs_words_add(&run->pool, &run->inputs, path, "") : CS_OK;
}

cs_status cs_job_note_strain(cs_job_run *run, const cs_strain_plan *plan) {
    for (int i = 0; i < plan->inputs.count; i++)
        if (strcmp(plan->inputs.items[i], array_name) != 0)
            CS_TRY(cs_job_note_file(run, plan->inputs.items[i]));
    return CS_OK;
}

cs_status cs_job_check_paths(cs_job_run *run) {
    cs_texts outputs = {0}, named = {0};
    int count = 0;
    const cs_option *rows = cs_options_rows(run->options, &count);
    for (const cs_option *row = rows; row < rows + count; row++) {
        const cs_texts paths = cs_option_words(run->options, row->name);
        const bool is_output =
            cs_name_is_one_of(row->name, strlen(row->name), "output|csv|report|bank-output");
        for (int i = 0; (row->flags & CS_PATH) && i < paths.count; i++)
            CS_TRY(cs_words_add(&run->pool, is_output ? &outputs : &named, paths.items[i], ""));
    }
    CS_TRY(cs_output_check(outputs.items, outputs.count, named.items, named.count));
    return cs_output_check(outputs.items, outputs.count, run->inputs.items, run->inputs.count);
}

cs_status cs_job_write_provenance(cs_job_run *run, cs_hdf *file, cs_provenance provenance) {
    CS_TRY(cs_bank_inputs_hash(run->inputs, &run->pool, &provenance));
    return cs_record_provenance(file, run->options, provenance);
}
