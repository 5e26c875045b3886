#include "lib/screen/calibration.h"

#include <stdlib.h>
#include <string.h>

#include "lib/screen/dismissal.h"

/* Leaves room for the simulation's own error. */
static const double budget_spent = 0.95;

struct cs_calibration {
    cs_pool *pool;
    double budget;
    cs_dismissal_trials *trials;
    cs_class_levels *learnt;
    int32_t learnt_count;
};

cs_status cs_calibration_create(cs_pool *pool, double snr, double budget,
                                cs_calibration **calibration) {
    cs_calibration *created = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, created, 1));
    *created = (cs_calibration){.pool = pool, .budget = budget};

    CS_TRY(CS_HOST_ARRAY(pool, created->trials, 1));
    cs_dismissal_draw(snr, budget / CS_BUDGET_PARTS, created->trials);
    *calibration = created;
    return CS_OK;
}

static cs_stage_view view_of(int index) {
    const float pull = 1 / (1 + powf(exp2f((index % CS_DRIFT_STEPS) * CS_DRIFT_STEP) - 1, 2));
    index /= CS_DRIFT_STEPS;
    const float tail = (index % CS_TAIL_STEPS) * CS_TAIL_STEP;
    index /= CS_TAIL_STEPS;
    const float drop = powf((float)(index % CS_DROP_STEPS) / CS_DROP_STEPS, 2);
    index /= CS_DROP_STEPS;
    const float loss = powf((float)index / CS_LOSS_STEPS, 2);
    return (cs_stage_view){1 - loss, 1 - drop, tail * tail * drop * drop, pull};
}

/* Also for cs_class_levels, which start with theirs. */
static int by_index(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

/* Moves one of each unknown class to the front, and returns their number. */
static int32_t keep_new(cs_class_table table, int32_t *indices, int32_t count) {
    qsort(indices, count, sizeof *indices, by_index);
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++)
        if ((kept == 0 || indices[i] != indices[kept - 1]) && !cs_levels_of(table, indices[i]))
            indices[kept++] = indices[i];
    return kept;
}

cs_status cs_calibration_learn(cs_calibration *calibration, int32_t *indices, int32_t count,
                               int threads) {
    const int32_t added = keep_new(cs_calibration_table(calibration), indices, count);
    if (added == 0)
        return CS_OK;
    const int32_t known = calibration->learnt_count;
    cs_class_levels *learnt = NULL;
    CS_TRY(CS_HOST_ARRAY(calibration->pool, learnt, known + added));
    if (known > 0)
        memcpy(learnt + added, calibration->learnt, known * sizeof *learnt);
#pragma omp parallel for num_threads(threads) if (added > 1)
    for (int32_t i = 0; i < added; i++) {
        learnt[i].index = indices[i];
        cs_dismissal_levels(calibration->trials, view_of(indices[i]),
                            budget_spent * calibration->budget / CS_BUDGET_PARTS, CS_BUDGET_PARTS,
                            learnt[i].levels);
    }
    qsort(learnt, known + added, sizeof *learnt, by_index);
    cs_pool_drop(calibration->pool, calibration->learnt);
    calibration->learnt = learnt;
    calibration->learnt_count += added;
    return CS_OK;
}

cs_class_table cs_calibration_table(const cs_calibration *calibration) {
    return (cs_class_table){calibration->learnt, calibration->learnt_count};
}
