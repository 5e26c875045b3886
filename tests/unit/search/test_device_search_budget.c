/* The false-dismissal budget, through conditioning, groups, filters, screen and exact step.
 *
 * The bank has a production bank's kinds of template, some with start frequencies of their own. The
 * noise is like O3's, and in every other chunk steeper; its PSD is measured before the signals go
 * in. Every segment then takes a train of one template's own signals, at the threshold's SNR and at
 * random fractional times and phases. At the default budget of 1e-3, CHIRPSIEVE_TEST_FULL gives
 * enough signals to expect 20 losses; CHIRPSIEVE_TEST_PROOF, 50 of each kind, in the production
 * workload's segments and O3's noise alone. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/gwosc_writer.h"
#include "io/scratch_folder.h"
#include "io/strain.h"
#include "kernels/cpu/fft.h"
#include "lib/simulate/noise.h"
#include "lib/waveform/evaluate.h"
#include "tests/support/harness.h"
#include "tests/support/o3_noise.h"
#include "tests/support/scene.h"

enum { RATE = 2048, SPACING = 3 * RATE / 2, NEAR = RATE / 20, KINDS = 4, BUDGETS = 2 };
static const double THRESHOLD = 5.5, LOW_HERTZ = 20, BUDGET[BUDGETS] = {1e-2, 1e-3};
static const char *const KIND[KINDS] = {"BNS", "NSBH", "BBH", "heavy BBH"};

typedef struct {
    int segment_length, start_pad, end_pad, chunk_seconds, chunks, cluster_size, rounds;
    double lightest_mass, bns_start, nsbh_start; /* solar masses; Hz */
    int least_signals;                           /* of each kind */
} scale;

static const scale SANITIZED = {64, 20, 4, 200, 2, 6, 4, 2.4, 35, 30, 80};
static const scale QUICK = {64, 20, 4, 400, 2, 6, 4, 2.4, 35, 30, 200};
static const scale FULL = {64, 20, 4, 2000, 2, 6, 16, 2.4, 35, 30, 5000};
static const scale PROOF = {512, 144, 16, 5800, 1, 8, 120, 1.1, 27, 20, 50000};

typedef struct {
    scale size;
    scene world;
    cs_complex *waveforms; /* a row for each template */
    int32_t first_of_kind[KINDS + 1];
    scene_searcher unscreened, screened[BUDGETS];
    int64_t reported[KINDS], lost[KINDS][BUDGETS];
    int64_t noise_triggers, noise_removed[BUDGETS];
} campaign;

static double steep_wall(double f) {
    return 1e-47 * (1 + pow(60 / f, 6) + pow(f / 500, 2));
}

static void write_noise(const scale *size, int index, const char *folder, char path[PATH_MAX]) {
    cs_pool pool = {0};
    const cs_noise_curve curve = index % 2
                                     ? (cs_noise_curve){.name = "steep", .formula = steep_wall}
                                     : o3_noise_curve(&pool);
    const cs_gwosc_header header = {"H1", "", 1000000000 + 10000 * index, size->chunk_seconds,
                                    RATE};
    const int64_t samples = header.duration * RATE;
    const cs_detector *detector = NULL;
    cs_noise noise;
    cs_hdf file = {0};
    double *strain = NULL;
    assert_ok(cs_detector_find(header.detector, &detector));
    assert_ok(CS_HOST_ARRAY(&pool, strain, samples));
    assert_ok(cs_noise_make(&pool, &curve, 10, RATE, 7, &noise));
    assert_ok(
        cs_noise_fill(&noise, detector, header.start, samples, test_device(0)->threads, strain));
    assert_ok(cs_gwosc_path(folder, &header, path));
    assert_ok(cs_gwosc_create(path, &header, &file));
    assert_ok(cs_gwosc_write(&file, 0, samples, strain));
    assert_ok(cs_hdf_commit(&file));
    cs_hdf_close(&file);
    cs_pool_release(&pool);
}

