/* The follow-up's kernels, each against a plain version in double precision. */
#include <complex.h>

#include "kernels/shared/slide.h"
#include "lib/detect/sky.h"
#include "lib/detect/windows.h"
#include "lib/search/probe.h"
#include "lib/waveform/evaluate.h"
#include "tests/support/harness.h"
#include "tests/support/scene.h"

static double complex widen(cs_complex z) {
    return z.re + I * (double)z.im;
}

static double complex plain_series(const scene *world, const double complex *h, double sigmasq,
                                   double seconds) {
    const cs_spectrum_shape spectrum = cs_search_spectrum(&world->settings);
    const cs_band band = cs_waveform_band(world->templates, spectrum);
    double complex sum = 0;
    for (int32_t k = band.first_bin; k < band.end_bin; k++)
        sum += widen(world->chunk.spectra[k]) * conj(h[k]) *
               cexp(2 * CS_PI * I * k * spectrum.delta_f * seconds);
    return 4 * spectrum.delta_f * sum / sqrt(sigmasq);
}

static void check_series(int32_t rate, int32_t seconds, cs_device *device) {
    enum { RING_START = 19, RING_SECONDS = 8 };
    scene world = {.settings = {.sample_rate = rate,
                                .segment_samples = rate * seconds,
                                .low_frequency_cutoff = 30},
                   .random = cs_random_stream(5, 0)};
    scene_add_templates(&world, "IMRPhenomD", 15, 12, 0.01, 1);
    scene_make_noise(&world, 1, 1);
    scene_add_signal(&world, 0, 0, (RING_START + 0.01) * rate, 10);
    const cs_condition_settings condition = {.sample_rate = rate,
                                             .segment_length = seconds,
                                             .segment_start_pad = 8,
                                             .segment_end_pad = 4};
    const cs_ring ring = {.start = RING_START * CS_TICK_RATE,
                          .length = RING_SECONDS * CS_TICK_RATE};
    const cs_data_window window = cs_window_for(&condition, ring, 2);
    assert_int_equal(window.length, seconds / 2);

    cs_probe *probe = NULL;
    const cs_template_table *table = NULL;
    cs_windows windows = {.pool = {.device = device}, .settings = &condition};
    float sigmasq = 0;
    assert_ok(cs_probe_create(device, &world.settings, &probe));
    assert_ok(cs_probe_load_templates(probe, world.templates, 1, &table));
    assert_ok(cs_probe_load_segment(probe, 1, &world.chunk, 0, &sigmasq));
    assert_ok(cs_windows_load(&windows, 1, world.chunk.spectra));
    assert_ok(cs_windows_cut(&windows, 1, window));
    const cs_series_row row = cs_window_row(&windows, 1, window, 0, sigmasq);
    cs_series_job job = cs_window_series_job(&windows, window);
    cs_complex *series = NULL;
    job.count = 1;
    assert_ok(CS_UPLOAD_ARRAY(&windows.pool, job.rows, &row, 1));
    assert_ok(CS_DEVICE_ARRAY(&windows.pool, job.series, cs_series_piece(job.length) * job.length));
    assert_ok(CS_HOST_ARRAY(&world.pool, series, job.length));
    assert_ok(device->follow->make_series(device, table, &job));
    assert_ok(cs_download(device, series, job.series, job.length * sizeof *series));

    const cs_spectrum_shape spectrum = cs_search_spectrum(&world.settings);
    double complex *h = NULL;
    assert_ok(CS_HOST_ARRAY(&world.pool, h, spectrum.nyquist_bin + 1));
    assert_ok(cs_waveform_spectrum(world.templates, spectrum, h));
    for (int32_t from_start = -21; from_start < ring.length + 60;
         from_start += from_start < 40 ? 7 : 1171) {
        const int32_t tick = ring.start + from_start;
        const cs_slid_window at = {series + (tick - window.start * CS_TICK_RATE) / 2, tick, 0, 1};
        const double complex exact = plain_series(&world, h, sigmasq, (double)tick / CS_TICK_RATE);
        assert_close(cabs(widen(cs_window_value(at, 0)) - exact), 0, 0.03 + 0.01 * cabs(exact));
    }
    cs_point point = {.position = RING_START * rate - world.chunk.segments[0].analyse_begin};
    assert_ok(cs_probe_evaluate(probe, 1, true, &point, 1));
    assert_close(
        cabs(point.snr * cexp(I * point.phase) - plain_series(&world, h, sigmasq, RING_START)), 0,
        2e-3);
    cs_probe_destroy(probe);
    cs_pool_release(&windows.pool);
    cs_pool_release(&world.pool);
}

static void a_window_gives_the_whole_segments_series(void **state) {
    (void)state;
    for (int index = 0; test_device(index); index++)
        for (int32_t seconds = 32; seconds <= 48; seconds += 8) /* with odd factors too */
            check_series(1024 << (index + seconds / 8) % 3, seconds, test_device(index));
}

