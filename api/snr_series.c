/* chirpsieve_snr_series */
#include "lib/filter/snr_series.h"

#include "api/inputs.h"
#include "api/table.h"
#include "io/injection/campaign.h"
#include "lib/detect/defaults.h"
#include "lib/waveform/evaluate.h"

enum { MOST_SAMPLES = 1 << 28 }; /* 36 hours at 2048 Hz, in 4 GB */

typedef struct {
    cs_job_run *run;
    cs_detect_input inputs[CS_NETWORK_SIZE];
    cs_detect_options options;
    cs_strain_options strain_options;
    cs_bank bank;
    cs_device *cpu;
    cs_strain *strain;
    cs_campaign campaign;
    cs_chunk_hooks hooks;
    cs_strain_reader *reader;
    cs_chunk chunk;
    cs_snr_template filter;
    cs_complex *segment, *snrs;
    double *times;
    int64_t count;
} tracing;

static bool has_what_search_needs(const cs_options *options) {
    static const char *const needed[] = {"sample-rate", "low-frequency-cutoff", "segment-length",
                                         "segment-start-pad", "segment-end-pad"};
    for (int i = 0; i < CS_COUNT_OF(needed); i++)
        if (!cs_option_given(options, needed[i]))
            return false;
    return true;
}

static cs_status settle_options(tracing *self, cs_bank_source bank) {
    cs_options *options = self->run->options;
    const bool as_search = has_what_search_needs(options);
    if (!as_search) {
        CS_TRY(cs_suggest_for_strain(options, self->inputs, 1));
        CS_TRY(cs_suggest_for_bank(options, self->inputs, 1, bank));
    }
    self->options = *(const cs_detect_options *)cs_options_settings(options);
    cs_search_options *search = &self->options.search;
    if (search->output || search->csv || self->options.report || self->options.bank_output)
        return cs_fail(CS_BAD_INPUT, "an SNR series is not written to a file; leave out --output, "
                                     "--csv, --report and --bank-output");
    if (search->search.pycbc_rounding)
        cs_warn("an SNR series does not follow --pycbc-rounding");
    search->strain.to_the_edges = !as_search;
    CS_TRY(cs_search_options_finish(options, &self->run->pool, search));
    return cs_detect_strain_options(&self->options, self->inputs[0].detector,
                                    &self->strain_options);
}

static cs_status make_filter(tracing *self, cs_bank_source source) {
    const cs_bank_options *options = &self->options.search.bank;
    CS_TRY(cs_bank_read(options, source, 1, &self->bank));
    if (self->bank.count != 1)
        return cs_fail(CS_BAD_INPUT, "an SNR series is of one template, and the table has %d",
                       self->bank.count);
    const cs_template templ = cs_bank_template(&self->bank, 0);
    const cs_spectrum_shape shape = options->spectrum;
    double complex *h = NULL;
    CS_TRY(CS_HOST_ARRAY(&self->run->pool, h, shape.nyquist_bin + 1));
    CS_TRY(CS_HOST_ARRAY(&self->run->pool, self->segment, 2 * (int64_t)shape.nyquist_bin));
    self->filter = (cs_snr_template){h, cs_waveform_band(&templ, shape), shape};
    return cs_waveform_spectrum(&templ, shape, h);
}

static cs_status open_strain(tracing *self) {
    cs_job_run *run = self->run;
    cs_device_request device = cs_options_device(run->options);
    device.kind = CS_DEVICE_CPU;
    CS_TRY(cs_device_open(&device, &self->cpu));
    const cs_strain_request request = {.options = &self->strain_options,
                                       .threads = self->cpu->threads,
                                       .should_stop = run->queue.stopping,
                                       .context = run->queue.context};
    CS_TRY(cs_strain_open(self->inputs[0].source, &request, &self->strain));
    const cs_strain_plan *plan = cs_strain_plan_of(self->strain);
    const int32_t rate = self->strain_options.condition.sample_rate;
    if (plan->analysed_seconds * rate > MOST_SAMPLES)
        return cs_fail(CS_BAD_INPUT,
                       "the SNR series would last %lld s, and the limit is %d s; give "
                       "--gps-start-time and --gps-end-time",
                       (long long)plan->analysed_seconds, MOST_SAMPLES / rate);
    CS_TRY(cs_campaign_load(&self->options.search.injections, &self->strain_options, plan,
                            self->cpu->threads, &self->campaign));
    self->hooks = cs_campaign_hooks(&self->campaign);
    return cs_strain_reader_create(self->strain, self->cpu, &self->hooks, &self->reader);
}

