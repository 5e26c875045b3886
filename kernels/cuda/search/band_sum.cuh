/* Sums of d(k) conj(h(k)) exp(2 pi i k t / samples), for one wave at one time. */
#ifndef CS_KERNELS_CUDA_SEARCH_BAND_SUM_CUH
#define CS_KERNELS_CUDA_SEARCH_BAND_SUM_CUH

#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/point.h"

/* For blocks of so many threads. */
template <int Threads> struct cs_band_summer : cs_band_sum {
    static constexpr int WARPS = Threads / CS_WARP;
    static constexpr int ROW_QUADS = CS_MOMENTS / 2; /* float4s in a row of moments */

    /* One lane's share, where `Lanes` of them take turns. */
    template <int Lanes> __device__ __forceinline__ cs_complex sum_bins(cs_bin_range bins) const {
        cs_complex sum = {0, 0};
        for (int32_t k = bins.begin + threadIdx.x % Lanes; k < bins.end;) {
            const cs_placed_piece placed = cs_piece_at(&wave, k);
            /* Steps are counted in a float, since conversions are as slow as sines. In short runs,
             * so that the time's phase stays precise. */
            const int32_t stop = CS_MIN(CS_MIN(bins.end, placed.end_bin), k + 32 * Lanes);
            const float first_u = cs_piece_u(&placed, k),
                        first_turns = cs_instant_turns(time, 2 * k);
            const float du = Lanes * placed.du, turns = cs_instant_turns(time, 2 * Lanes);
#pragma unroll 4
            for (float steps = 0; k < stop; k += Lanes, steps++) {
                const cs_complex h = cs_piece_conjugate_at(&placed.piece, first_u + steps * du,
                                                           first_turns + steps * turns);
                sum = cs_add(sum, cs_multiply(spectrum[k], h));
            }
        }
        return sum;
    }

    /* Each lane gets the row that it names. Neighbouring lanes fetch a row together, since the
     * cache serves one line at a time. */
    __device__ __forceinline__ void fetch_moments(int32_t row, cs_complex terms[CS_MOMENTS]) const {
        __shared__ float4 staged[WARPS][CS_WARP][ROW_QUADS + 1];
        auto rows = staged[threadIdx.x / CS_WARP];
        const int quad = cs_lane() % ROW_QUADS;
        float4 fetched[ROW_QUADS];
#pragma unroll
        for (int i = 0; i < ROW_QUADS; i++) {
            const int owner = (i * CS_WARP + cs_lane()) / ROW_QUADS;
            const int64_t wanted = __shfl_sync(CS_ALL_LANES, row, owner);
            fetched[i] = __ldg((const float4 *)moments + wanted * ROW_QUADS + quad);
        }
#pragma unroll
        for (int i = 0; i < ROW_QUADS; i++)
            rows[(i * CS_WARP + cs_lane()) / ROW_QUADS][quad] = fetched[i];
        __syncwarp();
#pragma unroll
        for (int i = 0; i < ROW_QUADS; i++) {
            const float4 two = rows[cs_lane()][i];
            terms[2 * i] = cs_make_complex(two.x, two.y);
            terms[2 * i + 1] = cs_make_complex(two.z, two.w);
        }
        __syncwarp();
    }

    /* The warp takes 32 cells from `first`, and each lane gets the sum of one. */
    __device__ __forceinline__ cs_complex sum_cells(int32_t first, int32_t end,
                                                    cs_cell_range smooth) const {
        const int32_t own = first + cs_lane();
        cs_complex sum = {0, 0};
        bool rough = own < end;
        if (smooth.begin < smooth.end) {
            const int32_t cell = CS_MIN(CS_MAX(own, smooth.begin), smooth.end - 1);
            const cs_piece piece = *cs_cell_piece(&wave, cell);
            const cs_cell_model model = cs_model_cell(&piece, wave.grid.resolution, cell, time);
            cs_complex terms[CS_MOMENTS];
            fetch_moments(model.moment_row, terms);
            sum = cs_cell_sum(&model, terms);
            rough &= cell != own || model.roughness > 1;
        }
        for (unsigned lanes = __ballot_sync(CS_ALL_LANES, rough); lanes; lanes &= lanes - 1) {
            const int lane = __ffs(lanes) - 1;
            const cs_complex whole =
                cs_warp_sum(sum_bins<CS_WARP>(cs_cell_bins(wave.band, first + lane)));
            sum = lane == cs_lane() ? whole : sum;
        }
        return sum;
    }
};

#endif
