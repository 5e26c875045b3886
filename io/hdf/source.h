/* Private to io/hdf: a dataset or attribute that is open for reading. */
#ifndef CS_IO_HDF_SOURCE_H
#define CS_IO_HDF_SOURCE_H

#include "io/hdf/call.h"

typedef struct {
    cs_hdf_call *call;
    hid_t id, type, space;
    hid_t memory_space; /* H5S_ALL unless rows were selected */
    int64_t count;
    cs_hdf_info info;
    char members[2][32]; /* of a complex number: the real part's name, then the other's */
} cs_hdf_source;

/* Opens the call's object, which must hold what can be read as `type`. */
cs_status cs_hdf_open_as(cs_hdf_call *call, cs_hdf_type type, cs_hdf_source *from);

/* Reads the wanted part as HDF5 converts it, unchecked. */
cs_status cs_hdf_transfer(const cs_hdf_source *from, hid_t type, void *values);

#endif
