/* The ways in which a warp runs one stage of the screen on two rows and a tile's templates. Lane
 * 16 r + t keeps the result of row r with template t, and masks name pairs by those lanes. */
#ifndef CS_KERNELS_CUDA_FILTER_SCREEN_SWEEPS_CUH
#define CS_KERNELS_CUDA_FILTER_SCREEN_SWEEPS_CUH

#include "kernels/cuda/filter/follow_up.cuh"
#include "kernels/cuda/filter/pairs.cuh"

constexpr int CS_WARP_ROWS = CS_WARP / CS_TILE_TEMPLATES;

/* One lane's view of a warp's pairs. Slots are those of cs_packing. */
struct cs_warp_view {
    const cs_quad *first_row, *templates;
    int second_row, template_pitch; /* in quads; the rows may be one and the same */
    const cs_quad *first_folds;     /* of the templates, in shared memory */
    unsigned (*maxima)[CS_WARP];    /* the warp's scratch, by template and lane */
    int width;
    cs_screen_constants constants;

    __device__ const cs_quad *row(unsigned pair, int slot) const {
        return first_row + (pair < CS_TILE_TEMPLATES ? 0 : second_row) + slot * CS_FOLD_QUADS;
    }

    __device__ const cs_quad *templ(unsigned pair, int slot) const {
        return templates + pair % CS_TILE_TEMPLATES * template_pitch + slot * CS_FOLD_QUADS;
    }

    __device__ const cs_quad *first_fold(unsigned pair) const {
        return first_folds + pair % CS_TILE_TEMPLATES * CS_FOLD_QUADS;
    }
};

__device__ __forceinline__ void cs_load_shared_fold(const cs_quad *first, cs_quad (&quads)[1][4]) {
#pragma unroll
    for (int i = 0; i < 4; i++)
        quads[0][i] = cs_quad_of(*reinterpret_cast<const uint4 *>(first + i * CS_WARP));
}

__device__ __forceinline__ void cs_keep_loudest(int pair, half2 powers, int &loudest) {
    const int power = cs_loudest_in_warp(powers);
    if (cs_lane() == pair)
        loudest = max(loudest, power);
}

/* The three sweeps raise each pair's `loudest` to its loudest sample. This one leaves the lanes'
 * maxima in shared memory, and compares them only at the end. */
__device__ __forceinline__ void cs_sweep_all(const cs_warp_view &view, int slot, int &loudest) {
    cs_quad data[CS_WARP_ROWS][1][4];
#pragma unroll
    for (int row = 0; row < CS_WARP_ROWS; row++)
        cs_load_folds(view.row(row * CS_TILE_TEMPLATES, slot), data[row]);
    const cs_quad *fold = view.first_folds;
    unsigned *kept = view.maxima[0] + cs_lane();
#pragma unroll 1
    for (int templ = 0; templ < view.width; templ++, fold += CS_FOLD_QUADS, kept += CS_WARP) {
        cs_quad spectrum[1][4];
        cs_load_shared_fold(fold, spectrum);
        const half2 one = cs_loudest_samples(view.constants, data[0], spectrum);
        const half2 other = cs_loudest_samples(view.constants, data[1], spectrum);
        *kept = cs_bits(__hmax2_nan(__lows2half2(one, other), __highs2half2(one, other)));
    }
    __syncwarp();
    /* Two lanes share a template, and each starts at a bank of its own. */
    const int templ = cs_lane() % CS_TILE_TEMPLATES, row = cs_lane() / CS_TILE_TEMPLATES;
    half2 both = cs_halves(0);
#pragma unroll
    for (int i = 0; i < 4 && templ < view.width; i++) {
        const uint4 four =
            reinterpret_cast<const uint4 *>(view.maxima[templ])[(templ + 4 * row + i) % 8];
        both = __hmax2_nan(__hmax2_nan(both, cs_halves(four.x)), cs_halves(four.y));
        both = __hmax2_nan(__hmax2_nan(both, cs_halves(four.z)), cs_halves(four.w));
    }
    __syncwarp();
    both = __hmax2_nan(both, __shfl_xor_sync(CS_ALL_LANES, both, CS_TILE_TEMPLATES));
    loudest = max(loudest, (int)cs_bits(row ? __high2half2(both) : __low2half2(both)));
}

