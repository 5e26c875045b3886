#include "kernels/cpu/filter/follow_up.h"

/* Allowances are this many standard deviations of the error. */
static const float caution = 4.5F;

static void fill_turns(double turns_per_block, cs_block_turns *turns) {
    for (int block = 0; block < CS_MAX_FOLLOW_UP_BLOCKS; block++) {
        turns->re[block] = (float)cos(2 * CS_PI * turns_per_block * block);
        turns->im[block] = (float)sin(2 * CS_PI * turns_per_block * block);
    }
}

void CS_VARIANT(cs_follow_up_prepare)(cs_screen_stage stage, int sweep_length,
                                      cs_follow_up *follow_up) {
    if (follow_up->sweep_length != sweep_length) {
        for (int hit = 0; hit < sweep_length / CS_FOLLOW_UP_BLOCK; hit++)
            fill_turns((double)hit * CS_FOLLOW_UP_BLOCK / sweep_length, &follow_up->to_hit[hit]);
        for (int i = 0; i < sweep_length; i++) {
            follow_up->bin_turns[i][0] = cs_fixed_factor(cos(2 * CS_PI * i / sweep_length));
            follow_up->bin_turns[i][1] = cs_fixed_factor(sin(2 * CS_PI * i / sweep_length));
        }
    }
    for (int step = 1; step <= CS_MAX_REACH; step++)
        fill_turns((double)step * CS_FOLLOW_UP_BLOCK / stage.length,
                   &follow_up->to_sample[step - 1]);
    follow_up->stage = stage;
    follow_up->sweep_length = sweep_length;
}

void CS_VARIANT(cs_follow_up_pack)(const cs_follow_up *follow_up, const cs_white_band *band,
                                   cs_follow_up_row *row) {
    const int blocks = follow_up->stage.bins / CS_FOLLOW_UP_BLOCK;
    float largest = 0, total = 0;
#pragma omp simd reduction(max : largest) reduction(+ : total)
    for (int block = 0; block < blocks; block++) {
        float power = 0;
        CS_UNROLL
        for (int i = 0; i < CS_FOLLOW_UP_BLOCK; i++)
            power += band->powers[block * CS_FOLLOW_UP_BLOCK + i];
        largest = CS_MAX(power, largest);
        total += power;
    }
    row->scale = cs_fixed_scale(largest, total);
    row->norm = sqrtf(total);
    int16_t fixed[2 * CS_MAX_SCREEN_BINS];
    cs_make_fixed(band, follow_up->stage.bins, row->scale, fixed);
    for (int group = 0; group < blocks / CS_SHORT_LANES; group++) {
#pragma omp simd
        for (int lane = 0; lane < CS_SHORT_LANES; lane++) {
            CS_UNROLL
            for (int i = 0; i < 2 * CS_FOLLOW_UP_BLOCK; i++)
                row->parts[group][i][lane] =
                    fixed[(group * CS_SHORT_LANES + lane) * 2 * CS_FOLLOW_UP_BLOCK + i];
        }
    }
}

CS_INLINE cs_shorts part_of(const cs_follow_up_row *row, int i, int part, int block) {
    return *(const cs_shorts *)row->parts[(unsigned)block / CS_SHORT_LANES][2 * i + part];
}

