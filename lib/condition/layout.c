#include "lib/condition/layout.h"

#include "lib/condition/gating.h"
#include "lib/condition/variation.h"
#include "lib/units.h"

/* Seconds that one segment can analyse. */
static int64_t segment_width(const cs_condition_settings *settings) {
    return settings->segment_length - settings->segment_start_pad - settings->segment_end_pad;
}

int64_t cs_shortest_data(const cs_condition_settings *s, bool estimates_psd, const char **option) {
    const double psd =
        s->psd_segment_length + CS_MAX(s->psd_num_segments - 1, 0) * s->psd_segment_stride;
    const double variation =
        fmax(s->psdvar_psd_duration, 2 * CS_VARIATION_CROP + s->psdvar_segment);
    const struct {
        bool applies;
        double seconds;
        const char *option;
    } needs[] = {
        {!s->allow_zero_padding, s->segment_length, "--segment-length"},
        {estimates_psd, psd, s->psd_num_segments ? "--psd-num-segments" : "--psd-segment-length"},
        {s->autogating_threshold > 0, 2 * s->autogating_pad + CS_AUTOGATING_PSD_SECONDS,
         "--autogating-pad"},
        {s->psdvar_segment > 0, variation, "PSD variation"},
        {true, 2.0 * s->taper_data, "--taper-data"},
    };
    int64_t shortest = 1;
    *option = "--pad-data";
    for (int i = 0; i < CS_COUNT_OF(needs); i++)
        if (needs[i].applies && -cs_whole(-needs[i].seconds) > shortest) {
            shortest = -cs_whole(-needs[i].seconds);
            *option = needs[i].option;
        }
    return shortest;
}

cs_span cs_analysable(const cs_condition_settings *settings, cs_span data) {
    return settings->allow_zero_padding
               ? data
               : cs_span_widen(data, -settings->segment_start_pad, -settings->segment_end_pad);
}

int32_t cs_chunk_count(const cs_condition_settings *settings, cs_span data, cs_span analysed) {
    if (cs_span_length(data) <= settings->chunk_length)
        return 1;
    const int64_t width = segment_width(settings);
    const int64_t per_chunk = (settings->chunk_length - settings->segment_length) / width + 1;
    return cs_divide_up(cs_divide_up(cs_span_length(analysed), width), per_chunk);
}

cs_chunk_layout cs_lay_out_chunk(const cs_condition_settings *settings, cs_span data,
                                 cs_span analysed, int32_t index) {
    const int64_t chunks = cs_chunk_count(settings, data, analysed),
                  width = segment_width(settings);
    const int64_t seconds = cs_span_length(analysed), segments = cs_divide_up(seconds, width);
    cs_chunk_layout chunk = {
        .analysed = {analysed.start + index * segments / chunks * seconds / segments,
                     analysed.start + (index + 1) * segments / chunks * seconds / segments}};
    chunk.segment_count = cs_divide_up(cs_span_length(chunk.analysed), width);
    chunk.claimed = cs_span_widen(data, settings->pad_data, settings->pad_data);
    if (index > 0)
        chunk.claimed.start = chunk.analysed.start;
    if (index < chunks - 1)
        chunk.claimed.end = chunk.analysed.end;

    /* Centre the data on what the segments cover, as far as the stretch allows. */
    const int64_t end = chunk.analysed.end + settings->segment_end_pad;
    const int64_t start =
        CS_MIN(chunk.analysed.start - settings->segment_start_pad, end - settings->segment_length);
    const int64_t length = CS_MIN(settings->chunk_length, cs_span_length(data));
    const int64_t centred = start - (length - (end - start)) / 2;
    chunk.data.start = CS_MAX(data.start, CS_MIN(centred, data.end - length));
    chunk.data.end = chunk.data.start + length;
    return chunk;
}

cs_segment cs_lay_out_segment(const cs_condition_settings *settings, const cs_chunk_layout *chunk,
                              int32_t index) {
    const int64_t stride = cs_divide_up(cs_span_length(chunk->analysed), chunk->segment_count);
    const int64_t begin = chunk->analysed.start + index * stride, rate = settings->sample_rate;
    const bool last = index == chunk->segment_count - 1;
    const int64_t end = last ? chunk->analysed.end : begin + stride;
    const int64_t start = last ? end + settings->segment_end_pad - settings->segment_length
                               : begin - settings->segment_start_pad;
    return (cs_segment){start * rate, (begin - start) * rate, (end - start) * rate, 0};
}

cs_psd_window cs_psd_window_for(const cs_condition_settings *settings, const cs_chunk_layout *chunk,
                                const cs_segment *segment) {
    const int64_t rate = settings->sample_rate, total = cs_span_length(chunk->data) * rate;
    const int64_t length = cs_whole(settings->psd_segment_length * rate);
    const int64_t stride = cs_whole(settings->psd_segment_stride * rate);
    const int64_t by_default = CS_MIN(total / stride - 1, (total - length) / stride + 1);
    const int64_t periodograms =
        settings->psd_num_segments ? settings->psd_num_segments : CS_MAX(by_default, 1);
    const int64_t count = (periodograms - 1) * stride + length;
    const int64_t windows = 2 * (total - 1) / count, spacing = (total - count) / windows;

    const int64_t begin = segment->first_sample - chunk->data.start * rate;
    const int64_t end = begin + settings->segment_length * rate;
    int64_t best = 0, most = INT64_MIN;
    for (int64_t window = 0; window < windows; window++) {
        const int64_t first = window == windows - 1 ? total - count : window * spacing;
        const int64_t overlap = CS_MIN(end, first + count) - CS_MAX(begin, first);
        if (overlap > most) {
            most = overlap;
            best = first;
        }
    }
    return (cs_psd_window){best, count};
}

int32_t cs_psd_count(const cs_condition_settings *settings, const cs_chunk_layout *chunk) {
    int32_t count = 0;
    int64_t previous = -1;
    for (int32_t i = 0; i < chunk->segment_count; i++) {
        const cs_segment segment = cs_lay_out_segment(settings, chunk, i);
        const int64_t first = cs_psd_window_for(settings, chunk, &segment).first;
        count += first != previous;
        previous = first;
    }
    return count;
}
