#include "io/config.h"

#include <libconfig.h>
#include <string.h>

#include "base/text.h"
#include "io/config_source.h"

enum { MAX_FILES = 32 };

static cs_status read_values(const config_setting_t *setting, cs_pool *pool,
                             cs_config_entry *entry) {
    const bool list = config_setting_is_array(setting) || config_setting_is_list(setting);
    entry->value_count = list ? config_setting_length(setting) : 1;
    CS_TRY(CS_HOST_ARRAY(pool, entry->values, entry->value_count));
    for (int index = 0; index < entry->value_count; index++) {
        const char *value =
            config_setting_get_string(list ? config_setting_get_elem(setting, index) : setting);
        if (!value)
            return cs_fail(CS_BAD_INPUT,
                           "%s: %s holds a group or a nested list; write each option at the top "
                           "level, as name = value; or name = [a, b];",
                           entry->place, entry->key);
        CS_TRY(cs_text_format(pool, &entry->values[index], "%s", value));
    }
    return CS_OK;
}

/* A relative name starts from the including file's folder. */
static cs_status include(const char *path, const cs_config_entry *entry, cs_pool *pool,
                         cs_config *config) {
    if (entry->value_count != 1 || config->file_count >= MAX_FILES)
        return cs_fail(CS_BAD_INPUT,
                       "%s: @include takes one file, up to %d in all; does a file include itself?",
                       entry->place, MAX_FILES);
    const char *name = entry->values[0], *slash = strrchr(path, '/');
    if (slash && name[0] != '/')
        CS_TRY(cs_text_format(pool, &name, "%.*s/%s", (int)(slash - path), path, name));
    return cs_config_read(name, pool, config);
}

static cs_status read_settings(const char *path, const config_setting_t *root, cs_pool *pool,
                               cs_config *config) {
    const int file = config->file_count++;
    for (int index = 0; index < config_setting_length(root); index++) {
        const config_setting_t *setting = config_setting_get_elem(root, index);
        cs_config_entry entry = {.file = file};
        CS_TRY(cs_text_format(pool, &entry.key, "%s", config_setting_name(setting)));
        CS_TRY(
            cs_text_format(pool, &entry.place, "%s:%d", path, config_setting_source_line(setting)));
        CS_TRY(read_values(setting, pool, &entry));
        if (strstr(entry.key, CS_INCLUDE_KEY) == entry.key) {
            CS_TRY(include(path, &entry, pool, config));
            continue;
        }
        CS_TRY(CS_GROW_HOST_ARRAY(pool, config->entries, config->count + 1));
        config->entries[config->count++] = entry;
    }
    return CS_OK;
}

cs_status cs_config_read(const char *path, cs_pool *pool, cs_config *config) {
    const char *source;
    CS_TRY(cs_config_source(path, pool, &source));
    config_t parsed;
    config_init(&parsed);
    const cs_status status =
        config_read_string(&parsed, source)
            ? read_settings(path, config_root_setting(&parsed), pool, config)
            : cs_fail(CS_BAD_INPUT,
                      "%s:%d: %s; write each option once, without its dashes, like a = 1.5; "
                      "b = \"some text\"; c = [\"x\", \"y\"];",
                      path, config_error_line(&parsed), config_error_text(&parsed));
    config_destroy(&parsed);
    return status;
}
