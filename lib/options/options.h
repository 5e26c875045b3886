/* Options by name, from text to read-only settings.
 *
 *     CS_TRY(cs_options_create(&cs_search_option_table, CS_PATH | CS_COMMAND_ONLY, &options));
 *     CS_TRY(cs_options_set(options, "snr_threshold", "5.5"));
 *     CS_TRY(cs_options_resolve(options));
 *     const cs_search_options *settings = cs_options_settings(options);
 *     cs_options_free(options); // after a failure too
 */
#ifndef CS_LIB_OPTIONS_OPTIONS_H
#define CS_LIB_OPTIONS_OPTIONS_H

#include "kernels/backend.h"
#include "lib/options/table.h"

/* An option as it took effect. A list's items are joined by spaces, and quoted as a shell would
 * need. Equal numbers have equal text, however they were written. */
typedef struct {
    const char *name, *value;
    bool given;           /* by the user, not by default */
    bool affects_results; /* false for CS_INCIDENTAL, CS_IGNORED and the common options */
} cs_resolved_option;

/* An option that has any of the `withheld` flags is refused, and is not required. *options owns the
 * settings and all the text that they point to. */
cs_status cs_options_create(const cs_option_table *table, unsigned withheld, cs_options **options);
void cs_options_free(cs_options *options);

/* The name is in any letter case, with dashes or underscores. A list's items part at blanks, except
 * within quotes. NULL stands for a flag without a value. Values are checked when resolving. */
cs_status cs_options_set(cs_options *options, const char *name, const char *text);

/* Replaces the option's default, and meets its requirement; a value that is set still wins. */
cs_status cs_options_suggest(cs_options *options, const char *name, const char *text);

/* The option is not required after all, if the table has it. */
void cs_options_waive(cs_options *options, const char *name);

/* Sets each option that was given in `from`, if this table has it too. */
cs_status cs_options_inherit(cs_options *options, const cs_options *from);

/* Converts and checks the values, and applies the defaults. It may be called again after more are
 * set; earlier settings stay as they were. */
cs_status cs_options_resolve(cs_options *options);

/* The table's struct, filled in. */
const void *cs_options_settings(const cs_options *options);

/* From the common options. */
cs_device_request cs_options_device(const cs_options *options);

/* Whether the user set the option, under its name or its alias. */
bool cs_option_given(const cs_options *options, const char *name);

bool cs_option_withheld(const cs_options *options, const char *name);

/* What the user set it to, unchecked. None if the table lacks it. */
cs_texts cs_option_words(const cs_options *options, const char *name);

/* Whether it was given, or has a default. */
bool cs_option_in_force(const cs_options *options, const char *name);

/* Every option that has a value, in the table's order, then the common ones. */
const cs_resolved_option *cs_options_resolved(const cs_options *options, int *count);

/* The rest is for parsers of command lines and files. */

/* The table's named rows, then the common ones. */
const cs_option *cs_options_rows(const cs_options *options, int *count);

/* One of those rows, by its exact name. `dashes` goes before names in a message. */
cs_status cs_options_find(const cs_options *options, const char *name, const char *dashes,
                          const cs_option **option);

/* Copies the words. `place`, such as "file:line", is for messages; without one, a repeated or
 * positional list grows. An empty list counts as not given. */
cs_status cs_options_give(cs_options *options, const cs_option *option, cs_texts words,
                          const char *place);

#endif