static cs_status trace_segment(tracing *self, int32_t index) {
    const cs_chunk *chunk = &self->chunk;
    const cs_segment *segment = &chunk->segments[index];
    const int64_t bins = self->filter.shape.nyquist_bin + 1;
    const int64_t most = self->count + segment->analyse_end - segment->analyse_begin;
    CS_TRY(cs_snr_series(self->cpu, &self->filter, chunk->spectra + index * bins,
                         chunk->inverse_psds + segment->psd * bins, self->segment));
    CS_TRY(CS_GROW_HOST_ARRAY(&self->run->pool, self->times, most));
    CS_TRY(CS_GROW_HOST_ARRAY(&self->run->pool, self->snrs, most));
    for (int32_t i = segment->analyse_begin; i < segment->analyse_end; i++) {
        const double time = (double)(segment->first_sample + i) / chunk->sample_rate;
        if (cs_intervals_find(self->inputs[0].allowed, time) < 0)
            continue;
        self->times[self->count] = time;
        self->snrs[self->count++] = self->segment[i];
    }
    return cs_job_poll(self->run);
}

static cs_status trace(tracing *self, const chirpsieve_table *template_row) {
    cs_job_run *run = self->run;
    int detector_count = 0;
    CS_TRY(cs_job_network(run, self->inputs, &detector_count));
    if (detector_count > 1)
        return cs_fail(CS_BAD_INPUT, "an SNR series is of one detector, not of %s and %s",
                       self->inputs[0].detector, self->inputs[1].detector);
    cs_named_columns columns;
    CS_TRY(cs_table_as_columns(template_row, &run->pool, &columns));
    CS_TRY(settle_options(self, cs_bank_in_memory(&columns)));
    CS_TRY(make_filter(self, cs_bank_in_memory(&columns)));
    CS_TRY(open_strain(self));
    const cs_strain_plan *plan = cs_strain_plan_of(self->strain);
    for (int32_t c = 0; c < plan->chunk_count; c++) {
        cs_stage_times times = {0};
        CS_TRY(cs_strain_read_chunk(self->reader, &plan->chunks[c], &self->chunk, &times));
        for (int32_t s = 0; s < self->chunk.segment_count; s++)
            CS_TRY(trace_segment(self, s));
        cs_job_report_share(run, (c + 1.0) / plan->chunk_count);
    }
    CS_TRY(cs_table_add(run->result, "", "time", CHIRPSIEVE_FLOAT64, self->times, self->count));
    CS_TRY(cs_table_add(run->result, "", "snr", CHIRPSIEVE_COMPLEX64, self->snrs, self->count));
    return cs_job_describe_result(run, plan->detector);
}

static cs_status run_snr_series(cs_job_run *run, const void *template_row) {
    tracing self = {.run = run};
    const cs_status status = trace(&self, template_row);
    cs_pool_release(&self.chunk.pool);
    cs_strain_reader_destroy(self.reader);
    cs_pool_release(&self.campaign.pool);
    if (self.strain)
        cs_strain_close(self.strain);
    cs_pool_release(&self.bank.pool);
    cs_device_close(self.cpu);
    return status;
}

chirpsieve_status chirpsieve_snr_series(const chirpsieve_job *job,
                                        const chirpsieve_table *template_row,
                                        chirpsieve_table **series) {
    const cs_job_call call = {.options = &cs_detect_option_table, .work = run_snr_series};
    return cs_job_execute(job, call, template_row, series);
}
