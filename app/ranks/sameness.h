/* MPI promises neither equal arguments nor equal files, and a mixture would give triggers that
 * belong to no search. Every rank calls these; one that differs from rank 0 fails, naming the
 * difference, and the rest stop. */
#ifndef CS_APP_RANKS_SAMENESS_H
#define CS_APP_RANKS_SAMENESS_H

#include "app/ranks/ranks.h"
#include "lib/options/options.h"

/* The program, the command and its own options. The common options, and where the inputs lie, may
 * differ. */
cs_status cs_ranks_compare_command(const cs_ranks *ranks, const char *name,
                                   const cs_options *options);

/* Their contents. A file that all ranks share is not read; copies are hashed whole. */
cs_status cs_ranks_compare_files(const cs_ranks *ranks, const char *const *paths, int count);

/* `subject` is plural: "the bank's groups". */
cs_status cs_ranks_compare_hash(const cs_ranks *ranks, const char *subject, uint64_t hash);

#endif
