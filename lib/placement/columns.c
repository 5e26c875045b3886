#include "lib/placement/columns.h"

#include <stdlib.h>

#include "lib/parallel.h"
#include "lib/waveform/template_hash.h"

/* Up to the eccentricity, the order in which they are hashed. */
static const char *const NUMBER_NAMES[] = {"mass1",        "mass2",   "spin1z", "spin2z",
                                           "eccentricity", "f_lower", "f_final"};
enum { ECCENTRICITY = 4, FINAL = 6, NUMBERS = CS_COUNT_OF(NUMBER_NAMES) };

typedef struct {
    const cs_family *family;
    const cs_slab *slab;
    int64_t first_row;
    double *numbers[NUMBERS]; /* NULL for a column that is left out */
    int64_t *hashes;
    const char **approximants;
} filling;

static int by_chirp_mass(const void *a, const void *b) {
    const double *first = ((const cs_space_point *)a)->along,
                 *second = ((const cs_space_point *)b)->along;
    int axis = CS_AXIS_CHIRP_MASS;
    while (axis < CS_AXIS_COUNT - 1 && first[axis] == second[axis])
        axis++;
    return (first[axis] > second[axis]) - (first[axis] < second[axis]);
}

static cs_status sort_slab(void *slabs, int64_t number) {
    cs_slab *slab = (cs_slab *)slabs + number;
    qsort(slab->templates, (size_t)slab->count, sizeof *slab->templates, by_chirp_mass);
    return CS_OK;
}

/* Written only if a model of the bank does not end by itself. */
static double end_of(const cs_family *family, const cs_template *templ) {
    const cs_spectrum_shape fine = {1.0 / 1024, (int32_t)(1024 * family->noise->band.most)};
    return cs_waveform_band(templ, fine).end_bin * fine.delta_f;
}

static cs_status fill_row(void *context, int64_t index) {
    const filling *job = context;
    const int64_t row = job->first_row + index;
    cs_template templ;
    CS_TRY(cs_family_template(job->family, &job->slab->templates[index], &templ));
    const double values[NUMBERS] = {templ.mass1,
                                    templ.mass2,
                                    templ.spin1z,
                                    templ.spin2z,
                                    templ.eccentricity,
                                    templ.f_lower,
                                    end_of(job->family, &templ)};
    for (int column = 0; column < NUMBERS; column++)
        if (job->numbers[column])
            job->numbers[column][row] = values[column];
    /* PyCBC's hash, which the eccentricity must join to tell the templates apart. */
    job->hashes[row] = cs_template_hash(values, ECCENTRICITY + (templ.eccentricity > 0), false);
    job->approximants[row] = templ.model->name;
    return CS_OK;
}

cs_status cs_columns_of_slabs(const cs_family *family, cs_slab *slabs, int slab_count, int threads,
                              cs_pool *pool, cs_named_columns *table) {
    int64_t count = 0;
    for (int number = 0; number < slab_count; number++)
        count += slabs[number].count;
    filling job = {.family = family};
    cs_named_column *columns;
    CS_TRY(CS_HOST_ARRAY(pool, columns, NUMBERS + 2));
    *table = (cs_named_columns){.columns = columns, .row_count = count};
    for (int column = 0; column < NUMBERS; column++) {
        if ((column == ECCENTRICITY || column == FINAL) && !family->is_eccentric)
            continue;
        CS_TRY(CS_HOST_ARRAY(pool, job.numbers[column], count));
        columns[table->column_count++] =
            (cs_named_column){.name = NUMBER_NAMES[column], .numbers = job.numbers[column]};
    }
    CS_TRY(CS_HOST_ARRAY(pool, job.hashes, count));
    CS_TRY(CS_HOST_ARRAY(pool, job.approximants, count));
    columns[table->column_count++] =
        (cs_named_column){.name = "approximant", .words = job.approximants};
    columns[table->column_count++] =
        (cs_named_column){.name = "template_hash", .integers = job.hashes};

    CS_TRY(cs_for_each(slab_count, threads, sort_slab, slabs));
    for (job.slab = slabs; job.slab < slabs + slab_count; job.slab++) {
        CS_TRY(cs_for_each(job.slab->count, threads, fill_row, &job));
        job.first_row += job.slab->count;
    }
    return CS_OK;
}
