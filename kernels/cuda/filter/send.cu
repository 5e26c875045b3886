/* Sends a list of peaks to the host. A kernel knows how many there are, and a copy would not. */
#include "kernels/cuda/filter/kernel.cuh"

namespace {

constexpr int BLOCKS = 32, THREADS = 256;

__global__ void send_peaks(cs_peak_list list, cs_peak_list host, cs_peak_counts *spare) {
    cs_wait_for_last();
    const cs_peak_counts counts = *list.counts;
    if (cs_thread_index() == 0) {
        *host.counts = counts;
        *spare = {};
    }
    if (counts.found > (unsigned long long)host.capacity)
        return;
    const int64_t words = counts.found * (sizeof(cs_peak) / sizeof(uint2));
    for (int64_t i = cs_thread_index(); i < words; i += BLOCKS * THREADS)
        reinterpret_cast<uint2 *>(host.peaks)[i] = reinterpret_cast<const uint2 *>(list.peaks)[i];
}

} // namespace

cs_status cs_cuda_send_peaks(cs_device *device, const cs_peak_list *list, const cs_peak_list *host,
                             cs_peak_counts *spare) {
    return cs_launch_early(device, send_peaks, BLOCKS, THREADS, 0, *list, *host, spare);
}
