#include "lib/simulate/campaign.h"

#include <math.h>
#include <stdlib.h>

#include "lib/waveform/binary.h"

/* --filter-inj-only keeps segments whose analysed part is this many seconds from an injection. */
static const double segment_reach = 8;

static int by_time(const void *a, const void *b) {
    const double first = ((const cs_injection *)a)->time, second = ((const cs_injection *)b)->time;
    return (first > second) - (first < second);
}

void cs_campaign_start(cs_campaign *campaign) {
    cs_injections *list = &campaign->injections;
    for (int64_t i = 0; i < list->count; i++)
        list->items[i].distance *= campaign->options.injection_scale_factor;
    qsort(list->items, list->count, sizeof *list->items, by_time);
}

/* The injections from `start` to `end`, both included. */
static cs_injections between(const cs_campaign *campaign, double start, double end) {
    cs_injection *items = campaign->injections.items;
    const int64_t count = campaign->injections.count;
    int64_t first = 0, last = count;
    while (first < last) {
        const int64_t middle = (first + last) / 2;
        if (items[middle].time < start)
            first = middle + 1;
        else
            last = middle;
    }
    while (last < count && items[last].time <= end)
        last++;
    return (cs_injections){items + first, last - first};
}

static cs_injections near_segment(const cs_campaign *campaign, double start) {
    const double buffer = campaign->options.seg_buffer;
    return between(campaign, start - buffer, start + campaign->segment_length + buffer);
}

static cs_status add_signals(void *context, int64_t start, int32_t sample_rate, int64_t count,
                             double *strain) {
    const cs_campaign *campaign = context;
    return cs_injections_add(campaign->injections, campaign->detector, start, sample_rate, count,
                             campaign->threads, strain);
}

static bool keep_segment(void *context, int32_t sample_rate, cs_segment *segment) {
    const cs_campaign *campaign = context;
    const double start = (double)segment->first_sample / sample_rate;
    if (campaign->options.chirp_time_window > 0 && near_segment(campaign, start).count == 0)
        return false;
    const double from = start + (double)segment->analyse_begin / sample_rate - segment_reach;
    const double to = start + (double)segment->analyse_end / sample_rate + segment_reach;
    return !campaign->options.filter_inj_only ||
           between(campaign, nextafter(fmax(from, (double)campaign->analysed.start), INFINITY),
                   nextafter(fmin(to, (double)campaign->analysed.end), 0))
                   .count > 0;
}

cs_chunk_hooks cs_campaign_hooks(cs_campaign *campaign) {
    if (!campaign->options.injection_file)
        return (cs_chunk_hooks){0};
    return (cs_chunk_hooks){.add_signals =
                                campaign->options.do_not_inject_from_file ? NULL : add_signals,
                            .keep_segment = keep_segment,
                            .context = campaign};
}

/* The Newtonian chirp time, tau 0. */
static double chirp_time(const cs_template *source, double frequency) {
    const double speed = cbrt(CS_PI * cs_total_seconds(source) * frequency);
    return 5 * cs_total_seconds(source) / (256 * cs_symmetric_ratio(source) * pow(speed, 8));
}

static bool could_find(const cs_campaign *campaign, const cs_template *templ, cs_injections among) {
    const double own = chirp_time(templ, campaign->chirp_time_frequency);
    for (int64_t i = 0; i < among.count; i++)
        if (!cs_injection_is_glitch(&among.items[i]) &&
            fabs(chirp_time(&among.items[i].binary.source, campaign->chirp_time_frequency) - own) <=
                campaign->options.chirp_time_window)
            return true;
    return false;
}

typedef struct {
    const cs_campaign *campaign;
    cs_injections near;
} thinning_rule;

static bool could_find_any(const void *context, const cs_template *templ) {
    const thinning_rule *rule = context;
    return could_find(rule->campaign, templ, rule->near);
}

cs_status cs_campaign_thin_bank(const cs_campaign *campaign, cs_bank *bank) {
    if (campaign->options.chirp_time_window <= 0)
        return CS_OK;
    const double reach = campaign->segment_length + campaign->options.seg_buffer;
    const thinning_rule rule = {campaign,
                                between(campaign, (double)campaign->analysed.start - reach,
                                        (double)campaign->analysed.end + reach)};
    return cs_bank_thin(bank, could_find_any, &rule);
}

int64_t cs_campaign_cut_by_chirp_time(const cs_campaign *campaign, const cs_chunk *chunk,
                                      const cs_bank *bank, cs_trigger *triggers, int64_t count) {
    if (campaign->options.chirp_time_window <= 0)
        return count;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const cs_segment *segment = chunk->segments;
        while (segment + 1 < chunk->segments + chunk->segment_count &&
               triggers[i].sample >= segment->first_sample + segment->analyse_end)
            segment++;
        const double start = (double)segment->first_sample / chunk->sample_rate;
        const cs_template templ = cs_bank_template(bank, triggers[i].templ);
        if (could_find(campaign, &templ, near_segment(campaign, start)))
            triggers[kept++] = triggers[i];
    }
    return kept;
}

bool cs_campaign_keeps_time(const cs_campaign *campaign, double time) {
    const double window = campaign->options.injection_window;
    return window <= 0 ||
           between(campaign, nextafter(time - window, INFINITY), time + window).count;
}
