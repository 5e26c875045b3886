/* Screen thresholds that keep a false-dismissal budget; docs/screen.md has the method.
 *
 * Views are rounded into classes. A class is simulated when it is first needed, and its result
 * depends on nothing but the class, the SNR and the budget. */
#ifndef CS_LIB_SCREEN_CALIBRATION_H
#define CS_LIB_SCREEN_CALIBRATION_H

#include "lib/screen/profile.h"

/* The stages of a cascade share the budget in this many equal parts. */
enum { CS_BUDGET_PARTS = 20 };

typedef struct cs_calibration cs_calibration;

typedef struct {
    int32_t index;
    float scale; /* a threshold is the class's level times this */
} cs_screen_class;

/* The pool owns the result. */
cs_status cs_calibration_create(cs_pool *pool, double snr, double budget,
                                cs_calibration **calibration);

/* Rough classes are few, and good for comparing cascades only. */
cs_screen_class cs_screen_class_of(cs_stage_view view, bool rough);

/* Simulates those of the classes that are new. */
cs_status cs_calibration_learn(cs_calibration *calibration, const cs_screen_class *classes,
                               int64_t count, int threads);

/* For a learnt class and 1 to CS_BUDGET_PARTS parts. It is 0 where a stage can dismiss nothing. */
float cs_calibration_threshold(const cs_calibration *calibration, cs_screen_class screen_class,
                               int parts);

#endif
