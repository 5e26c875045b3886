/* The text files that go with strain. Their arrays belong to the pool. */
#ifndef CS_IO_STRAIN_TABLES_H
#define CS_IO_STRAIN_TABLES_H

#include "lib/strain/source.h"

/* In the file's order. */
cs_status cs_gate_file_read(cs_pool *pool, const char *path, const cs_strain_gate **gates,
                            int32_t *count);

/* One detector's, sorted and joined. `names` is --segment-name. */
cs_status cs_segment_file_read(cs_pool *pool, const char *path, const char *detector,
                               cs_texts names, cs_intervals *segments);

/* Adds the URLs of a LAL cache, but for those that it places outside `span`. */
cs_status cs_frame_cache_read(cs_pool *pool, const char *path, cs_span span, cs_texts *urls);

/* In place; a plain path stays as it is. A copy of a file on another host is dropped. */
cs_status cs_urls_to_paths(cs_pool *pool, cs_texts *urls);

#endif
