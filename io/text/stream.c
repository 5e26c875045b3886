#include "io/text/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/numeric.h"
#include "io/input_files.h"

enum { BLOCK_BYTES = 1 << 16 };

/* A small gzipped file can unpack to more than memory holds. */
static const int64_t MAX_UNPACKED_IN_MEMORY = 2000000000;

static cs_status refuse_size(const cs_text_stream *stream) {
    return cs_fail(CS_BAD_INPUT, "%s is larger than the %.0f MB that such a file may be%s",
                   stream->path, stream->max_bytes / 1e6,
                   stream->is_gzipped ? " once it is unpacked" : "");
}

static cs_status fill(cs_text_stream *stream) {
    char *fresh = stream->buffer + stream->filled;
    const int count = gzread(stream->file, fresh, (unsigned)(BLOCK_BYTES - stream->filled));
    int fault = Z_OK;
    gzerror(stream->file, &fault);
    if (fault == Z_MEM_ERROR)
        return cs_fail(CS_FAILED, "out of host memory");
    if (fault == Z_ERRNO)
        return cs_fail(CS_BAD_INPUT, "cannot read %s: %s", stream->path, strerror(errno));
    if (fault != Z_OK || count < 0)
        return cs_fail(CS_BAD_INPUT, "%s is a gzip file that is %s; fetch or pack it again",
                       stream->path, fault == Z_BUF_ERROR ? "cut short" : "damaged");
    stream->is_gzipped = !gzdirect(stream->file);
    if (memchr(fresh, 0, count))
        return cs_fail(CS_BAD_INPUT,
                       "%s is not plain text; it must be text in UTF-8, which may be gzipped",
                       stream->path);
    stream->filled += count;
    stream->bytes += count;
    return stream->bytes > stream->max_bytes ? refuse_size(stream) : CS_OK;
}

static size_t whole_lines(const char *text, size_t length) {
    const char *last = memrchr(text, '\n', length);
    if (!last) /* A final CR may be half of a CR LF. */
        last = memrchr(text, '\r', length - 1);
    return last ? (size_t)(last + 1 - text) : length;
}

cs_status cs_text_stream_next(cs_text_stream *stream) {
    char *buffer = stream->buffer;
    const size_t used = stream->block + stream->size - buffer;
    buffer[used] = stream->covered;
    stream->filled -= used;
    stream->block = memmove(buffer, buffer + used, stream->filled);
    CS_TRY(fill(stream));
    stream->size = stream->filled < BLOCK_BYTES ? stream->filled : whole_lines(buffer, BLOCK_BYTES);
    stream->covered = buffer[stream->size];
    buffer[stream->size] = '\0';
    return CS_OK;
}

cs_status cs_text_stream_open(const char *path, int64_t max_bytes, cs_text_stream *stream) {
    *stream = (cs_text_stream){.path = path, .max_bytes = max_bytes};
    CS_TRY(cs_input_file_note(path));
    struct stat facts;
    if (stat(path, &facts) == 0 && facts.st_size > max_bytes)
        return refuse_size(stream);
    CS_TRY(CS_HOST_ARRAY(&stream->pool, stream->buffer, BLOCK_BYTES + 1));
    stream->block = stream->buffer;
    stream->file = gzopen(path, "rbe");
    if (!stream->file)
        return cs_fail(CS_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    CS_TRY(cs_text_stream_next(stream));
    if (strncmp(stream->block, "\xEF\xBB\xBF", 3) == 0) {
        stream->block += 3;
        stream->size -= 3;
    }
    return CS_OK;
}

cs_status cs_text_stream_rest(cs_text_stream *stream, cs_pool *pool, const char **text) {
    if (stream->is_gzipped)
        stream->max_bytes = CS_MIN(stream->max_bytes, MAX_UNPACKED_IN_MEMORY);
    char *whole = NULL;
    size_t size = 0;
    do {
        CS_TRY(CS_GROW_HOST_ARRAY(pool, whole, size + stream->size + 1));
        memcpy(whole + size, stream->block, stream->size);
        size += stream->size;
        CS_TRY(cs_text_stream_next(stream));
    } while (stream->size > 0);
    *text = whole;
    return CS_OK;
}

void cs_text_stream_close(cs_text_stream *stream) {
    if (stream->file)
        gzclose(stream->file);
    stream->file = NULL;
    cs_pool_release(&stream->pool);
}
