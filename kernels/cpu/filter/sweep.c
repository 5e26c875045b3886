/* With AVX2, interleaving products and sums before registers are assigned saves 7%. */
#if defined(__AVX2__) && !defined(__AVX512BW__) && !defined(__clang__) &&                          \
    !defined(__SANITIZE_ADDRESS__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "kernels/cpu/filter/sweep.h"

typedef cs_shorts lanes;
typedef int32_t factor;

/* Shrinking as the sums grow keeps the early passes' rounding small beside the last one's. */
enum { PASS_SHRINK = 4 };

/* Rounding moves an output by about 2 units rms, whatever the input. */
static const float rounding_allowance = 14;

CS_INLINE lanes times(lanes a, lanes b) {
    return cs_times_fixed(a, b);
}

CS_INLINE lanes repeat(factor value) {
    return cs_repeat_short(value);
}

CS_INLINE factor factor_of(double value) {
    return cs_fixed_factor(value);
}

CS_INLINE lanes shrink(lanes a) {
    return a >> __builtin_ctz(PASS_SHRINK);
}

#include "kernels/cpu/filter/butterflies.h"

enum { GROUPS = LEGS * STRANDS };

void CS_VARIANT(cs_sweep_prepare)(cs_screen_stage stage, cs_sweep *sweep) {
    sweep->stage = stage;
    fill_twiddles(stage.length / GROUPS, (twiddle *)sweep->twiddles);
}

/* The three passes sum over a leg, a strand and the whole band. */
static float make_fixed(const cs_white_band *band, int bins, int16_t *fixed) {
    float legs[GROUPS] = {0}, strands[STRANDS] = {0}, total = 0, largest = 0;
    for (int first = 0; first < bins; first += GROUPS)
        for (int i = 0; i < GROUPS; i++)
            legs[i] += band->powers[first + i];
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < GROUPS; i++)
        largest = CS_MAX(legs[i], largest);
    for (int first = 0; first < GROUPS; first += STRANDS)
        for (int i = 0; i < STRANDS; i++)
            strands[i] += legs[first + i];
    for (int i = 0; i < STRANDS; i++) {
        total += strands[i];
        largest = CS_MAX(strands[i] / PASS_SHRINK, largest);
    }
    const float scale = cs_fixed_scale(CS_MAX(total / (PASS_SHRINK * PASS_SHRINK), largest), total);
    cs_make_fixed(band, bins, scale, fixed);
    return scale;
}

/* Bins are stored in the order of their use: by strand, then leg, then i. */
static int first_bin_of(int group) {
    return group / LEGS + group % LEGS * STRANDS;
}

void CS_VARIANT(cs_sweep_pack_row)(const cs_sweep *sweep, const cs_white_band *band, int row,
                                   cs_sweep_tile *tile) {
    const int bins = sweep->stage.bins;
    int16_t fixed[2 * CS_MAX_SCREEN_BINS], *to = (int16_t *)tile->bins + row;
    tile->scales[row] = make_fixed(band, bins, fixed);
    for (int group = 0; group < GROUPS; group++) {
        for (int k = first_bin_of(group); k < bins; k += GROUPS, to += 2 * CS_TILE_ROWS) {
            to[0] = fixed[2 * k];
            to[CS_TILE_ROWS] = fixed[2 * k + 1];
        }
    }
}

float CS_VARIANT(cs_sweep_pack_template)(const cs_sweep *sweep, const cs_white_band *band,
                                         int32_t *packed) {
    int16_t fixed[2 * CS_MAX_SCREEN_BINS];
    const float scale = make_fixed(band, sweep->stage.bins, fixed);
    for (int group = 0; group < GROUPS; group++) {
        for (int k = first_bin_of(group); k < sweep->stage.bins; k += GROUPS) {
            *packed++ = cs_double_short(fixed[2 * k]);
            *packed++ = cs_double_short(fixed[2 * k + 1]);
        }
    }
    return scale;
}

CS_INLINE void transform_strands(const point *data, const twiddle *spectrum, int radix, int live,
                                 const twiddle *twiddles, point *work) {
    for (int strand = 0; strand < STRANDS; strand++, work += strand_stride(radix)) {
#pragma GCC unroll 1
        for (int leg = 0; leg < LEGS; leg++, data += live, spectrum += live) {
            point x[MAX_RADIX];
            CS_UNROLL
            for (int i = 0; i < live; i++)
                x[i] = turn(data[i], spectrum[i]);
            begin_leg(x, radix, live, work, leg);
        }
        transform_strand(work, radix, twiddles);
    }
}

