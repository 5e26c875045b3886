#include <string.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/search/steps.h"
#include "kernels/shared/cell.h"

/* `rows` is CS_MOMENTS + 1 rows of twice the cell's width. */
static cs_status take_cell(const cs_complex *bins, int32_t width, cs_complex *rows,
                           cs_complex *moments) {
    const int32_t tones = 2 * width;
    cs_complex *weighted = rows + CS_MOMENTS * tones;
    memset(weighted + width, 0, width * sizeof *bins);
    CS_UNROLLED
    for (int n = 0; n < CS_MOMENTS; n++) {
        for (int32_t m = 0; m < width; m++)
            cs_store(&weighted[m], cs_scale(bins[m], cs_node_weight(n, cs_cell_x(m, width))));
        CS_TRY(cs_cpu_fft_row(CS_FFT_INVERSE, tones, weighted, rows + n * tones));
    }
    for (int32_t j = 0; j < tones; j++)
        for (int q = 0; q < CS_MOMENTS; q++)
            moments[j * CS_MOMENTS + q] = rows[q * tones + j];
    return CS_OK;
}

cs_status CS_STEP(take_moments)(cs_device *device, const cs_segment_set *data,
                                const cs_complex *spectrum, cs_complex *moments,
                                cs_complex *scratch) {
    const cs_cell_range cells = cs_whole_cells(data->first_bin, data->samples / 2);
    const int64_t share = (int64_t)(CS_MOMENTS + 1) * 2 << cs_cell_width_bits(cells.end - 1);
    /* The widest cell is under 1 / 256 of the spectrum, so the scratch holds this many shares. */
    const int workers = CS_MIN(device->threads, 128);
    int failures = 0;
#pragma omp parallel for num_threads(workers) reduction(+ : failures)
    for (int worker = 0; worker < workers; worker++)
        for (int32_t cell = cells.begin + worker; cell < cells.end; cell += workers) {
            const int32_t start = cs_cell_start(cell);
            failures +=
                take_cell(spectrum + start, 1 << cs_cell_width_bits(cell), scratch + worker * share,
                          moments + (int64_t)2 * start * CS_MOMENTS) != CS_OK;
        }
    return cs_cpu_fft_status(failures);
}
