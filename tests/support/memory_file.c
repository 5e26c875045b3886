#include "tests/support/memory_file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/harness.h"

const char *test_file_of_bytes(const void *bytes, size_t size) {
    static int file = -1;
    static char path[32];
    if (file >= 0)
        close(file);
    file = memfd_create("input", 0);
    require(file >= 0 && write(file, bytes, size) == (ssize_t)size, "cannot make a file");
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}
