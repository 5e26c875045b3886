#include "lib/screen/calibration.h"

#include <math.h>

#include "lib/screen/dismissal.h"

/* A class has one step along each of four axes: sqrt(1 - share), sqrt(1 - scallop), the tail
 * sqrt(spread) / (1 - scallop), and the drift log2(1 + sqrt(1 / pull - 1)). */
enum { LOSS_STEPS = 200, DROP_STEPS = 50, TAIL_STEPS = 32, DRIFT_STEPS = 48, ROUGH_STRIDE = 4 };
enum { CLASS_COUNT = LOSS_STEPS * DROP_STEPS * TAIL_STEPS * DRIFT_STEPS };
static const float tail_step = 0.2F, drift_step = 0.15F;

/* Where the band holds nearly all the power, what the model leaves out matters, and the more so the
 * more the rest moves the peak. These losses, found by whole-band injections, cover it. */
static const float least_loss = 0.002F, drifting_loss = 0.018F;

/* Below these a threshold would be about 0. */
static const float least_share = 0.2F, least_scallop = 0.3F;

/* Leaves room for the simulation's own error. */
static const double budget_spent = 0.95;

typedef struct {
    int32_t index;
    float levels[CS_BUDGET_PARTS];
} learnt_class;

struct cs_calibration {
    cs_pool *pool;
    double budget;
    cs_dismissal_trials *trials;
    int32_t *slots; /* for each class, 1 + its place in `learnt`, or 0; few pages are touched */
    learnt_class *learnt;
    int32_t learnt_count;
};

cs_status cs_calibration_create(cs_pool *pool, double snr, double budget,
                                cs_calibration **calibration) {
    cs_calibration *created = NULL;
    CS_TRY(CS_HOST_ARRAY(pool, created, 1));
    *created = (cs_calibration){.pool = pool, .budget = budget};
    CS_TRY(CS_HOST_ARRAY(pool, created->slots, CLASS_COUNT));
    CS_TRY(CS_HOST_ARRAY(pool, created->trials, 1));
    cs_dismissal_draw(snr, budget / CS_BUDGET_PARTS, created->trials);
    *calibration = created;
    return CS_OK;
}

/* `lean` is 1 to round up and 0.5 to round to the nearest. */
static int step_of(float steps, float lean, bool rough, int last) {
    const float held = steps > 0 ? CS_MIN(steps, last) : 0;
    const int step = rough ? ROUGH_STRIDE * (int)(held / ROUGH_STRIDE + 0.5F) : (int)(held + lean);
    return CS_MIN(step, last);
}

/* Loss and tail are rounded towards the lower threshold. Levels change little along the other
 * axes, once the scale has taken out the scallop. */
cs_screen_class cs_screen_class_of(cs_stage_view view, bool rough) {
    if (!(view.share >= least_share && view.scallop >= least_scallop))
        return (cs_screen_class){0, 0};
    const float pull = CS_MIN(CS_MAX(view.pull, 1e-9F), 1), outside = 1 - view.share;
    const float assumed = least_loss + drifting_loss * (1 - pull);
    const float loss = sqrtf(outside * outside + assumed * assumed);
    const float drop = CS_MAX(1 - view.scallop, 1e-3F), tail = sqrtf(view.spread) / drop;
    const float drift = log2f(1 + sqrtf(1 / pull - 1));
    int index = step_of(sqrtf(loss) * LOSS_STEPS, 1, rough, LOSS_STEPS - 1);
    index = index * DROP_STEPS + step_of(sqrtf(drop) * DROP_STEPS, 0.5F, rough, DROP_STEPS - 1);
    index = index * TAIL_STEPS + step_of(tail / tail_step, 1, rough, TAIL_STEPS - 1);
    index = index * DRIFT_STEPS + step_of(drift / drift_step, 0.5F, rough, DRIFT_STEPS - 1);
    return (cs_screen_class){index, (1 - loss) * view.scallop};
}

static cs_stage_view view_of(int index) {
    const float pull = 1 / (1 + powf(exp2f((index % DRIFT_STEPS) * drift_step) - 1, 2));
    index /= DRIFT_STEPS;
    const float tail = (index % TAIL_STEPS) * tail_step;
    index /= TAIL_STEPS;
    const float drop = powf((float)(index % DROP_STEPS) / DROP_STEPS, 2);
    index /= DROP_STEPS;
    const float loss = powf((float)index / LOSS_STEPS, 2);
    return (cs_stage_view){1 - loss, 1 - drop, tail * tail * drop * drop, pull};
}

cs_status cs_calibration_learn(cs_calibration *calibration, const cs_screen_class *classes,
                               int64_t count, int threads) {
    const int32_t known = calibration->learnt_count;
    /* Room first, so that a failure leaves no class half learnt. */
    learnt_class *learnt = calibration->learnt;
    CS_TRY(CS_GROW_HOST_ARRAY(calibration->pool, learnt, known + CS_MIN(count, CLASS_COUNT)));
    calibration->learnt = learnt;
    for (int64_t i = 0; i < count; i++) {
        if (calibration->slots[classes[i].index] == 0) {
            learnt[calibration->learnt_count++].index = classes[i].index;
            calibration->slots[classes[i].index] = calibration->learnt_count;
        }
    }
    const int32_t end = calibration->learnt_count;
#pragma omp parallel for num_threads(threads) if (end - known > 1)
    for (int32_t i = known; i < end; i++)
        cs_dismissal_levels(calibration->trials, view_of(learnt[i].index),
                            budget_spent * calibration->budget / CS_BUDGET_PARTS, CS_BUDGET_PARTS,
                            learnt[i].levels);
    return CS_OK;
}

float cs_calibration_threshold(const cs_calibration *calibration, cs_screen_class screen_class,
                               int parts) {
    const int32_t place = calibration->slots[screen_class.index] - 1;
    return screen_class.scale * calibration->learnt[place].levels[parts - 1];
}
