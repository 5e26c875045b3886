/* The files that the program has opened to read, as they were then. Every reader notes its file
 * here, so that no output can replace one, and no hash can stand for other contents than were read.
 * All may be called from any thread. */
#ifndef CS_IO_INPUT_FILES_H
#define CS_IO_INPUT_FILES_H

#include "base/error.h"

/* Nothing is noted before this: only a process that runs one command has inputs for its whole life.
 */
void cs_input_files_track(void);

/* Call it before opening the file. Only the first call for a name counts. */
cs_status cs_input_file_note(const char *path);

/* Refuses a file that was written to, touched, replaced or removed since it was noted. */
cs_status cs_input_file_check_unchanged(const char *path);
cs_status cs_input_files_check_unchanged(const char *const *paths, int count);

/* The name under which the file at `path` was noted, through whatever links; or NULL. */
const char *cs_input_file_at(const char *path);

#endif