__device__ __forceinline__ void cs_sweep_survivors(const cs_warp_view &view, int slot,
                                                   unsigned mask, int &loudest) {
    constexpr unsigned ONE_ROW = (1U << CS_TILE_TEMPLATES) - 1;
#pragma unroll 1
    for (int first = 0; first < CS_WARP; first += CS_TILE_TEMPLATES) {
        unsigned pairs = mask & ONE_ROW << first;
        if (!pairs)
            continue;
        cs_quad data[1][4];
        cs_load_folds(view.row(first, slot), data);
        const auto measure = [&](unsigned pair) {
            cs_quad spectrum[1][4];
            cs_load_shared_fold(view.first_fold(pair), spectrum);
            return cs_loudest_samples(view.constants, data, spectrum);
        };
        /* Two at a time, so that one's work fills the other's waits. */
        while (pairs & (pairs - 1)) {
            const unsigned one = cs_take_bit(pairs), other = cs_take_bit(pairs);
            const half2 powers = measure(one), other_powers = measure(other);
            cs_keep_loudest(one, powers, loudest);
            cs_keep_loudest(other, other_powers, loudest);
        }
        if (pairs) {
            const unsigned pair = cs_take_bit(pairs);
            cs_keep_loudest(pair, measure(pair), loudest);
        }
    }
}

/* Each pair takes its product once, through all the phases. */
__device__ __forceinline__ void cs_sweep_wide(const cs_warp_view &view, int slot,
                                              const cs_quad *shifts, int phases, unsigned mask,
                                              int &loudest) {
    while (mask) {
        const unsigned pair = cs_take_bit(mask);
        cs_quad product[CS_MAX_FOLDS][4], factor[CS_MAX_FOLDS][4];
        cs_load_folds(view.row(pair, slot), product);
        cs_load_folds(view.templ(pair, 0), factor);
#pragma unroll
        for (int i = 0; i < 4 * CS_MAX_FOLDS; i++)
            product[i / 4][i % 4] = cs_quad_product(product[i / 4][i % 4], factor[i / 4][i % 4]);
        half2 powers = cs_halves(0);
#pragma unroll 1
        for (int phase = 0; phase < phases; phase++) {
            cs_load_folds(shifts + phase * CS_WIDE_QUADS, factor);
            powers = __hmax2_nan(powers, cs_loudest_samples(view.constants, product, factor));
        }
        cs_keep_loudest(pair, powers, loudest);
    }
}

/* For one pair that passed a stage of one fold and two phases. Limits are powers. */
struct cs_follow_up {
    int sweep_slot, first_phase; /* earlier phases have no hit */
    int row_slot, template_slot;
    float hit_limit, limit;
};

/* The sweep kept only its loudest power, so its hits are found afresh. */
__device__ __forceinline__ bool cs_follow_up_passes(const cs_warp_view &view, unsigned pair,
                                                    const cs_follow_up &job) {
    constexpr int PHASES = 2, FINER = CS_FOLLOW_UP_LENGTH / CS_FOLD_BINS;
    int followed = 0;
#pragma unroll 1
    for (int phase = job.first_phase; phase < PHASES; phase++) {
        cs_quad data[1][4], spectrum[1][4];
        cs_load_folds(view.row(pair, job.sweep_slot + phase), data);
        cs_load_shared_fold(view.first_fold(pair), spectrum);
        unsigned hits = cs_samples_reaching(view.constants, data, spectrum, job.hit_limit);
        for (unsigned lanes; (lanes = __ballot_sync(CS_ALL_LANES, hits != 0));) {
            const int lane = (int)cs_take_bit(lanes);
            const int own = cs_lane() == lane ? cs_take_sample(hits) : 0;
            const int hit = FINER * __shfl_sync(CS_ALL_LANES, own, lane) + FINER / PHASES * phase;
            if (++followed > CS_MOST_FOLLOWED_HITS)
                return true;
            const float power = cs_power_near(view.row(pair, job.row_slot),
                                              view.templ(pair, job.template_slot), hit);
            if (__any_sync(CS_ALL_LANES, !(power < job.limit)))
                return true;
        }
    }
    return false;
}

#endif