CS_INLINE lanes power_of(point z) {
    return times(z.re, z.re) + times(z.im, z.im);
}

/* What a lane's power must exceed. A scale of 0 gives -1, which everything does. */
static lanes find_limits(const cs_sweep_tile *tile, const float *thresholds) {
    const float to_output = 1.0F / (CS_FIXED_ONE * PASS_SHRINK * PASS_SHRINK);
    int16_t limits[CS_TILE_ROWS];
#pragma omp simd
    for (int row = 0; row < CS_TILE_ROWS; row++) {
        const float level =
            CS_MAX(to_output * thresholds[row] * tile->scales[row] - rounding_allowance, 0);
        const float power = CS_MIN(level * level / CS_FIXED_ONE, INT16_MAX);
        limits[row] = thresholds[row] == INFINITY ? INT16_MAX : CS_MAX((int)power - 1, -1);
    }
    return (lanes)cs_load_floats(limits);
}

static __attribute__((noinline)) void note_hits(const cs_sweep *sweep, const point *work,
                                                int column, lanes limits, cs_sample_window window,
                                                cs_sweep_hits *hits) {
    const int length = sweep->stage.length;
    point x[STRANDS];
    uint32_t above[STRANDS], outputs = 0;
    transform_column(work, length / GROUPS, (const twiddle *)sweep->twiddles, column, x);
    CS_UNROLL
    for (int i = 0; i < STRANDS; i++) {
        above[i] = cs_lanes_above(power_of(x[reverse_bits(i, STRANDS)]), limits);
        outputs |= (uint32_t)(above[i] != 0) << i;
    }
    for (; outputs; outputs &= outputs - 1) {
        const int i = __builtin_ctz(outputs), sample = column + length / STRANDS * i;
        if (((sample - window.first) & (length - 1)) >= window.count)
            continue;
        hits->rows |= above[i];
        for (uint32_t rows = above[i]; rows; rows &= rows - 1) {
            const int row = __builtin_ctz(rows);
            hits->samples[row][hits->counts[row]++ % CS_MOST_FOLLOWED_HITS] = sample;
        }
    }
}

/* Sets a bit for each of up to 64 columns in which some lane exceeds its limit. */
CS_INLINE uint64_t scan_columns(const point *work, int radix, const twiddle *twiddles, int first,
                                lanes limits) {
    uint64_t columns = 0;
    for (int column = 0; column < CS_MIN(LEGS * radix, 64); column++) {
        point x[STRANDS];
        transform_column(work, radix, twiddles, first + column, x);
        lanes loudest = power_of(x[0]);
        CS_UNROLL
        for (int i = 1; i < STRANDS; i++)
            loudest = cs_max_shorts(loudest, power_of(x[i]));
        columns |= (uint64_t)(cs_lanes_above(loudest, limits) != 0) << column;
    }
    return columns;
}

CS_INLINE void run(const cs_sweep *sweep, int radix, int live, cs_sweep_tile *tile,
                   const int32_t *packed, lanes limits, cs_sample_window window,
                   cs_sweep_hits *hits) {
    const twiddle *twiddles = (const twiddle *)sweep->twiddles;
    point *work = (point *)tile->work;
    transform_strands((const point *)tile->bins, (const twiddle *)packed, radix, live, twiddles,
                      work);
    for (int first = 0; first < LEGS * radix; first += 64)
        for (uint64_t columns = scan_columns(work, radix, twiddles, first, limits); columns;
             columns &= columns - 1)
            note_hits(sweep, work, first + __builtin_ctzll(columns), limits, window, hits);
}

void CS_VARIANT(cs_sweep_run)(const cs_sweep *sweep, cs_sweep_tile *tile, const int32_t *packed,
                              const float *thresholds, cs_sample_window window,
                              cs_sweep_hits *hits) {
    const lanes limits = find_limits(tile, thresholds);
    hits->rows = 0;
    memset(hits->counts, 0, sizeof hits->counts);
#define RUN_IF_STAGE_IS(BINS, LENGTH, NS)                                                          \
    if (sweep->stage.bins == (BINS) && sweep->stage.length == (LENGTH))                            \
        run(sweep, (LENGTH) / GROUPS, (BINS) / GROUPS, tile, packed, limits, window, hits);
    CS_SWEEP_STAGES(RUN_IF_STAGE_IS)
}
