#include "app/options.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "app/common_options.h"
#include "app/nearest.h"
#include "app/option_value.h"
#include "base/log.h"
#include "base/text.h"
#include "io/config.h"

/* An option, and the words that it was given. */
typedef struct {
    const cs_option *option;
    void *settings;
    cs_texts words;
    bool given;
    const cs_config_entry *entry; /* NULL unless a file gave the words */
} slot;

struct cs_options {
    cs_pool pool;
    void *settings;
    cs_common_settings common;
    slot *slots;
    cs_resolved_option *resolved;
    int slot_count, resolved_count;
};

static void add_slots(cs_options *options, const cs_option *rows, int count, void *settings) {
    for (int index = 0; index < count; index++)
        if (rows[index].name)
            options->slots[options->slot_count++] =
                (slot){.option = &rows[index], .settings = settings};
}

static slot *find_slot(const cs_options *options, const char *name) {
    for (slot *each = options->slots; each < options->slots + options->slot_count; each++)
        if (strcmp(each->option->name, name) == 0 ||
            (each->option->alias && strcmp(each->option->alias, name) == 0))
            return each;
    return NULL;
}

/* `dashes` is what goes before a name where the user wrote this one. */
static cs_status look_up(const cs_options *options, const char *name, const char *dashes,
                         slot **found) {
    *found = find_slot(options, name);
    if (*found && ((*found)->option->flags & CS_REFUSED))
        return cs_fail(CS_BAD_INPUT, "%s%s is not supported: %s", dashes, name,
                       (*found)->option->help);
    if (*found && !((*found)->option->flags & CS_POSITIONAL))
        return CS_OK;
    cs_nearest_word nearest = {.typed = name};
    for (int index = 0; index < options->slot_count; index++) {
        const cs_option *option = options->slots[index].option;
        if (option->flags & CS_POSITIONAL)
            continue;
        cs_nearest_offer(&nearest, option->name);
        cs_nearest_offer(&nearest, option->alias && option->alias[1] ? option->alias : NULL);
    }
    return cs_fail(CS_BAD_INPUT, "unknown option %s%s; the nearest is %s%s", dashes, name, dashes,
                   nearest.best);
}

static cs_status add_words(cs_options *options, slot *target, const char *text,
                           const char *separators) {
    for (cs_texts *words = &target->words;; text++) {
        const int length = (int)strcspn(text, separators);
        /* Only at powers of two, because growing searches the whole pool. */
        if ((words->count & (words->count - 1)) == 0)
            CS_TRY(CS_GROW_HOST_ARRAY(&options->pool, words->items, 2 * words->count + 1));
        CS_TRY(cs_text_format(&options->pool, &words->items[words->count++], "%.*s", length, text));
        text += length;
        if (!*text)
            return CS_OK;
    }
}

static cs_status add_word(cs_options *options, slot *target, const char *word) {
    return add_words(options, target, word, target->option->flags & CS_COMMAS ? "," : "");
}

/* A negative number is a value. */
static bool is_flag(const char *argument) {
    return argument[0] == '-' && (argument[1] == '-' || isalpha((unsigned char)argument[1]));
}

/* Takes the flag at *next and its values, and moves past them. */
static cs_status take_flag(cs_options *options, char *const **next, char *const *end) {
    const char *flag = *(*next)++, *name = flag + (flag[1] == '-' ? 2 : 1);
    const char *equals = strchr(name, '=');
    CS_TRY(cs_text_format(&options->pool, &name, "%.*s", (int)strcspn(name, "="), name));
    slot *target;
    CS_TRY(look_up(options, name, "--", &target));
    const cs_option *option = target->option;
    target->given = true;
    if (!(option->flags & CS_REPEATS))
        target->words.count = 0;
    if (equals || option->type == CS_OPTION_FLAG)
        return add_word(options, target, equals ? equals + 1 : "true");
    if (*next == end || is_flag(**next))
        return option->implied ? add_words(options, target, option->implied, " ")
                               : cs_fail(CS_BAD_INPUT, "%s needs a value", flag);
    do
        CS_TRY(add_word(options, target, *(*next)++));
    while (cs_option_is_list(option) && *next < end && !is_flag(**next));
    return CS_OK;
}

static cs_status take_bare(cs_options *options, bool config_argument, const char *argument) {
    slot *target = config_argument ? find_slot(options, "config") : NULL;
    if (target && target->given)
        target = NULL;
    for (slot *each = options->slots; !target && each < options->slots + options->slot_count;
         each++)
        if ((each->option->flags & CS_POSITIONAL) &&
            (!each->given || cs_option_is_list(each->option)))
            target = each;
    if (!target)
        return cs_fail(CS_BAD_INPUT,
                       "unexpected argument '%s'; an option starts with --, and a value with "
                       "spaces needs quotes",
                       argument);
    target->given = true;
    return add_word(options, target, argument);
}

static cs_status take_arguments(cs_options *options, bool config_argument, char *const *next,
                                char *const *end) {
    while (next < end && strcmp(*next, "--") != 0)
        CS_TRY(is_flag(*next) ? take_flag(options, &next, end)
                              : take_bare(options, config_argument, *next++));
    while (next < end && ++next < end)
        CS_TRY(take_bare(options, config_argument, *next));
    return CS_OK;
}

