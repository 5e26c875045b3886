#include "base/random.h"
#include "lib/condition/layout.h"
#include "tests/support/harness.h"

static int pick(cs_random *random, int least, int most) {
    return least + (int)(cs_random_uniform(random) * (most - least + 1));
}

static cs_condition_settings random_settings(cs_random *random) {
    cs_condition_settings s = {.sample_rate = 8, .psd_segment_length = 2, .psd_segment_stride = 1};
    s.pad_data = pick(random, 0, 8);
    s.segment_start_pad = pick(random, 0, 40);
    s.segment_end_pad = pick(random, 0, 10);
    s.segment_length = s.segment_start_pad + s.segment_end_pad + pick(random, 4, 60);
    s.chunk_length = s.segment_length + pick(random, 0, 300);
    s.psd_num_segments = pick(random, 0, 3);
    s.allow_zero_padding = pick(random, 0, 1);
    return s;
}

/* Returns the sample at which the chunk stops giving triggers. */
static int64_t check_segments(const cs_condition_settings *s, const cs_chunk_layout *chunk,
                              int64_t next) {
    const int64_t rate = s->sample_rate;
    int64_t previous_window = 0;
    for (int32_t i = 0; i < chunk->segment_count; i++) {
        const cs_segment segment = cs_lay_out_segment(s, chunk, i);
        assert_int_equal(segment.first_sample + segment.analyse_begin, next);
        assert_in_range(segment.analyse_begin, s->segment_start_pad * rate,
                        segment.analyse_end - 1);
        assert_true(segment.analyse_end <= (s->segment_length - s->segment_end_pad) * rate);
        next = segment.first_sample + segment.analyse_end;
        const cs_psd_window window = cs_psd_window_for(s, chunk, &segment);
        assert_in_range(window.first, previous_window,
                        cs_span_length(chunk->data) * rate - window.count);
        previous_window = window.first;
    }
    return next;
}

static void check_stretch(const cs_condition_settings *s, cs_span data, cs_span analysed) {
    int64_t next = analysed.start * s->sample_rate, claimed = data.start - s->pad_data,
            segments = 0;
    for (int32_t i = 0; i < cs_chunk_count(s, data, analysed); i++) {
        const cs_chunk_layout chunk = cs_lay_out_chunk(s, data, analysed, i);
        const cs_span needed = cs_span_overlap(
            cs_span_widen(chunk.analysed, s->segment_start_pad, s->segment_end_pad), data);
        assert_in_range(chunk.data.start, data.start, needed.start);
        assert_in_range(chunk.data.end, needed.end, data.end);
        assert_int_equal(cs_span_length(chunk.data), CS_MIN(s->chunk_length, cs_span_length(data)));
        assert_int_equal(chunk.claimed.start, claimed);
        claimed = chunk.claimed.end;
        next = check_segments(s, &chunk, next);
        segments += chunk.segment_count;
    }
    assert_int_equal(next, analysed.end * s->sample_rate);
    assert_int_equal(claimed, data.end + s->pad_data);
    const int64_t width = s->segment_length - s->segment_start_pad - s->segment_end_pad;
    assert_true(segments <= cs_divide_up(cs_span_length(analysed), width));
}

static void every_sample_is_analysed_once_with_its_pads(void **state) {
    (void)state;
    cs_random random = {7};
    for (int trial = 0; trial < 3000; trial++) {
        const cs_condition_settings s = random_settings(&random);
        const cs_span data = {1400000000, 1400000000 + s.segment_length + pick(&random, 0, 1500)};
        cs_span analysed = cs_analysable(&s, data);
        if (trial % 2) {
            analysed.start += pick(&random, 0, (int)cs_span_length(analysed) - 1);
            analysed.end -= pick(&random, 0, (int)cs_span_length(analysed) - 1);
        }
        check_stretch(&s, data, analysed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_is_analysed_once_with_its_pads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
