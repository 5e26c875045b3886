/* Samples of the expected sources, for the prior over templates. */
#ifndef CS_LIB_DETECT_POPULATION_H
#define CS_LIB_DETECT_POPULATION_H

#include "lib/parameters/table.h"
#include "lib/simulate/injection.h"

enum { CS_MOST_POPULATION_ROWS = 10000000 };

/* Only masses and aligned spins are taken. Rows without masses, as glitches are, are passed over.
 */
cs_status cs_population_of(cs_pool *pool, const cs_parameter_table *table,
                           cs_injections *population);

#endif
