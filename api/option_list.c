/* chirpsieve_list_options */
#include <string.h>

#include "api/table.h"
#include "lib/options/detect.h"

typedef struct {
    const char *name, *alias, *heading, *help, *preset, *value_name, *type;
    int64_t is_list, is_path, is_required;
} row;

#define COLUMN(member, type)                                                                       \
    { #member, CHIRPSIEVE_##type, offsetof(row, member) }
static const cs_table_member columns[] = {COLUMN(name, TEXT),
                                          COLUMN(alias, TEXT),
                                          COLUMN(heading, TEXT),
                                          COLUMN(help, TEXT),
                                          {"default", CHIRPSIEVE_TEXT, offsetof(row, preset)},
                                          COLUMN(value_name, TEXT),
                                          COLUMN(type, TEXT),
                                          COLUMN(is_list, INT64),
                                          COLUMN(is_path, INT64),
                                          COLUMN(is_required, INT64),
                                          {0}};

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static row describe(const cs_option *option, const char *heading) {
    static const char *const types[] = {
        [CS_OPTION_TEXT] = "text",     [CS_OPTION_FLAG] = "flag",  [CS_OPTION_INT] = "integer",
        [CS_OPTION_INT64] = "integer", [CS_OPTION_REAL] = "real",  [CS_OPTION_CHOICE] = "text",
        [CS_OPTION_BYTES] = "text",    [CS_OPTION_TEXTS] = "text", [CS_OPTION_REALS] = "real"};
    return (row){.name = option->name,
                 .alias = or_empty(option->alias),
                 .heading = heading,
                 .help = or_empty(option->help),
                 .preset = or_empty(option->preset),
                 .value_name = or_empty(option->choices ? option->choices : option->value_name),
                 .type = types[option->type],
                 .is_list = cs_option_is_list(option),
                 .is_path = !!(option->flags & CS_PATH),
                 .is_required = (option->flags & (CS_REQUIRED | CS_PATH)) == CS_REQUIRED};
}

static cs_status list(const char *command, chirpsieve_table *table) {
    const cs_option_table *source = !strcmp(command, "search")       ? &cs_search_option_table
                                    : !strcmp(command, "detect")     ? &cs_detect_option_table
                                    : !strcmp(command, "bank place") ? &cs_place_option_table
                                                                     : NULL;
    if (!source)
        return cs_fail(CS_BAD_INPUT, "'%s' is none of search, detect and bank place", command);
    cs_option options[CS_MAX_OPTION_ROWS];
    row rows[CS_MAX_OPTION_ROWS];
    const int own = cs_option_table_rows(source, options);
    const char *heading = "Options";
    int count = 0;
    for (int i = 0; i < own + cs_common_option_count; i++) {
        const cs_option *option = i < own ? &options[i] : &cs_common_options[i - own];
        heading = option->heading ? option->heading : heading;
        if (option->name && !(option->flags & (CS_COMMAND_ONLY | CS_IGNORED | CS_REFUSED)))
            rows[count++] = describe(option, heading);
    }
    return cs_table_add_members(table, "", columns, rows, count, sizeof *rows);
}

chirpsieve_status chirpsieve_list_options(const char *command, chirpsieve_table **options) {
    if (!options)
        return (chirpsieve_status)cs_fail(CS_BAD_INPUT, "the result's address is NULL");
    chirpsieve_table *table = chirpsieve_table_create();
    *options = NULL;
    return cs_table_deliver(
        table, table ? list(or_empty(command), table) : cs_fail(CS_FAILED, "out of memory"),
        options);
}
