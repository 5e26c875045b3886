#include "lib/detect/input.h"

#include "base/log.h"
#include "lib/strain/strain.h"

cs_status cs_detect_input_options(const cs_detect_options *given, const cs_detect_input *input,
                                  cs_strain_options *options) {
    CS_TRY(cs_detect_strain_options(given, input->detector, options));
    const int pad = options->condition.pad_data;
    const int64_t first = (int64_t)input->held.items[0].start + pad,
                  last = (int64_t)input->held.items[input->held.count - 1].end - pad;
    const int64_t start = options->gps_start_time, end = options->gps_end_time;
    if ((start && start >= last) || (end && end <= first))
        return CS_OK; /* the refusal quotes them */
    if (start && start < first) {
        options->gps_start_time = 0;
        options->given.gps_start = false;
    }
    if (end && end > last) {
        options->gps_end_time = 0;
        options->given.gps_end = false;
    }
    return CS_OK;
}

static void discard(void *context, const char *line) {
    (void)context, (void)line;
}

static bool opens_empty(const cs_detect_input *input, const cs_strain_options *options) {
    const cs_logger logger = cs_log_destination();
    cs_log_to((cs_logger){discard, NULL}); /* the search opens it again, and warns then */
    cs_strain *strain = NULL;
    const cs_strain_request request = {.options = options, .threads = 1};
    const bool is_empty = cs_strain_open(input->source, &request, &strain) != CS_OK && strain &&
                          cs_strain_plan_of(strain)->is_empty;
    cs_strain_close(strain);
    cs_log_to(logger);
    return is_empty;
}

bool cs_detect_input_is_empty(const cs_detect_options *given, const cs_detect_input *input) {
    cs_detect_options trial = *given;
    cs_condition_settings *condition = &trial.search.strain.condition;
    *condition = (cs_condition_settings){.sample_rate = input->rate,
                                         .low_frequency_cutoff = 20,
                                         .strain_high_pass = 15,
                                         .normalize_strain = condition->normalize_strain,
                                         .pad_data = 1,
                                         .autogating_threshold = condition->autogating_threshold,
                                         .autogating_cluster = 0.5,
                                         .autogating_pad = 1,
                                         .psd_segment_length = 2,
                                         .psd_segment_stride = 1,
                                         .segment_length = 8,
                                         .chunk_length = 256,
                                         .allow_zero_padding = true};
    trial.search.strain.to_the_edges = true;
    cs_strain_options options;
    if (cs_detect_input_options(&trial, input, &options) != CS_OK)
        return false;
    /* Its first minutes mostly settle the matter, which saves reading hours. */
    cs_strain_options opening = options;
    const int64_t start = CS_MAX(options.gps_start_time, (int64_t)input->held.items[0].start);
    opening.gps_end_time = start + condition->chunk_length;
    if (options.gps_end_time)
        opening.gps_end_time = CS_MIN(opening.gps_end_time, options.gps_end_time);
    return opens_empty(input, &opening) && opens_empty(input, &options);
}
