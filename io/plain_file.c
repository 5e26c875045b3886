#include "io/plain_file.h"

#include <errno.h>
#include <unistd.h>

int cs_read_at(int descriptor, int64_t offset, size_t bytes, void *to) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            pread(descriptor, (char *)to + done, bytes - done, (off_t)(offset + done));
        if (count <= 0)
            return count < 0 ? errno : ENODATA;
        done += count;
    }
    return 0;
}

int cs_write_at(int descriptor, int64_t offset, size_t bytes, const void *from) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            pwrite(descriptor, (const char *)from + done, bytes - done, (off_t)(offset + done));
        if (count < 0)
            return errno;
        done += count;
    }
    return 0;
}
