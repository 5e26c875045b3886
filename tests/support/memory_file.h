/* Input for the readers of files, without a folder to clean up. */
#ifndef CS_TESTS_SUPPORT_MEMORY_FILE_H
#define CS_TESTS_SUPPORT_MEMORY_FILE_H

#include <stddef.h>
#include <string.h>

/* The path of a file that holds these bytes until the next call. */
const char *test_file_of_bytes(const void *bytes, size_t size);

static inline const char *test_file(const char *text) {
    return test_file_of_bytes(text, strlen(text));
}

#endif
