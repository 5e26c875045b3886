/* Strain in files: .gwf frames, or HDF5 from GWOSC or gwpy, and the tables that go with them. */
#ifndef CS_IO_STRAIN_H
#define CS_IO_STRAIN_H

#include "lib/strain/strain.h"

/* The files that the request's options name. */
extern const cs_strain_source cs_strain_files;

/* Of the layout, the gates and a supplied PSD; not of the strain itself. */
uint64_t cs_strain_plan_hash(const cs_strain_options *options, const cs_strain_plan *plan);

/* Saves the chunk's last PSD if --psd-output is given. PyCBC's file holds the job's last, so call
 * this for the last chunk. */
cs_status cs_strain_write_psd(const cs_strain_options *options, const cs_chunk *chunk);

#endif
