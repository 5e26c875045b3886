/* A text file, plain or gzipped, read once from start to end in blocks of whole lines.
 *
 *     cs_text_stream in = {0};
 *     status = work(&in);   // CS_TRY(cs_text_stream_open(path, limit, &in));
 *                           // while (in.size) { ... in.block ...;
 * CS_TRY(cs_text_stream_next(&in)); } cs_text_stream_close(&in);
 */
#ifndef CS_IO_TEXT_STREAM_H
#define CS_IO_TEXT_STREAM_H

#include "base/pool.h"

/* Starts as {0}. */
typedef struct {
    const char *path;
    /* Terminated, and without a byte-order mark. Only a line of over 64 kB is cut in two. */
    const char *block;
    size_t size; /* of the block; 0 at the end of the file */
    bool is_gzipped;

    struct gzFile_s *file;
    int64_t bytes, max_bytes;
    char *buffer;
    size_t filled;
    char covered; /* by the block's terminator */
    cs_pool pool;
} cs_text_stream;

/* Reads the first block. The limit is on the text, however well it was compressed. */
cs_status cs_text_stream_open(const char *path, int64_t max_bytes, cs_text_stream *stream);

cs_status cs_text_stream_next(cs_text_stream *stream);

/* All that is left, from the current block on, as one string in the pool. */
cs_status cs_text_stream_rest(cs_text_stream *stream, cs_pool *pool, const char **text);

/* Safe at any time. */
void cs_text_stream_close(cs_text_stream *stream);

#endif
