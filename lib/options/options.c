#include "lib/options/options.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/nearest.h"
#include "base/text.h"
#include "lib/options/common.h"
#include "lib/options/value.h"
#include "lib/options/words.h"

/* The words that an option was given. */
typedef struct {
    cs_texts words;
    bool given;
    const char *place; /* NULL unless a file gave them */
} slot;

struct cs_options {
    cs_pool pool;
    const cs_option_table *table;
    unsigned withheld;
    bool has_resolved;
    cs_option rows[CS_MAX_OPTION_ROWS];
    slot slots[CS_MAX_OPTION_ROWS];
    int count, own_count; /* the common options come after the table's own */

    char *settings;
    cs_common_settings common;
    cs_resolved_option *resolved;
    int resolved_count;
};

static void add_rows(cs_options *options, const cs_option *rows, int count) {
    assert(options->count + count <= CS_MAX_OPTION_ROWS);
    for (int index = 0; index < count; index++)
        if (rows[index].name)
            options->rows[options->count++] = rows[index];
}

cs_status cs_options_create(const cs_option_table *table, unsigned withheld, cs_options **options) {
    cs_options *made = *options = calloc(1, sizeof *made);
    if (!made)
        return cs_fail(CS_FAILED, "out of memory");
    made->table = table;
    made->withheld = withheld;
    add_rows(made, made->rows, cs_option_table_rows(table, made->rows));
    made->own_count = made->count;
    add_rows(made, cs_common_options, cs_common_option_count);
    return CS_OK;
}

void cs_options_free(cs_options *options) {
    if (options)
        cs_pool_release(&options->pool);
    free(options);
}

const cs_option *cs_options_rows(const cs_options *options, int *count) {
    *count = options->count;
    return options->rows;
}

static const cs_option *row_named(const cs_options *options, const char *name) {
    for (const cs_option *row = options->rows; row < options->rows + options->count; row++)
        if (strcmp(row->name, name) == 0 || (row->alias && strcmp(row->alias, name) == 0))
            return row;
    return NULL;
}

cs_status cs_options_find(const cs_options *options, const char *name, const char *dashes,
                          const cs_option **option) {
    const cs_option *found = *option = row_named(options, name);
    if (found && (found->flags & CS_REFUSED))
        return cs_fail(CS_BAD_INPUT, "%s%s is not supported: %s", dashes, name, found->help);
    if (found && (found->flags & options->withheld))
        return cs_fail(CS_BAD_INPUT, "%s%s is an option of the chirpsieve program only; %s", dashes,
                       name,
                       found->flags & options->withheld & CS_PATH ? "this call opens no files"
                                                                  : "leave it out");
    if (found && !(found->flags & CS_POSITIONAL))
        return CS_OK;
    cs_nearest_word nearest = {.typed = name};
    for (const cs_option *row = options->rows; row < options->rows + options->count; row++) {
        if (row->flags & (CS_POSITIONAL | options->withheld))
            continue;
        cs_nearest_offer(&nearest, row->name);
        cs_nearest_offer(&nearest, row->alias && row->alias[1] ? row->alias : NULL);
    }
    return cs_fail(CS_BAD_INPUT, "unknown option %s%s; the nearest is %s%s", dashes, name, dashes,
                   nearest.best);
}

cs_status cs_options_give(cs_options *options, const cs_option *option, cs_texts words,
                          const char *place) {
    slot *target = &options->slots[option - options->rows];
    if (place || !(option->flags & (CS_REPEATS | CS_POSITIONAL)))
        target->words.count = 0;
    target->place = NULL;
    if (place)
        CS_TRY(cs_text_format(&options->pool, &target->place, "%s", place));
    target->given = words.count > 0 || !cs_option_is_list(option);
    for (int index = 0; index < words.count; index++)
        CS_TRY(cs_words_add(&options->pool, &target->words, words.items[index],
                            option->flags & CS_COMMAS ? "," : ""));
    return CS_OK;
}

