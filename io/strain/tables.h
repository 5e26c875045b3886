/* The text files that go with strain. Their arrays belong to the pool. */
#ifndef CS_IO_STRAIN_TABLES_H
#define CS_IO_STRAIN_TABLES_H

#include "base/intervals.h"
#include "lib/condition/layout.h"

typedef struct {
    const char **items;
    int32_t count;
} cs_paths;

cs_status cs_paths_add(cs_pool *pool, cs_paths *paths, const char *path);

/* The gates that reach into `span`, in the file's order. */
cs_status cs_gate_file_read(cs_pool *pool, const char *path, cs_span span, cs_strain_gate **gates,
                            int32_t *count);

/* The whole seconds that the listed segments cover, sorted and joined. */
cs_status cs_segment_file_read(cs_pool *pool, const char *path, cs_intervals *segments);

/* Adds the files of a LAL cache, but for those that it places outside `span`. */
cs_status cs_frame_cache_read(cs_pool *pool, const char *path, cs_span span, cs_paths *paths);

#endif