static void condition_noise(const scale *size, int index, cs_chunk *chunk) {
    char folder[PATH_MAX], path[PATH_MAX];
    assert_ok(cs_scratch_folder_make(folder));
    write_noise(size, index, folder, path);
    const char *files[] = {path};
    const cs_strain_options options = {.frame_files = {files, 1},
                                       .condition = {.sample_rate = RATE,
                                                     .low_frequency_cutoff = LOW_HERTZ,
                                                     .strain_high_pass = 15,
                                                     .pad_data = 8,
                                                     .segment_length = size->segment_length,
                                                     .segment_start_pad = size->start_pad,
                                                     .segment_end_pad = size->end_pad,
                                                     .chunk_length = size->chunk_seconds,
                                                     .psd_segment_length = size->end_pad,
                                                     .psd_segment_stride = size->end_pad / 2.0,
                                                     .psd_inverse_length = size->end_pad}};
    cs_strain *strain = NULL;
    cs_strain_reader *reader = NULL;
    cs_stage_times times = {0};
    assert_ok(cs_strain_open(cs_strain_files, &(cs_strain_request){.options = &options}, &strain));
    assert_ok(cs_strain_reader_create(strain, test_device(0), NULL, &reader));
    assert_ok(cs_strain_read_chunk(reader, cs_strain_plan_of(strain)->chunks, chunk, &times));
    cs_strain_reader_destroy(reader);
    cs_strain_close(strain);
    cs_scratch_folder_remove(folder);
}

/* One segment's signals: number i ends within a sample after sample_of(i). */
typedef struct {
    int32_t templ, first_sample, count;
    cs_random random;
} train;

static int32_t sample_of(const train *signals, int32_t i) {
    return signals->first_sample + i * SPACING + i * i * 37 % (SPACING / 4);
}

static void make_waveforms(campaign *state) {
    scene *world = &state->world;
    const int64_t row = world->settings.segment_samples / 2 + 1;
    double complex *h = NULL;
    assert_ok(CS_HOST_ARRAY(&world->pool, h, row));
    assert_ok(CS_HOST_ARRAY(&world->pool, state->waveforms, world->template_count * row));
    for (int32_t templ = 0; templ < world->template_count; templ++) {
        assert_ok(cs_waveform_spectrum(&world->templates[templ],
                                       cs_search_spectrum(&world->settings), h));
        for (int64_t k = 0; k < row; k++)
            state->waveforms[templ * row + k] = cs_make_complex(creal(h[k]), cimag(h[k]));
    }
}

static bool add_train(const campaign *state, train *signals, const float *inverse_psd,
                      cs_complex *spectrum) {
    const int32_t samples = state->world.settings.segment_samples;
    const cs_spectrum_shape shape = cs_search_spectrum(&state->world.settings);
    const cs_complex *h = state->waveforms + (int64_t)signals->templ * (samples / 2 + 1);
    cs_pool pool = {0};
    cs_complex *impulses = NULL;
    bool made = CS_HOST_ARRAY(&pool, impulses, 2 * samples) == CS_OK;
    for (int32_t i = 0; made && i < signals->count; i++) {
        const double phase = 2 * CS_PI * cs_random_uniform(&signals->random);
        impulses[sample_of(signals, i)] = cs_make_complex(cos(phase), sin(phase));
    }
    made = made && cs_cpu_fft_row(CS_FFT_FORWARD, samples, impulses, impulses + samples) == CS_OK;
    double sigmasq = 0;
    for (int32_t k = 0; made && k < samples / 2; k++)
        sigmasq += 4 * shape.delta_f * cs_power(h[k]) * inverse_psd[k];
    const double complex step =
        cexp(-2 * CS_PI * I * cs_random_uniform(&signals->random) / samples);
    double complex factor = THRESHOLD / sqrt(sigmasq);
    for (int32_t k = 0; made && k < samples / 2; k++, factor *= step) {
        const double complex one = factor * (h[k].re + h[k].im * I) * inverse_psd[k];
        spectrum[k] = cs_add(spectrum[k], cs_multiply(impulses[samples + k],
                                                      cs_make_complex(creal(one), cimag(one))));
    }
    cs_pool_release(&pool);
    return made;
}

