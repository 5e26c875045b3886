/* One strain file, in whichever format. */
#ifndef CS_IO_STRAIN_FILE_H
#define CS_IO_STRAIN_FILE_H

#include "lib/strain/source.h"

/* `channel` is NULL if the user named none. */
cs_status cs_strain_file_describe(cs_pool *pool, const char *path, const char *channel,
                                  cs_strain_part *file);

/* Each fills in a file of its own format, which has only its name so far. */
cs_status cs_hdf_strain_describe(cs_pool *pool, const char *channel, cs_strain_part *file);
cs_status cs_frame_strain_describe(cs_pool *pool, const char *channel, cs_strain_part *file);

#endif
