/* Screen thresholds that keep a false-dismissal budget; docs/screen.md has the method.
 *
 * Views are rounded into classes. A class is simulated when it is first needed, and its result
 * depends on nothing but the class, the SNR and the budget. */
#ifndef CS_LIB_SCREEN_CALIBRATION_H
#define CS_LIB_SCREEN_CALIBRATION_H

#include "base/pool.h"
#include "kernels/screen_class.h"

typedef struct cs_calibration cs_calibration;

/* The pool owns the result. */
cs_status cs_calibration_create(cs_pool *pool, double snr, double budget,
                                cs_calibration **calibration);

/* Simulates those of the classes that are new, and reorders `indices`. A failure changes nothing.
 */
cs_status cs_calibration_learn(cs_calibration *calibration, int32_t *indices, int32_t count,
                               int threads);

/* On the host; valid until more is learnt. */
cs_class_table cs_calibration_table(const cs_calibration *calibration);

#endif
