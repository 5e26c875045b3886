#include "app/bench/workload.h"

#include <complex.h>
#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "io/hdf.h"

enum { SEED = 20150914, SAMPLE_RATE = 2048, LOW_HZ = 20, HIGH_HZ = 800 };
enum { MAX_VALUES = 1 << 30, MAX_PAIRS = 1 << 26, CHECKED_VALUES = 1 << 18 };

cs_status cs_workload_parse(const char *size, cs_workload *workload) {
    double numbers[3] = {0};
    const char *next = size;
    for (int index = 0; index < 3; index++) {
        char *end;
        numbers[index] = (double)strtoll(next, &end, 10);
        if (numbers[index] < 1 || (index < 2 ? *end != 'x' && *end != 'X' : *end != '\0'))
            return cs_fail(
                CS_BAD_INPUT,
                "'%s' is not a size like " CS_HEADLINE_SIZE " (length x data x templates)", size);
        next = end + 1;
    }
    if (numbers[0] * (numbers[1] + numbers[2]) > MAX_VALUES || numbers[1] * numbers[2] > MAX_PAIRS)
        return cs_fail(CS_BAD_INPUT, "the size %s is past the limit of 8 GiB of input or %d pairs",
                       size, MAX_PAIRS);
    const int32_t length = (int32_t)numbers[0];
    if (length < 256 || length > 1 << 22 || (length & (length - 1)))
        return cs_fail(CS_BAD_INPUT, "the size %s must start with a power of two from 256 to %d",
                       size, 1 << 22);
    *workload =
        (cs_workload){.length = length,
                      .data_count = (int32_t)numbers[1],
                      .template_count = (int32_t)numbers[2],
                      .band_begin = (int32_t)cs_divide_up((int64_t)LOW_HZ * length, SAMPLE_RATE),
                      .band_end = (int32_t)cs_divide_up((int64_t)HIGH_HZ * length, SAMPLE_RATE)};
    snprintf(workload->size, sizeof workload->size, "%dx%dx%d", length, workload->data_count,
             workload->template_count);
    return CS_OK;
}

static double signal_power(double hertz) {
    const double x = hertz / 245.4;
    return pow(x, 0.05 - 7.0 / 3) / (0.0152 * pow(x, -4) + 0.2935 * pow(x, 2.25) +
                                     2.7951 * pow(x, 1.5) - 6.508 * pow(x, 0.75) + 17.7622);
}

cs_status cs_workload_generate(cs_workload *workload, cs_pool *pool) {
    const int64_t length = workload->length;
    double *powers, total = 0;
    CS_TRY(CS_HOST_ARRAY(pool, workload->data, workload->data_count * length));
    CS_TRY(CS_HOST_ARRAY(pool, workload->templates, workload->template_count * length));
    CS_TRY(CS_HOST_ARRAY(pool, powers, length));
    for (int bin = workload->band_begin; bin < workload->band_end; bin++)
        total += powers[bin] = signal_power((double)bin * SAMPLE_RATE / length);
    cs_random random = cs_random_stream(SEED, 0);
    for (int64_t index = 0; index < workload->data_count * length; index++) {
        double noise[2];
        cs_random_normals(&random, noise);
        workload->data[index] = cs_make_complex(noise[0], noise[1]);
    }
    for (int templ = 0; templ < workload->template_count; templ++)
        for (int bin = workload->band_begin; bin < workload->band_end; bin++) {
            const double phase = 2 * CS_PI * cs_random_uniform(&random);
            workload->templates[templ * length + bin] =
                cs_scale(cs_make_complex(cos(phase), sin(phase)), sqrt(powers[bin] / total));
        }
    return CS_OK;
}

static cs_status upload(cs_pool *pool, const cs_complex *host, int64_t count,
                        const cs_complex **resident) {
    cs_complex *copy;
    CS_TRY(CS_DEVICE_ARRAY(pool, copy, count));
    *resident = copy;
    return cs_upload(pool->device, copy, host, count * sizeof *copy);
}

cs_status cs_workload_upload(const cs_workload *workload, cs_pool *pool,
                             cs_resident_workload *resident) {
    const int32_t length = workload->length;
    *resident = (cs_resident_workload){.workload = workload,
                                       .shape = {length, length},
                                       .templates = {.count = workload->template_count},
                                       .job = {.data_count = workload->data_count,
                                               .template_count = workload->template_count,
                                               .lag_end = length,
                                               .bin_size = length}};
    CS_TRY(
        upload(pool, workload->data, (int64_t)workload->data_count * length, &resident->job.data));
    return upload(pool, workload->templates, (int64_t)workload->template_count * length,
                  &resident->templates.spectra);
}

static cs_status write_inputs(const cs_workload *workload, const char *path, cs_hdf *file) {
    CS_TRY(cs_hdf_create(path, file));
    CS_TRY(cs_hdf_write(file, "data", CS_HDF_COMPLEX, 2,
                        (int64_t[]){workload->data_count, workload->length}, workload->data));
    CS_TRY(cs_hdf_write(file, "templates", CS_HDF_COMPLEX, 2,
                        (int64_t[]){workload->template_count, workload->length},
                        workload->templates));
    return cs_hdf_commit(file);
}

cs_status cs_workload_save(const cs_workload *workload, const char *path) {
    cs_hdf file = {0};
    const cs_status status = write_inputs(workload, path, &file);
    cs_hdf_close(&file);
    return status;
}

static double complex widen(cs_complex value) {
    return value.re + I * (double)value.im;
}

/* `values` are the claimed ones from `first_lag`, and must include the loudest. */
static cs_status check_values(const cs_workload *workload, int32_t row, int32_t templ,
                              int32_t first_lag, int32_t count, const cs_complex *values,
                              double *error) {
    const int64_t length = workload->length;
    double complex *exact = fftw_alloc_complex(length);
    fftw_plan plan =
        exact ? fftw_plan_dft_1d((int)length, exact, exact, FFTW_BACKWARD, FFTW_ESTIMATE) : NULL;
    if (!plan) {
        fftw_free(exact);
        return cs_fail(CS_FAILED, "out of memory for the reference transform");
    }
    for (int64_t bin = 0; bin < length; bin++)
        exact[bin] = widen(workload->data[row * length + bin]) *
                     (templ < 0 ? 1 : conj(widen(workload->templates[templ * length + bin])));
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    double peak = 0, claimed_peak = 0, worst = 0;
    for (int64_t lag = 0; lag < length; lag++)
        peak = fmax(peak, cabs(exact[lag]));
    for (int32_t index = 0; index < count; index++) {
        const double miss = cabs(widen(values[index]) - exact[first_lag + index]);
        worst = isnan(miss) ? INFINITY : fmax(worst, miss);
        claimed_peak = fmax(claimed_peak, cabs(exact[first_lag + index]));
    }
    *error = fmax(*error, fmax(worst, peak - claimed_peak) / peak);
    fftw_free(exact);
    return CS_OK;
}

cs_status cs_workload_check_series(const cs_workload *workload, int32_t row, int32_t templ,
                                   const cs_complex *series, double *error) {
    return check_values(workload, row, templ, 0, workload->length, series, error);
}

cs_status cs_workload_check_peaks(const cs_workload *workload, const cs_peak *peaks, int64_t count,
                                  double *error) {
    const int64_t step = 1 + count * workload->length / CHECKED_VALUES;
    for (int64_t index = 0; index < count; index += step)
        CS_TRY(check_values(workload, peaks[index].data, peaks[index].templ, peaks[index].position,
                            1, &peaks[index].value, error));
    return CS_OK;
}
