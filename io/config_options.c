#include "io/config_options.h"

#include <string.h>

#include "base/log.h"
#include "io/config.h"
#include "lib/options/words.h"

typedef struct {
    cs_options *options;
    cs_pool pool;
    const cs_config_entry *entries[CS_MAX_OPTION_ROWS]; /* that set each row */
} configuring;

static cs_status take_entry(configuring *self, const cs_config_entry *entry) {
    const char *name = NULL;
    const cs_option *option = NULL;
    CS_TRY(cs_option_name_tidy(&self->pool, entry->key, &name));
    if (cs_option_withheld(self->options, name)) {
        cs_note("%s: %s is only for the chirpsieve program, and is passed over", entry->place,
                name);
        return CS_OK;
    }
    CS_TRY(cs_options_find(self->options, name, "", &option));
    if (strcmp(option->name, "config") == 0)
        return cs_fail(CS_BAD_INPUT, "to read another file, write @include \"FILE\"");
    const cs_config_entry **earlier =
        &self->entries[option - cs_options_rows(self->options, &(int){0})];
    if (*earlier && (*earlier)->file == entry->file)
        return cs_fail(CS_BAD_INPUT, "%s is already set at %s", name, (*earlier)->place);
    if (!*earlier && cs_option_given(self->options, name))
        return CS_OK;
    *earlier = entry;
    return cs_options_give(self->options, option, (cs_texts){entry->values, entry->value_count},
                           entry->place);
}

static cs_status take_config(configuring *self, const char *path) {
    cs_config config = {0};
    CS_TRY(cs_config_read(path, &self->pool, &config));
    if (config.count == 0)
        cs_warn("%s sets no option", path);
    for (int index = 0; index < config.count; index++) {
        const cs_status status = take_entry(self, &config.entries[index]);
        if (status != CS_OK)
            return cs_fail(status, "%s: %s", config.entries[index].place, cs_error_message());
    }
    return CS_OK;
}

cs_status cs_config_apply(const char *path, cs_options *options) {
    configuring self = {.options = options};
    const cs_status status = take_config(&self, path);
    cs_pool_release(&self.pool);
    return status;
}
