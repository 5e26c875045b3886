/* Strain files in the layout of the Gravitational Wave Open Science Center, uncompressed. */
#ifndef CS_IO_GWOSC_WRITER_H
#define CS_IO_GWOSC_WRITER_H

#include "io/hdf.h"

typedef struct {
    const char *detector, *description;
    int64_t start, duration; /* GPS seconds */
    int32_t sample_rate;
} cs_gwosc_header;

/* Makes the folder if it is missing, and refuses a disk too small for so many samples. */
cs_status cs_gwosc_make_folder(const char *folder, double samples);

/* Like FOLDER/H-H1_SIM_4KHZ-1000000000-4096.hdf5. */
cs_status cs_gwosc_path(const char *folder, const cs_gwosc_header *header, char path[PATH_MAX]);

/* Writes all but the samples, with every second flagged as good. End with cs_hdf_commit. */
cs_status cs_gwosc_create(const char *path, const cs_gwosc_header *header, cs_hdf *file);

cs_status cs_gwosc_write(cs_hdf *file, int64_t first_sample, int64_t count, const double *strain);

#endif
