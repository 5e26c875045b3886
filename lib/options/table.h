/* One table for each command drives its flags, configuration keys, help, checks and provenance.
 *
 *     typedef struct { const char *input; double cutoff; cs_mode mode; cs_texts files; } settings;
 *     #define FIELD(member) CS_FIELD(settings, member)
 *     static const cs_option table[] = {
 *         {.name = "IN.h5", FIELD(input), .flags = CS_POSITIONAL | CS_REQUIRED, .help = "..."},
 *         {.heading = "Filtering"},
 *         {.name = "cutoff", FIELD(cutoff), .value_name = "HZ", .preset = "30", CS_ABOVE(0), ...},
 *         {.name = "mode", FIELD(mode), .choices = "hierarchical|direct", .preset = "direct", ...},
 *         {.name = "frame-files", .alias = "strain-files", FIELD(files), .flags = CS_PATH, ...},
 *         {.name = "verbose", .type = CS_OPTION_FLAG, .flags = CS_IGNORED},
 *         {.name = "fft-backends", .type = CS_OPTION_TEXTS, .flags = CS_IGNORED},
 *         {.name = "bank-veto-bank-file", .flags = CS_REFUSED, .help = "why, and what to do"},
 *     };
 *
 * A field whose option has no preset and is not given stays zero. */
#ifndef CS_LIB_OPTIONS_TABLE_H
#define CS_LIB_OPTIONS_TABLE_H

#include <math.h>
#include <stddef.h>

#include "base/pool.h"

/* One or more values after one flag, as argparse's nargs="+" takes them. */
typedef struct {
    const char **items;
    int count;
} cs_texts;

typedef struct {
    double *items;
    int count;
} cs_reals;

typedef enum {
    CS_OPTION_TEXT,   /* const char * */
    CS_OPTION_FLAG,   /* bool; takes no value, but --name=false undoes a file's true */
    CS_OPTION_INT,    /* int */
    CS_OPTION_INT64,  /* int64_t */
    CS_OPTION_REAL,   /* double, always finite */
    CS_OPTION_CHOICE, /* an enum: the value's position in .choices */
    CS_OPTION_BYTES,  /* size_t, written like 512M or 1.5GiB */
    CS_OPTION_TEXTS,  /* cs_texts */
    CS_OPTION_REALS   /* cs_reals */
} cs_option_type;

enum {
    CS_REQUIRED = 1 << 0,
    CS_POSITIONAL = 1 << 1,  /* filled in the table's order; shown as its .value_name, or .name */
    CS_INCIDENTAL = 1 << 2,  /* does not affect results, so a checkpoint need not match it */
    CS_IGNORED = 1 << 3,     /* accepted without effect, in one note; has a .type but no field. With
                              * .choices, any other value is refused, with .help as the reason */
    CS_REFUSED = 1 << 4,     /* refused by name, with .help as the reason; has no field */
    CS_PATH = 1 << 5,        /* names a file or folder, which the shell may complete */
    CS_REPEATS = 1 << 6,     /* a list that a repeated flag adds to; otherwise the last flag wins */
    CS_COMMAS = 1 << 7,      /* a list whose items may also be parted by commas */
    CS_COMMAND_ONLY = 1 << 8 /* means something only to the program, not to the library */
};

typedef struct {
    const char *heading;      /* a row with only this starts a group in the help */
    const char *name, *alias; /* without the dashes */
    size_t offset;
    cs_option_type type;
    unsigned flags;
    const char *value_name; /* in the help; NULL: one that suits the type */
    const char *preset;  /* the default, as a user would type it; a list's items part at spaces */
    const char *implied; /* the value of the flag when none follows it; NULL: one must */
    /* "a|b": without one of those, the program names it too when it lists what is missing */
    const char *needed_unless;
    const char *choices; /* "a|b|c", in any letter case; for an enum, an int or text */
    struct {
        bool checked, excludes_least;
        double least, most;
    } range;
    const char *help; /* a phrase without a full stop; the help adds the default */
} cs_option;

/* Sets .offset and, from the member's own type, .type. */
// clang-format off
#define CS_FIELD(settings_type, member)                                                            \
    .offset = offsetof(settings_type, member),                                                     \
    .type = _Generic(((settings_type *)0)->member,                                                 \
        const char *: CS_OPTION_TEXT, bool: CS_OPTION_FLAG, int: CS_OPTION_INT,                    \
        int64_t: CS_OPTION_INT64, double: CS_OPTION_REAL, unsigned: CS_OPTION_CHOICE,              \
        size_t: CS_OPTION_BYTES, cs_texts: CS_OPTION_TEXTS, cs_reals: CS_OPTION_REALS)
// clang-format on

#define CS_BETWEEN(least, most) .range = {true, false, least, most}
#define CS_AT_LEAST(least) CS_BETWEEN(least, INFINITY)
#define CS_ABOVE(least) .range = {true, true, least, INFINITY}

/* What every command takes: --device, --threads, --simd, --memory-limit, --config and so on. */
extern const cs_option cs_common_options[];
extern const int cs_common_option_count;

typedef struct cs_options cs_options;

typedef struct cs_option_table {
    /* Its rows come first, and its settings are the first member of this table's. A row here with
     * the same name as one there takes that one's place. */
    const struct cs_option_table *base;
    const cs_option *rows;
    int count;
    size_t settings_size; /* 0: the base's */
    /* Checks how the options fit together, and fills in what follows from them. NULL: the base's.
     */
    cs_status (*finish)(const cs_options *options, cs_pool *pool, void *settings);
    bool base_is_optional; /* none of its rows is required */
    bool config_argument;  /* a first bare argument names a configuration file */
} cs_option_table;

#define CS_OPTION_TABLE(table, settings_type)                                                      \
    .rows = (table), .count = CS_COUNT_OF(table), .settings_size = sizeof(settings_type)

enum { CS_MAX_OPTION_ROWS = 320 };

/* The table's rows with its base's, but without the common ones. Returns how many. */
int cs_option_table_rows(const cs_option_table *table, cs_option rows[CS_MAX_OPTION_ROWS]);

static inline bool cs_option_is_list(const cs_option *option) {
    return option->type == CS_OPTION_TEXTS || option->type == CS_OPTION_REALS;
}

/* As the help and messages show it, without dashes. */
static inline const char *cs_option_label(const cs_option *option) {
    return (option->flags & CS_POSITIONAL) && option->value_name ? option->value_name
                                                                 : option->name;
}

#endif
