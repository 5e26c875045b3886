/* A command's /provenance, from its options as they took effect. */
#ifndef CS_APP_PROVENANCE_H
#define CS_APP_PROVENANCE_H

#include "app/options.h"
#include "io/provenance.h"

/* The caller fills in all of `provenance` but the options. */
cs_status cs_record_provenance(cs_hdf *file, const cs_options *options, cs_provenance provenance);

#endif
