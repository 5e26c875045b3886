/* Injections from the formats of io/parameter_file.h; docs/simulate.md lists the columns. */
#ifndef CS_IO_INJECTION_FILE_H
#define CS_IO_INJECTION_FILE_H

#include "lib/simulate/injection.h"

/* Checked and prepared, in the file's order. Those given by SNR still need cs_injections_scale. */
cs_status cs_injections_read(cs_pool *pool, const char *path, cs_injections *injections);

/* Hz, for every row; 0: the file's own. */
typedef struct {
    double f_ref, f_final;
} cs_injection_overrides;

cs_status cs_injections_read_with(cs_pool *pool, const char *path, cs_injection_overrides overrides,
                                  cs_injections *injections);

#endif