/* Made-up series: in each detector one peak, as a template of some 50 Hz of bandwidth gives. */
enum { SERIES_SECONDS = 4, SERIES_LENGTH = SERIES_SECONDS * CS_SERIES_RATE, SLIDES = 12 };
enum { LEAD_TICK = 2 * CS_TICK_RATE + 1001 };

typedef struct {
    int count, leader;
    double complex heights[CS_NETWORK_SIZE];
    double ticks[CS_NETWORK_SIZE], sigmas[CS_NETWORK_SIZE];
} peaks;

static const cs_ring test_ring = {CS_TICK_RATE, 2 * CS_TICK_RATE, SLIDES, 290, 256};

static double complex value_at(const peaks *made, int detector, double tick) {
    const double seconds = (tick - made->ticks[detector]) / CS_TICK_RATE;
    return made->heights[detector] *
           cexp(2 * CS_PI * I * 110 * seconds - pow(2 * CS_PI * 50 * seconds, 2) / 2);
}

static const cs_detector *site_of(int detector) {
    const cs_detector *site = NULL;
    assert_ok(cs_detector_find((const char *[]){"H1", "L1", "V1"}[detector], &site));
    return site;
}

/* By slide, the hits that reach the floor; returns their number. */
static uint32_t follow_above(cs_device *device, const peaks *made, float floor,
                             cs_hit hits[SLIDES + 1], double *volume) {
    cs_pool pool = {.device = device};
    const cs_detector *sites[] = {site_of(0), site_of(1), site_of(2)};
    cs_lead lead = {.peak_step = 1,
                    .detector = made->leader,
                    .tick = LEAD_TICK,
                    .ring = test_ring,
                    .power = pow(cabs(made->heights[made->leader]), 2)};
    cs_complex *series = NULL;
    assert_ok(CS_HOST_ARRAY(&pool, series, 2 * SERIES_LENGTH));
    for (int k = 0, row = 0; k < made->count; row += k++ != made->leader) {
        lead.sigmas[k] = made->sigmas[k];
        for (int i = 0; i < (k == made->leader ? CS_PEAK_VALUES : SERIES_LENGTH); i++) {
            const double complex z =
                value_at(made, k, k == made->leader ? LEAD_TICK + i - CS_PEAK_SIDE : 2 * i);
            (k == made->leader ? lead.peak : series + row * SERIES_LENGTH)[i] =
                cabs(z) > 1e-6 ? cs_make_complex(creal(z), cimag(z)) : cs_make_complex(0, 0);
        }
    }
    const float gains[SERIES_SECONDS] = {1, 1, 1, 1};
    float floors[SLIDES + 1];
    for (int slide = 0; slide <= SLIDES; slide++)
        floors[slide] = floor;
    cs_follow_job job = {.lead_count = 1, .most_slides = SLIDES, .series_length = SERIES_LENGTH};
    assert_ok(cs_sky_draw(&pool, sites, made->count, &job.sky, volume));
    assert_ok(CS_UPLOAD_ARRAY(&pool, job.leads, &lead, 1));
    assert_ok(CS_UPLOAD_ARRAY(&pool, job.series, series, 2 * SERIES_LENGTH));
    assert_ok(CS_UPLOAD_ARRAY(&pool, job.floors, floors, SLIDES + 1));
    for (int k = 0; k < made->count; k++)
        assert_ok(CS_UPLOAD_ARRAY(&pool, job.gains[k], gains, SERIES_SECONDS));
    assert_ok(CS_DEVICE_ARRAY(&pool, job.hits, SLIDES + 1));
    uint32_t count = 0;
    cs_hit found[SLIDES + 1];
    assert_ok(CS_UPLOAD_ARRAY(&pool, job.hit_count, &count, 1));
    assert_ok(device->follow->scan(device, &job));
    assert_ok(cs_download(device, &count, job.hit_count, sizeof count));
    assert_ok(device->follow->score(device, &job, count));
    assert_ok(cs_download(device, found, job.hits, sizeof found));
    for (uint32_t i = 0; i < count; i++)
        hits[found[i].slide] = found[i];
    cs_pool_release(&pool);
    return count;
}

static void follow(cs_device *device, const peaks *made, cs_hit hits[SLIDES + 1], double *volume) {
    assert_int_equal(follow_above(device, made, -INFINITY, hits, volume), SLIDES + 1);
}

