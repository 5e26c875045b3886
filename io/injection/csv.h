/* The table of what a simulation put in. */
#ifndef CS_IO_INJECTION_CSV_H
#define CS_IO_INJECTION_CSV_H

#include "lib/simulate/injection.h"

/* It can be read back. Each detector's arrival time and optimal SNR are added; `snrs` are those of
 * cs_injections_measure. */
cs_status cs_injections_write(const char *path, cs_injections injections,
                              const cs_detector *const *network, int network_size,
                              const double *snrs);

#endif
