#ifndef CS_KERNELS_CUDA_SEARCH_CELL_POWERS_CUH
#define CS_KERNELS_CUDA_SEARCH_CELL_POWERS_CUH

#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cell.h"

/* The warp takes the band's 32 cells from `first`, and each lane gets the sum of |h|^2 / S in one.
 */
static __device__ __forceinline__ float cs_warp_cell_powers(const cs_wave &wave, cs_psd_view psd,
                                                            cs_cell_range smooth, int32_t first,
                                                            int32_t end) {
    const int32_t own = first + cs_lane();
    const bool is_smooth = own >= smooth.begin && own < smooth.end;
    float power =
        is_smooth ? cs_cell_power(cs_cell_piece(&wave, own), wave.grid.resolution, own, psd) : 0;
    for (unsigned lanes = __ballot_sync(CS_ALL_LANES, own < end && !is_smooth); lanes;
         lanes &= lanes - 1) {
        const int lane = __ffs(lanes) - 1;
        const cs_bin_range bins = cs_cell_bins(wave.band, first + lane);
        float sum = 0;
        for (int32_t k = bins.begin + cs_lane(); k < bins.end; k += CS_WARP) {
            const cs_placed_piece placed = cs_piece_at(&wave, k);
            sum += cs_piece_power(&placed, psd.inverse, k);
        }
        sum = cs_warp_sum(sum);
        power = lane == cs_lane() ? sum : power;
    }
    return power;
}

#endif