static cs_status words_of(cs_pool *pool, const cs_option *option, const char *text,
                          cs_texts *words) {
    return cs_option_is_list(option) ? cs_words_split(pool, text, words)
                                     : cs_words_add(pool, words, text, "");
}

static cs_status find_as_typed(cs_options *options, const char *name, const cs_option **option) {
    CS_TRY(cs_option_name_tidy(&options->pool, name + strspn(name, "-"), &name));
    return cs_options_find(options, name, "--", option);
}

cs_status cs_options_set(cs_options *options, const char *name, const char *text) {
    const cs_option *option = NULL;
    CS_TRY(find_as_typed(options, name, &option));
    if (!text)
        text = option->type == CS_OPTION_FLAG ? "true" : option->implied;
    if (!text)
        return cs_fail(CS_BAD_INPUT, "--%s needs a value", option->name);
    cs_texts words = {0};
    CS_TRY(words_of(&options->pool, option, text, &words));
    return cs_options_give(options, option, words, NULL);
}

cs_status cs_options_suggest(cs_options *options, const char *name, const char *text) {
    const cs_option *option = NULL;
    CS_TRY(find_as_typed(options, name, &option));
    cs_option *row = &options->rows[option - options->rows];
    row->flags &= ~CS_REQUIRED;
    return cs_text_format(&options->pool, &row->preset, "%s", text);
}

void cs_options_waive(cs_options *options, const char *name) {
    const cs_option *found = row_named(options, name);
    if (!found)
        return;
    cs_option *row = &options->rows[found - options->rows];
    row->flags &= ~CS_REQUIRED;
    row->needed_unless = NULL;
}

cs_status cs_options_inherit(cs_options *options, const cs_options *from) {
    for (int index = 0; index < from->count; index++) {
        const cs_option *option = row_named(options, from->rows[index].name);
        if (option && from->slots[index].given)
            CS_TRY(cs_options_give(options, option, from->slots[index].words, NULL));
    }
    return CS_OK;
}

static cs_status convert(cs_pool *pool, const cs_option *option, cs_texts words, char *settings,
                         const char **value) {
    if (!(option->flags & CS_IGNORED))
        return cs_option_convert(option, words, pool, settings + option->offset, value);
    if (!option->choices)
        return cs_words_join(pool, words, value);
    char *unused_field;
    CS_TRY(CS_HOST_ARRAY(pool, unused_field, sizeof(cs_texts)));
    if (cs_option_convert(option, words, pool, unused_field, value) != CS_OK)
        return cs_fail(CS_BAD_INPUT, "any value but %s is not supported: %s", option->choices,
                       option->help);
    return CS_OK;
}

static cs_status resolve(cs_options *options, int index) {
    const cs_option *option = &options->rows[index];
    const slot *source = &options->slots[index];
    const char *dashes = option->flags & CS_POSITIONAL ? "" : "--";
    if (!source->given && (option->flags & CS_REQUIRED) && !(option->flags & options->withheld))
        return cs_fail(CS_BAD_INPUT, "%s%s is required%s%s", dashes, cs_option_label(option),
                       option->help ? ": " : "", option->help ? option->help : "");
    if (!source->given && !option->preset)
        return CS_OK;
    cs_texts words = source->given ? source->words : (cs_texts){0};
    if (!source->given)
        CS_TRY(words_of(&options->pool, option, option->preset, &words));
    const bool own = index < options->own_count;
    const char *value;
    const cs_status status = convert(&options->pool, option, words,
                                     own ? options->settings : (char *)&options->common, &value);
    if (status != CS_OK && source->place)
        return cs_fail(status, "%s: %s: %s", source->place, option->name, cs_error_message());
    if (status != CS_OK)
        return cs_fail(status, "%s%s: %s", dashes, option->name, cs_error_message());
    const bool matters = own && !(option->flags & (CS_INCIDENTAL | CS_IGNORED));
    /* A switch that is off, as it is by default, is the same as one left out. */
    if (option->type != CS_OPTION_FLAG || option->preset || strcmp(value, "false") != 0)
        options->resolved[options->resolved_count++] =
            (cs_resolved_option){option->name, value, source->given, matters};
    return CS_OK;
}