static void sum_blocks(const cs_follow_up *follow_up, const cs_follow_up_row *data,
                       const cs_follow_up_row *spectrum, int hit, cs_block_turns *restrict sums) {
    const int blocks = follow_up->stage.bins / CS_FOLLOW_UP_BLOCK;
    _Alignas(64) int16_t fixed[2][CS_MAX_FOLLOW_UP_BLOCKS];
    for (int block = 0; block < blocks; block += CS_SHORT_LANES) {
        cs_shorts sum_re = {0}, sum_im = {0};
        CS_UNROLL
        for (int i = 0; i < CS_FOLLOW_UP_BLOCK; i++) {
            const cs_shorts a = part_of(data, i, 0, block), b = part_of(data, i, 1, block);
            const cs_shorts c = part_of(spectrum, i, 0, block), d = part_of(spectrum, i, 1, block);
            const cs_shorts re = cs_times_fixed(a, c) - cs_times_fixed(b, d);
            const cs_shorts im = cs_times_fixed(a, d) + cs_times_fixed(b, c);
            const int32_t *turn = follow_up->bin_turns[i * hit & (follow_up->sweep_length - 1)];
            const cs_shorts cosine = cs_repeat_short(turn[0]), sine = cs_repeat_short(turn[1]);
            sum_re += i ? cs_times_fixed(re, cosine) - cs_times_fixed(im, sine) : re;
            sum_im += i ? cs_times_fixed(re, sine) + cs_times_fixed(im, cosine) : im;
        }
        *(cs_shorts *)&fixed[0][block] = sum_re;
        *(cs_shorts *)&fixed[1][block] = sum_im;
    }
    const cs_block_turns *turns =
        &follow_up->to_hit[hit & (follow_up->sweep_length / CS_FOLLOW_UP_BLOCK - 1)];
#pragma omp simd
    for (int block = 0; block < blocks; block++) {
        const float re = fixed[0][block], im = fixed[1][block];
        sums->re[block] = re * turns->re[block] - im * turns->im[block];
        sums->im[block] = re * turns->im[block] + im * turns->re[block];
    }
}

/* The larger power of the two samples `step` before and after the hit. */
CS_INLINE float power_beside(const cs_follow_up *follow_up, const cs_block_turns *sums, int step) {
    const cs_block_turns *turns = &follow_up->to_sample[step - 1];
    cs_floats terms[4] = {{0}};
    for (int block = 0; block < follow_up->stage.bins / CS_FOLLOW_UP_BLOCK;
         block += CS_FLOAT_LANES) {
        const cs_floats re = cs_load_floats(sums->re + block),
                        im = cs_load_floats(sums->im + block);
        const cs_floats cosine = cs_load_floats(turns->re + block);
        const cs_floats sine = cs_load_floats(turns->im + block);
        terms[0] += re * cosine;
        terms[1] += im * cosine;
        terms[2] += re * sine;
        terms[3] += im * sine;
    }
    float t[4];
    cs_sum_lanes(terms, t);
    return t[0] * t[0] + t[1] * t[1] + t[2] * t[2] + t[3] * t[3] +
           2 * fabsf(t[1] * t[2] - t[0] * t[3]);
}

CS_INLINE float power_at_hit(const cs_follow_up *follow_up, const cs_block_turns *sums) {
    cs_floats terms[4] = {{0}};
    for (int block = 0; block < follow_up->stage.bins / CS_FOLLOW_UP_BLOCK;
         block += CS_FLOAT_LANES) {
        terms[0] += cs_load_floats(sums->re + block);
        terms[1] += cs_load_floats(sums->im + block);
    }
    float t[4];
    cs_sum_lanes(terms, t);
    return t[0] * t[0] + t[1] * t[1];
}

bool CS_VARIANT(cs_follow_up_passes)(const cs_follow_up *follow_up, const cs_follow_up_row *data,
                                     const cs_follow_up_row *spectrum, int hit, float threshold) {
    const float scale = data->scale * spectrum->scale / CS_FIXED_ONE;
    if (scale == 0)
        return true;
    _Alignas(64) cs_block_turns sums;
    sum_blocks(follow_up, data, spectrum, hit, &sums);
    /* Each bin is rounded four times. Each step from the hit leaves a block's bins with phase
     * errors, which let in noise. */
    const float rounding = caution * sqrtf(follow_up->stage.bins * 4 / 12.0F);
    const float phase_error = 2 * (float)CS_PI / follow_up->stage.length *
                              sqrtf((CS_FOLLOW_UP_BLOCK * CS_FOLLOW_UP_BLOCK - 1) / 12.0F);
    const float noise = scale * data->norm * spectrum->norm / sqrtf(2 * follow_up->stage.bins);
    float level = threshold * scale - rounding;
    bool passes = power_at_hit(follow_up, &sums) >= level * level;
    for (int step = 1; step * follow_up->sweep_length <= follow_up->stage.length; step++) {
        level -= caution * phase_error * noise;
        passes |= power_beside(follow_up, &sums, step) >= level * level;
    }
    return passes || level <= 0;
}
