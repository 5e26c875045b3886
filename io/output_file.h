/* Results appear whole or not at all: they are written under a temporary name, synced and renamed,
 * so that a crash or a full disk leaves an earlier file of the same name as it was. */
#ifndef CS_IO_OUTPUT_FILE_H
#define CS_IO_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Starts as {0}. */
typedef struct {
    char path[PATH_MAX];      /* with symbolic links followed */
    char temporary[PATH_MAX]; /* where to write; a device or a pipe is written in place */
    bool pending;             /* the temporary file exists and is ours */
    FILE *stream;
} cs_output_file;

/* Before any work: each output can be written, and is neither another output nor an input:
 * one of these, or one that is already noted in io/input_files.h. NULL entries are skipped. */
cs_status cs_output_check(const char *const *outputs, int output_count, const char *const *inputs,
                          int input_count);

/* For a file that is written without the functions below, which do this themselves. */
cs_status cs_output_check_not_input(const char *path);

/* With those above it. One that exists is left alone. */
cs_status cs_output_make_folder(const char *folder);

/* Opens output->stream on the temporary file. Write errors surface in cs_output_commit. */
cs_status cs_output_open(const char *path, cs_output_file *output);

cs_status cs_output_commit(cs_output_file *output);

/* Removes what was not committed. Safe at any time, and after a commit. */
void cs_output_discard(cs_output_file *output);

#endif
