/* Injections from a text table or from PyCBC's HDF5; docs/simulate.md lists the columns. */
#ifndef CS_IO_INJECTION_FILE_H
#define CS_IO_INJECTION_FILE_H

#include "lib/simulate/injection.h"

/* Checked and prepared, in the file's order. Those given by SNR still need cs_injections_scale. */
cs_status cs_injections_read(cs_pool *pool, const char *path, cs_injections *injections);

#endif
