#include "kernels/cuda/search/steps.cuh"
#include "kernels/shared/cell.h"

namespace {

/* One of a cell's tones. In the scratch, a cell is CS_MOMENTS rows of all its tones. */
struct tone {
    int32_t start, width, index;

    __device__ explicit tone(int32_t moment_row) {
        const int32_t cell = cs_cell_of(moment_row / 2);
        start = cs_cell_start(cell);
        width = 1 << cs_cell_width_bits(cell);
        index = moment_row - 2 * start;
    }

    __device__ int64_t in_scratch(int q) const {
        return (int64_t)2 * start * CS_MOMENTS + q * 2 * width + index;
    }
};

__global__ void weight_cells(const cs_complex *spectrum, int32_t first_row, int32_t end_row,
                             cs_complex *scratch) {
    const int32_t row = first_row + (int32_t)cs_thread_index();
    if (row >= end_row)
        return;
    const tone at(row);
    const cs_complex value =
        at.index < at.width ? spectrum[at.start + at.index] : cs_make_complex(0, 0);
    const float x = cs_cell_x(at.index, at.width);
    CS_UNROLLED
    for (int n = 0; n < CS_MOMENTS; n++)
        scratch[at.in_scratch(n)] = cs_scale(value, cs_node_weight(n, x));
}

__global__ void gather_moments(const cs_complex *scratch, int32_t first_row, int32_t end_row,
                               cs_complex *moments) {
    const int64_t index = (int64_t)first_row * CS_MOMENTS + cs_thread_index();
    if (index < (int64_t)end_row * CS_MOMENTS)
        moments[index] =
            scratch[tone((int32_t)(index / CS_MOMENTS)).in_scratch(index % CS_MOMENTS)];
}

} // namespace

cs_status cs_cuda_take_moments(cs_device *device, const cs_segment_set *data,
                               const cs_complex *spectrum, cs_complex *moments,
                               cs_complex *scratch) {
    const cs_cell_range cells = cs_whole_cells(data->first_bin, data->samples / 2);
    const int32_t first_row = 2 * cs_cell_start(cells.begin),
                  end_row = 2 * cs_cell_start(cells.end);
    CS_TRY(cs_launch_threads(device, weight_cells, end_row - first_row, spectrum, first_row,
                             end_row, scratch));
    for (int32_t begin = cells.begin, end = 0; begin < cells.end; begin = end) {
        end = CS_MIN((begin / CS_OCTAVE_CELLS + 1) * CS_OCTAVE_CELLS, cells.end);
        cs_complex *rows = scratch + (int64_t)2 * cs_cell_start(begin) * CS_MOMENTS;
        CS_TRY(cs_fft(device, CS_FFT_INVERSE, 2 << cs_cell_width_bits(begin),
                      (end - begin) * CS_MOMENTS, rows, rows));
    }
    return cs_launch_threads(device, gather_moments, (int64_t)(end_row - first_row) * CS_MOMENTS,
                             scratch, first_row, end_row, moments);
}