static bool holds(trigger_list list, const cs_trigger *trigger) {
    return bsearch(trigger, list.triggers, list.count, sizeof *trigger, cs_trigger_order) != NULL;
}

static bool is_signal(const cs_chunk *chunk, const train *trains, const cs_trigger *trigger) {
    for (int32_t s = 0; s < chunk->segment_count; s++) {
        const int64_t sample = trigger->sample - chunk->segments[s].first_sample;
        const int64_t i = (sample + NEAR - trains[s].first_sample) / SPACING;
        if (trains[s].templ == trigger->templ && i >= 0 && i < trains[s].count &&
            llabs(sample - sample_of(&trains[s], i)) <= NEAR)
            return true;
    }
    return false;
}

/* Without trains, every trigger counts as noise. */
static void count_losses(campaign *state, const cs_chunk *chunk, const train *trains) {
    cs_pool pool = {0};
    const trigger_list all = scene_searcher_run(&state->unscreened, &pool, chunk, NULL);
    for (int b = 0; b < BUDGETS; b++) {
        cs_stage_times times = {0};
        const trigger_list screened = scene_searcher_run(&state->screened[b], &pool, chunk, &times);
        assert_true(times.items[CS_STAGE_REFINE] < times.items[CS_STAGE_SCREEN] / 2);
        for (const cs_trigger *trigger = all.triggers; trigger < all.triggers + all.count;
             trigger++) {
            int kind = 0;
            while (trigger->templ >= state->first_of_kind[kind + 1])
                kind++;
            if (!trains) {
                state->noise_triggers += b == 0;
                state->noise_removed[b] += !holds(screened, trigger);
            } else if (is_signal(chunk, trains, trigger)) {
                state->reported[kind] += b == 0;
                state->lost[kind][b] += !holds(screened, trigger);
            }
        }
    }
    cs_pool_release(&pool);
}

static void run_round(campaign *state, const cs_chunk *noise, cs_chunk *copy, int kind) {
    scene *world = &state->world;
    const int64_t row = world->settings.segment_samples / 2 + 1;
    const int32_t first = state->first_of_kind[kind],
                  choices = state->first_of_kind[kind + 1] - first;
    train *trains = NULL;
    assert_ok(CS_HOST_ARRAY(&world->pool, trains, noise->segment_count));
    for (int32_t s = 0; s < noise->segment_count; s++) {
        const cs_segment *segment = &noise->segments[s];
        trains[s].random = cs_random_stream(cs_random_bits(&world->random), 0);
        trains[s].templ = first + cs_random_bits(&world->random) % choices;
        trains[s].first_sample = segment->analyse_begin + cs_random_bits(&world->random) % SPACING;
        trains[s].count = CS_MAX((segment->analyse_end - trains[s].first_sample) / SPACING, 0);
    }
    int failures = 0;
#pragma omp parallel for num_threads(test_device(0)->threads) reduction(+ : failures)
    for (int32_t s = 0; s < noise->segment_count; s++) {
        memcpy(copy->spectra + s * row, noise->spectra + s * row, row * sizeof *copy->spectra);
        failures +=
            !add_train(state, &trains[s], noise->inverse_psds + noise->segments[s].psd * row,
                       copy->spectra + s * row);
    }
    assert_int_equal(failures, 0);
    count_losses(state, copy, trains);
}

static void add_cluster(campaign *state, int kind, const char *model, double mass1, double mass2,
                        double start) {
    scene *world = &state->world;
    /* Heavier templates are shorter, so a group spans more of them. */
    const double scatter = fmin(1e-4 * pow(mass1 * mass2, 1.3), 0.3) + 0.002;
    world->settings.low_frequency_cutoff = start;
    scene_add_templates(world, model, mass1, mass2, scatter, state->size.cluster_size);
    world->settings.low_frequency_cutoff = LOW_HERTZ;
    state->first_of_kind[kind + 1] = world->template_count;
}