static cs_status take_entry(cs_options *options, const cs_config_entry *entry) {
    char *name;
    CS_TRY(CS_HOST_ARRAY(&options->pool, name, strlen(entry->key) + 1));
    for (int index = 0; entry->key[index]; index++)
        name[index] = entry->key[index] == '_' ? '-' : tolower((unsigned char)entry->key[index]);
    slot *target;
    CS_TRY(look_up(options, name, "", &target));
    if (target == find_slot(options, "config"))
        return cs_fail(CS_BAD_INPUT, "to read another file, write @include \"FILE\"");
    if (target->entry && target->entry->file == entry->file)
        return cs_fail(CS_BAD_INPUT, "%s is already set at %s", name, target->entry->place);
    if (target->given && !target->entry)
        return CS_OK;
    target->entry = entry;
    target->words.count = 0;
    for (int index = 0; index < entry->value_count; index++)
        CS_TRY(add_word(options, target, entry->values[index]));
    target->given = entry->value_count > 0 || !cs_option_is_list(target->option);
    return CS_OK;
}

static cs_status take_config(cs_options *options) {
    const slot *file = find_slot(options, "config");
    cs_config config = {0};
    if (!file || !file->given)
        return CS_OK;
    CS_TRY(cs_config_read(file->words.items[0], &options->pool, &config));
    if (config.count == 0)
        cs_warn("%s sets no option", file->words.items[0]);
    for (int index = 0; index < config.count; index++) {
        const cs_status status = take_entry(options, &config.entries[index]);
        if (status != CS_OK)
            return cs_fail(status, "%s: %s", config.entries[index].place, cs_error_message());
    }
    return CS_OK;
}

static cs_status convert(cs_options *options, const slot *target, const char **value) {
    const cs_option *option = target->option;
    cs_pool *pool = &options->pool;
    if (!(option->flags & CS_IGNORED))
        return cs_option_convert(option, target->words, pool,
                                 (char *)target->settings + option->offset, value);
    if (!option->choices)
        return cs_join_words(target->words, pool, value);
    char *unused_field;
    CS_TRY(CS_HOST_ARRAY(pool, unused_field, sizeof(cs_texts)));
    if (cs_option_convert(option, target->words, pool, unused_field, value) != CS_OK)
        return cs_fail(CS_BAD_INPUT, "any value but %s is not supported: %s", option->choices,
                       option->help);
    return CS_OK;
}

static cs_status resolve(cs_options *options, slot *target) {
    const cs_option *option = target->option;
    const char *dashes = option->flags & CS_POSITIONAL ? "" : "--";
    if (!target->given && (option->flags & CS_REQUIRED))
        return cs_fail(CS_BAD_INPUT, "%s%s is required%s%s", dashes, cs_option_label(option),
                       option->help ? ": " : "", option->help ? option->help : "");
    if (!target->given && option->preset)
        CS_TRY(add_words(options, target, option->preset, cs_option_is_list(option) ? " " : ""));
    if (!target->given && target->words.count == 0)
        return CS_OK;
    const char *value;
    const cs_status status = convert(options, target, &value);
    if (status != CS_OK && target->entry)
        return cs_fail(status, "%s: %s: %s", target->entry->place, option->name,
                       cs_error_message());
    if (status != CS_OK)
        return cs_fail(status, "%s%s: %s", dashes, option->name, cs_error_message());
    const bool matters =
        target->settings == options->settings && !(option->flags & (CS_INCIDENTAL | CS_IGNORED));
    /* A switch that is off, as it is by default, is the same as one left out. */
    if (option->type != CS_OPTION_FLAG || option->preset || strcmp(value, "false") != 0)
        options->resolved[options->resolved_count++] =
            (cs_resolved_option){option->name, value, target->given, matters};
    return CS_OK;
}

static cs_status note_ignored(cs_options *options) {
    const char *names = "";
    for (const slot *each = options->slots; each < options->slots + options->slot_count; each++)
        if (each->given && (each->option->flags & CS_IGNORED))
            CS_TRY(cs_text_format(&options->pool, &names, "%s --%s", names, each->option->name));
    if (*names)
        cs_note("note: accepted without effect:%s", names);
    return CS_OK;
}

cs_status cs_options_parse(const cs_option_table *table, int count, char *const *arguments,
                           cs_options **options) {
    cs_options *parsed = *options = calloc(1, sizeof *parsed);
    if (!parsed)
        return cs_fail(CS_FAILED, "out of memory");
    char *settings;
    CS_TRY(CS_HOST_ARRAY(&parsed->pool, settings, table->settings_size));
    parsed->settings = settings;
    CS_TRY(CS_HOST_ARRAY(&parsed->pool, parsed->slots, table->count + cs_common_option_count));
    CS_TRY(CS_HOST_ARRAY(&parsed->pool, parsed->resolved, table->count + cs_common_option_count));
    add_slots(parsed, table->rows, table->count, settings);
    add_slots(parsed, cs_common_options, cs_common_option_count, &parsed->common);
    CS_TRY(take_arguments(parsed, table->config_argument, arguments, arguments + count));
    CS_TRY(take_config(parsed));
    for (int index = 0; index < parsed->slot_count; index++)
        CS_TRY(resolve(parsed, &parsed->slots[index]));
    return note_ignored(parsed);
}

void cs_options_free(cs_options *options) {
    if (options)
        cs_pool_release(&options->pool);
    free(options);
}

void *cs_options_settings(const cs_options *options) {
    return options->settings;
}

cs_device_request cs_options_device(const cs_options *options) {
    return options->common.device;
}

bool cs_option_given(const cs_options *options, const char *name) {
    const slot *found = find_slot(options, name);
    assert(found && "the name must be in the table");
    return found && found->given;
}

const cs_resolved_option *cs_options_resolved(const cs_options *options, int *count) {
    *count = options->resolved_count;
    return options->resolved;
}