static cs_status note_ignored(cs_options *options) {
    const char *names = "";
    for (int index = 0; index < options->count; index++)
        if (options->slots[index].given && (options->rows[index].flags & CS_IGNORED))
            CS_TRY(cs_text_format(&options->pool, &names, "%s --%s", names,
                                  options->rows[index].name));
    if (*names && !options->has_resolved)
        cs_note("note: accepted without effect:%s", names);
    options->has_resolved = true;
    return CS_OK;
}

static bool is_missing(const cs_options *options, int index) {
    const cs_option *option = &options->rows[index];
    if (options->slots[index].given || (option->flags & options->withheld))
        return false;
    if (option->flags & CS_REQUIRED)
        return true;
    bool needed = option->needed_unless && !option->preset && !options->withheld;
    for (int other = 0; needed && other < options->count; other++) {
        const char *name = options->rows[other].name;
        needed = !(options->slots[other].given &&
                   cs_name_is_one_of(name, strlen(name), option->needed_unless));
    }
    return needed;
}

/* One alone is left to a message that can say more about it. */
static cs_status refuse_missing(cs_options *options) {
    const char *lines = "";
    int count = 0;
    for (int index = 0; index < options->count; index++) {
        const cs_option *option = &options->rows[index];
        if (!is_missing(options, index))
            continue;
        count++;
        CS_TRY(cs_text_format(&options->pool, &lines, "%s%s %s%s", lines, *lines ? "," : "",
                              option->flags & CS_POSITIONAL ? "" : "--", cs_option_label(option)));
    }
    return count > 1
               ? cs_fail(CS_BAD_INPUT, "%d more options are required:%s; --help explains them",
                         count, lines)
               : CS_OK;
}

cs_status cs_options_resolve(cs_options *options) {
    const cs_option_table *sized = options->table, *finished = options->table;
    while (sized->settings_size == 0 && sized->base)
        sized = sized->base;
    while (!finished->finish && finished->base)
        finished = finished->base;
    CS_TRY(CS_HOST_ARRAY(&options->pool, options->settings, sized->settings_size));
    CS_TRY(CS_HOST_ARRAY(&options->pool, options->resolved, options->count));
    options->resolved_count = 0;
    CS_TRY(refuse_missing(options));
    for (int index = 0; index < options->count; index++)
        CS_TRY(resolve(options, index));
    CS_TRY(note_ignored(options));
    return finished->finish ? finished->finish(options, &options->pool, options->settings) : CS_OK;
}

const void *cs_options_settings(const cs_options *options) {
    return options->settings;
}

cs_device_request cs_options_device(const cs_options *options) {
    return options->common.device;
}

bool cs_option_given(const cs_options *options, const char *name) {
    const cs_option *found = row_named(options, name);
    assert(found && "the name must be in the table");
    return found && options->slots[found - options->rows].given;
}

bool cs_option_withheld(const cs_options *options, const char *name) {
    const cs_option *found = row_named(options, name);
    return found && (found->flags & options->withheld);
}

cs_texts cs_option_words(const cs_options *options, const char *name) {
    const cs_option *found = row_named(options, name);
    return found ? options->slots[found - options->rows].words : (cs_texts){0};
}

bool cs_option_in_force(const cs_options *options, const char *name) {
    const cs_option *found = row_named(options, name);
    return cs_option_given(options, name) || (found && found->preset);
}

const cs_resolved_option *cs_options_resolved(const cs_options *options, int *count) {
    *count = options->resolved_count;
    return options->resolved;
}
