#include "app/options.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "io/config_options.h"

typedef struct {
    cs_options *options;
    cs_pool pool;
    bool config_argument;
    const cs_option *config_option;
    const char *config_path;
} parser;

static cs_status give(parser *self, const cs_option *option, const char *const *words, int count) {
    if (option == self->config_option)
        self->config_path = words[0];
    return cs_options_give(self->options, option, (cs_texts){(const char **)words, count}, NULL);
}

/* A negative number is a value. */
static bool is_flag(const char *argument) {
    return argument[0] == '-' && (argument[1] == '-' || isalpha((unsigned char)argument[1]));
}

/* Takes the flag at *next and its values, and moves past them. */
static cs_status take_flag(parser *self, const char *const **next, const char *const *end) {
    const char *flag = *(*next)++, *name = flag + (flag[1] == '-' ? 2 : 1);
    const char *equals = strchr(name, '=');
    CS_TRY(cs_text_format(&self->pool, &name, "%.*s", (int)strcspn(name, "="), name));
    const cs_option *option = NULL;
    CS_TRY(cs_options_find(self->options, name, "--", &option));
    if (equals)
        return give(self, option, (const char *[]){equals + 1}, 1);
    if (option->type == CS_OPTION_FLAG || *next == end || is_flag(**next))
        return cs_options_set(self->options, name, NULL);
    const char *const *first = (*next)++;
    while (cs_option_is_list(option) && *next < end && !is_flag(**next))
        ++*next;
    return give(self, option, first, (int)(*next - first));
}

static cs_status take_bare(parser *self, const char *argument) {
    if (self->config_argument && !self->config_path)
        return give(self, self->config_option, &argument, 1);
    int count = 0;
    const cs_option *rows = cs_options_rows(self->options, &count);
    for (const cs_option *row = rows; row < rows + count; row++)
        if ((row->flags & CS_POSITIONAL) &&
            (cs_option_is_list(row) || !cs_option_given(self->options, row->name)))
            return give(self, row, &argument, 1);
    return cs_fail(CS_BAD_INPUT,
                   "unexpected argument '%s'; an option starts with --, and a value with spaces "
                   "needs quotes",
                   argument);
}

static cs_status take_arguments(parser *self, const char *const *next, const char *const *end) {
    while (next < end && strcmp(*next, "--") != 0)
        CS_TRY(is_flag(*next) ? take_flag(self, &next, end) : take_bare(self, *next++));
    while (next < end && ++next < end)
        CS_TRY(take_bare(self, *next));
    return CS_OK;
}

static cs_status parse(parser *self, const char *const *arguments, int count) {
    CS_TRY(cs_options_find(self->options, "config", "--", &self->config_option));
    CS_TRY(take_arguments(self, arguments, arguments + count));
    if (self->config_path)
        CS_TRY(cs_config_apply(self->config_path, self->options));
    return cs_options_resolve(self->options);
}

cs_status cs_options_parse(const cs_option_table *table, int count, char *const *arguments,
                           cs_options **options) {
    CS_TRY(cs_options_create(table, 0, options));
    parser self = {.options = *options, .config_argument = table->config_argument};
    const cs_status status = parse(&self, (const char *const *)arguments, count);
    cs_pool_release(&self.pool);
    return status;
}