/* ln Z less half the summed powers, from random sources with their exact delays. */
static double plain_coherence(const peaks *made) {
    enum { DIRECTIONS = 12000, ORIENTATIONS = 6 };
    cs_random random = cs_random_stream(9, 0);
    double sum = 0, one_detector = 0, norm = 0, power = 0;
    for (int k = 0; k < made->count; k++) {
        norm += pow(made->sigmas[k], 2);
        power += pow(cabs(made->heights[k]), 2);
    }
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const cs_sky_position sky = {2 * CS_PI * cs_random_uniform(&random),
                                     asin(2 * cs_random_uniform(&random) - 1),
                                     CS_PI * cs_random_uniform(&random)};
        cs_response seen[CS_NETWORK_SIZE];
        double complex z[CS_NETWORK_SIZE][CS_PEAK_VALUES];
        for (int k = 0; k < made->count; k++)
            seen[k] = cs_detector_response(site_of(k), sky, 1.2e9);
        for (int k = 0; k < made->count; k++)
            for (int i = 0; i < CS_PEAK_VALUES; i++)
                z[k][i] = value_at(made, k,
                                   LEAD_TICK + i - CS_PEAK_SIDE +
                                       (seen[k].delay - seen[made->leader].delay) * CS_TICK_RATE);
        for (int orientation = 0; orientation < ORIENTATIONS; orientation++) {
            const double c = 2 * cs_random_uniform(&random) - 1;
            double complex weights[CS_NETWORK_SIZE];
            double square = 0;
            for (int k = 0; k < made->count; k++) {
                const double complex response =
                    seen[k].plus * (1 + c * c) / 2 + I * seen[k].cross * c;
                one_detector += k == 0 ? pow(cabs(response), 3) : 0;
                weights[k] = made->sigmas[k] / sqrt(norm) * conj(response);
                square += pow(cabs(weights[k]), 2);
            }
            for (int i = 0; i < CS_PEAK_VALUES; i++) {
                double complex coherent = 0;
                for (int k = 0; k < made->count; k++)
                    coherent += weights[k] * z[k][i];
                const double x = cabs(coherent) / sqrt(square);
                sum += pow(square, 1.5) * 192 * exp((x * x - power) / 2) / pow(fmax(x, 4), 5);
            }
        }
    }
    return log(sum / one_detector * 1000 / CS_TICK_RATE);
}

static void the_score_is_the_average_over_sources(void **state) {
    (void)state;
    const peaks cases[] = {
        {2, 0, {6, -5}, {LEAD_TICK, LEAD_TICK + 9.3}, {1, 1}},
        {2, 1, {4 * I, 6.5}, {LEAD_TICK - 14, LEAD_TICK}, {0.6, 1}},
        {2, 0, {6, 4}, {LEAD_TICK, LEAD_TICK + 3}, {1, 1}}, /* out of phase for these two */
        {3, 1, {-5, 6, 2 * I}, {LEAD_TICK + 6, LEAD_TICK, LEAD_TICK + 20}, {0.9, 1, 0.4}}};
    double expected[CS_COUNT_OF(cases)];
    for (int i = 0; i < CS_COUNT_OF(cases); i++) {
        expected[i] = plain_coherence(&cases[i]);
        for (int index = 0; test_device(index) && (index == 0 || i == 0); index++) {
            cs_hit hits[SLIDES + 1];
            double volume = 0;
            follow(test_device(index), &cases[i], hits, &volume);
            /* Few of the draws are like the one source in 200 that is out of phase. */
            assert_close(hits[0].coherence + log(volume), expected[i], i == 2 ? 1 : 0.1);
            for (int k = 0; k < cases[i].count; k++)
                assert_close(hits[0].ticks[k], cases[i].ticks[k], 0.5);
        }
    }
    assert_true(expected[0] > expected[2] + 2);
}

/* The late slides wrap round the ring, and with three detectors pass its half turn. */
static void a_slide_is_scored_exactly_as_real_time(void **state) {
    (void)state;
    for (int count = 2; count <= 3; count++) {
        peaks made = {
            count, count - 2, {-5, 6, 3 * I}, {LEAD_TICK, LEAD_TICK, LEAD_TICK}, {1, 1, 0.5}};
        cs_hit real[SLIDES + 1], slid[SLIDES + 1];
        double volume = 0;
        follow(test_device(0), &made, real, &volume);
        const int slide = 9;
        for (int k = 0; k < count; k++)
            made.ticks[k] =
                test_ring.start + (LEAD_TICK - test_ring.start + test_ring.length +
                                   (k - made.leader) * (256 + 8 * 290 + (count == 3 ? 256 : 0))) %
                                      test_ring.length;
        follow(test_device(0), &made, slid, &volume);
        assert_true(slid[slide].coherence == real[0].coherence &&
                    slid[slide].bound == real[0].bound);
        for (int other = 0; other <= SLIDES; other++)
            assert_true(other == slide || slid[other].bound < slid[slide].bound - 5);
    }
}

/* Wherever in its window the other detector's peak lies. */
static void the_scan_keeps_just_what_reaches_the_floor(void **state) {
    (void)state;
    for (int index = 0; test_device(index); index++)
        for (int delay = -22; delay <= 22; delay += 22) {
            const peaks made = {2, 0, {6, 5}, {LEAD_TICK, LEAD_TICK + delay}, {1, 1}};
            cs_hit hits[SLIDES + 1];
            double volume = 0;
            follow(test_device(index), &made, hits, &volume);
            const float bound = hits[0].bound;
            assert_int_equal(follow_above(test_device(index), &made, bound, hits, &volume), 1);
            assert_int_equal(follow_above(test_device(index), &made, bound + 0.01f, hits, &volume),
                             0);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_gives_the_whole_segments_series),
        cmocka_unit_test(the_score_is_the_average_over_sources),
        cmocka_unit_test(a_slide_is_scored_exactly_as_real_time),
        cmocka_unit_test(the_scan_keeps_just_what_reaches_the_floor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
