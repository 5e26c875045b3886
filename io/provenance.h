/* The /provenance group: what made a file, from what, and on which hardware. */
#ifndef CS_IO_PROVENANCE_H
#define CS_IO_PROVENANCE_H

#include "io/hdf.h"
#include "lib/options/options.h"

typedef struct {
    const char *name, *value;
} cs_provenance_option;

typedef struct {
    const char *path;
    int64_t bytes;
    uint64_t hash; /* XXH3 of the whole file, as `xxhsum -H3` prints it */
} cs_input_file;

typedef struct {
    const char *format; /* "triggers", "candidates", ... */
    int format_version;
    const cs_provenance_option *options; /* resolved, defaults included; NULL values are left out */
    int option_count;
    const cs_input_file *inputs;
    int input_count;
    const cs_device *device; /* may be NULL */
    int ranks;
} cs_provenance;

const char *cs_program_version(void);

/* The commit that was built, or "unknown" outside a git checkout. */
const char *cs_program_revision(void);

/* Chains: the result of one call is the seed of the next. */
uint64_t cs_hash_bytes(const void *bytes, size_t count, uint64_t seed);

/* Fills in `bytes` and `hash` for each `path`, up to `threads` files at a time, at about the speed
 * of reading them. It holds no lock, so it can run on a thread beside the search. Pipes, which
 * can be read only once, are given 0 for both. A file that has changed since it was first opened is
 * refused. */
cs_status cs_hash_inputs(cs_input_file *inputs, int count, int threads);

/* Attributes of /provenance, one of /provenance/options for each option, and the columns
 * /provenance/inputs/{path,bytes,xxh3}. */
cs_status cs_provenance_write(cs_hdf *file, const cs_provenance *provenance);

/* The same, with the options as they took effect. The caller fills in the rest. */
cs_status cs_record_provenance(cs_hdf *file, const cs_options *options, cs_provenance provenance);

/* Refuses a file of another format, or of a version after `newest`. A file without /provenance,
 * such as PyCBC's, passes. */
cs_status cs_provenance_check(const cs_hdf *file, const char *format, int newest);

#endif
