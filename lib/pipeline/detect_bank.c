/* Places the bank of a network search that was given ranges. */
#include "lib/pipeline/detect.h"
#include "lib/placement/strain_noise.h"

static const double LONGEST_TEMPLATE = 512; /* s, unless a limit is given */

static cs_status measure_noise(cs_detect *detect, const cs_detect_options *given, cs_extent band,
                               cs_noise_curve *curve) {
    const cs_detect_request *request = &detect->request;
    cs_noise_witness detectors[CS_NETWORK_SIZE];
    for (int d = 0; d < request->input_count; d++) {
        const cs_detect_input *input = &request->inputs[d];
        detectors[d] = (cs_noise_witness){.source = input->source,
                                          .rate = input->rate,
                                          .held = input->allowed,
                                          .is_optional = true};
        CS_TRY(cs_detect_input_options(given, input, &detectors[d].options));
    }
    return cs_noise_of_strain(detectors, request->input_count, band, detect->own.request.threads,
                              &detect->placed.pool, curve);
}

/* Every rank places the same bank, unless their processors round differently. */
static cs_status compare_ranks(const cs_work_queue *queue, const cs_named_columns *table) {
    uint64_t sums[2] = {0};
    for (int i = 0; i < table->column_count; i++)
        for (int64_t row = 0; table->columns[i].integers && row < table->row_count; row++)
            sums[0] += (uint64_t)table->columns[i].integers[row];
    sums[1] = ~sums[0];
    if (queue->combine)
        CS_TRY(queue->combine(queue->context, CS_OK, (uint8_t *)sums, sizeof sums));
    if ((sums[0] & sums[1]) == 0)
        return CS_OK;
    return cs_fail(CS_BAD_INPUT, "the ranks placed different banks, since their processors differ; "
                                 "run `chirpsieve bank place` first, and give --bank-file");
}

cs_status cs_detect_place_bank(cs_detect *detect) {
    cs_detect_request *request = &detect->request;
    const cs_detect_options *given = cs_options_settings(request->options);
    const cs_condition_settings *condition = &given->search.strain.condition;
    const double length = given->search.bank.max_template_length;
    cs_placement_options options = given->placement;
    options.approximants = given->search.bank.approximants;
    options.low_frequency_cutoff = condition->low_frequency_cutoff;
    options.high_frequency_cutoff = condition->sample_rate / 2.0;
    options.max_template_length = length > 0 ? length : LONGEST_TEMPLATE;
    cs_noise_curve noise;
    CS_TRY(measure_noise(detect, given, cs_placement_band(&options), &noise));
    const cs_placement_request placement = {&options, &noise, detect->own.request,
                                            request->placement_watcher};
    CS_TRY(cs_bank_place(&placement, &detect->placed));
    CS_TRY(compare_ranks(&request->queue, &detect->placed.table));
    request->bank = cs_bank_in_memory(&detect->placed.table);
    return cs_options_suggest(request->options, "enable-bank-start-frequency", "true");
}