static void open_campaign(campaign *state) {
    const scale *size = &state->size;
    scene *world = &state->world;
    *world = (scene){.settings = {.sample_rate = RATE,
                                  .segment_samples = RATE * size->segment_length,
                                  .low_frequency_cutoff = LOW_HERTZ,
                                  .snr_threshold = THRESHOLD,
                                  .cluster_samples = RATE / 4},
                     .random = cs_random_stream(8, 0)};
    const double lightest = size->lightest_mass;
    add_cluster(state, 0, "SPAtmplt", lightest + 0.2, lightest, size->bns_start);
    add_cluster(state, 0, "SPAtmplt", lightest + 0.6, lightest, size->bns_start - 2);
    add_cluster(state, 1, "IMRPhenomD", 10, 1.4, size->nsbh_start);
    add_cluster(state, 2, "IMRPhenomD", 10, 8, LOW_HERTZ);
    add_cluster(state, 2, "IMRPhenomD", 35, 25, LOW_HERTZ);
    add_cluster(state, 3, "IMRPhenomD", 90, 70, LOW_HERTZ);
    scene_searcher_open(world, test_device(0), 8192, &state->unscreened);
    for (int b = 0; b < BUDGETS; b++) {
        world->settings.false_dismissal = BUDGET[b];
        scene_searcher_open(world, test_device(0), 8192, &state->screened[b]);
    }
}

/* The chance of at least `lost` losses in `tries`, were the share lost exactly the budget. */
static double chance_of_at_least(int64_t lost, int64_t tries, double budget) {
    double fewer = 0;
    for (int64_t k = 0; k < lost; k++)
        fewer += exp(lgamma(tries + 1) - lgamma(k + 1) - lgamma(tries - k + 1) + k * log(budget) +
                     (tries - k) * log1p(-budget));
    return 1 - fewer;
}

static void losses_stay_within_the_budget(void **unused) {
    (void)unused;
    campaign state = {.size = getenv("CHIRPSIEVE_TEST_PROOF")  ? PROOF
                              : getenv("CHIRPSIEVE_TEST_FULL") ? FULL
                              : TEST_SANITIZED                 ? SANITIZED
                                                               : QUICK};
    open_campaign(&state);
    make_waveforms(&state);
    for (int index = 0; index < state.size.chunks; index++) {
        cs_chunk noise = {0};
        condition_noise(&state.size, index, &noise);
        count_losses(&state, &noise, NULL);
        cs_chunk copy = noise;
        assert_ok(
            CS_HOST_ARRAY(&noise.pool, copy.spectra,
                          noise.segment_count * (state.world.settings.segment_samples / 2 + 1)));
        for (int round = 0; round < state.size.rounds; round++)
            run_round(&state, &noise, &copy, round % KINDS);
        cs_pool_release(&noise.pool);
    }
    for (int b = 0; b < BUDGETS; b++) {
        printf("budget %g: removed %lld of %lld noise triggers\n", BUDGET[b],
               (long long)state.noise_removed[b], (long long)state.noise_triggers);
        int64_t lost = 0, reported = 0;
        for (int kind = 0; kind < KINDS; kind++) {
            lost += state.lost[kind][b];
            reported += state.reported[kind];
            printf("budget %g: lost %lld of %lld %s signals\n", BUDGET[b],
                   (long long)state.lost[kind][b], (long long)state.reported[kind], KIND[kind]);
            assert_true(state.reported[kind] >= state.size.least_signals);
            assert_true(chance_of_at_least(state.lost[kind][b], state.reported[kind], BUDGET[b]) >
                        0.01);
        }
        assert_true(chance_of_at_least(lost, reported, BUDGET[b]) > 0.01);
        scene_searcher_close(&state.screened[b]);
    }
    scene_searcher_close(&state.unscreened);
    cs_pool_release(&state.world.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(losses_stay_within_the_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
