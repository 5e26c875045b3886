/* One template's table, read back in double precision. */
#ifndef CS_TESTS_SUPPORT_WAVE_TABLE_H
#define CS_TESTS_SUPPORT_WAVE_TABLE_H

#include "base/pool.h"
#include "lib/waveform/evaluate.h"

typedef struct {
    cs_band band;
    cs_piece_grid grid;
    cs_piece *pieces;
} test_wave_table;

/* At the template's own resolution. */
test_wave_table test_tabulate(cs_pool *pool, const cs_template *templ, cs_spectrum_shape spectrum);

double complex test_table_value(const test_wave_table *table, int32_t bin);

/* Fails unless two values agree in phase, in radians, and in relative amplitude. */
void test_compare_waves(const cs_template *templ, double hertz, double complex actual,
                        double complex expected, double phase_tolerance,
                        double amplitude_tolerance);

#endif
