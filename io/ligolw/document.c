/* Finds the tables among the elements. Expat fetches no DTD, and no entity may be declared. */
#include <expat.h>
#include <string.h>

#include "io/ligolw/rows.h"

typedef struct {
    cs_pool *pool;
    XML_Parser parser;
    cs_status status;
    cs_ligolw_table *tables;
    int table_count, depth;
    int table_depth; /* 0 outside a table that is wanted */
    bool in_stream;
    cs_ligolw_rows *rows;
} document;

bool cs_ligolw_recognises(const cs_text_stream *stream) {
    const char *start = stream->block + strspn(stream->block, " \t\r\n");
    return strncmp(start, "<?xml", 5) == 0 || strncmp(start, "<!", 2) == 0 ||
           strncmp(start, "<LIGO_LW", 8) == 0;
}

static const char *attribute(const char **pairs, const char *name, const char *fallback) {
    for (; *pairs; pairs += 2)
        if (strcmp(pairs[0], name) == 0)
            return pairs[1];
    return fallback;
}

/* Also spelt "sngl_inspiral:table" and "sngl_inspiralgroup:sngl_inspiral:table". */
static bool names_table(const char *text, const char *name) {
    const char *colon = strrchr(text, ':');
    const char *end = colon && strcmp(colon, ":table") == 0 ? colon : text + strlen(text);
    colon = memrchr(text, ':', end - text);
    const char *start = colon ? colon + 1 : text;
    return (size_t)(end - start) == strlen(name) && strncmp(start, name, end - start) == 0;
}

static cs_status start_table(document *in, const char *name) {
    for (cs_ligolw_table *table = in->tables; table < in->tables + in->table_count; table++) {
        if (!names_table(name, table->name))
            continue;
        if (table->columns.columns)
            return cs_fail(CS_BAD_INPUT,
                           "this is a second %s table; merge them with igwn_ligolw_add",
                           table->name);
        memset(in->rows, 0, sizeof *in->rows);
        in->rows->pool = in->pool;
        in->rows->table = table;
        in->table_depth = in->depth;
    }
    return CS_OK;
}

static cs_status start_stream(document *in, const char **attributes) {
    const char *delimiter = attribute(attributes, "Delimiter", ",");
    if (in->rows->delimiter || strlen(delimiter) != 1 || !strchr(",;|", *delimiter) ||
        strcmp(attribute(attributes, "Type", "Local"), "Local") != 0)
        return cs_fail(CS_BAD_INPUT,
                       "a table may have one Stream, of Type \"Local\" and with Delimiter \",\"");
    in->rows->delimiter = *delimiter;
    in->in_stream = true;
    return CS_OK;
}

static cs_status start_element(document *in, const char *name, const char **attributes) {
    if (++in->depth > CS_LIGOLW_MAX_DEPTH)
        return cs_fail(CS_BAD_INPUT, "elements are nested more than %d deep", CS_LIGOLW_MAX_DEPTH);
    if (in->depth == 1 && strcmp(name, "LIGO_LW") != 0)
        return cs_fail(CS_BAD_INPUT, "this is not LIGO_LW XML: its root is <%.40s>", name);
    if (in->in_stream)
        return cs_fail(CS_BAD_INPUT, "a Stream holds the element <%.40s>", name);
    if (!in->table_depth)
        return strcmp(name, "Table") == 0 ? start_table(in, attribute(attributes, "Name", ""))
                                          : CS_OK;
    if (strcmp(name, "Column") == 0)
        return cs_ligolw_add_column(in->rows, attribute(attributes, "Name", ""),
                                    attribute(attributes, "Type", ""));
    return strcmp(name, "Stream") == 0 ? start_stream(in, attributes) : CS_OK;
}

static cs_status end_element(document *in) {
    in->in_stream = false;
    if (in->depth-- != in->table_depth)
        return CS_OK;
    in->table_depth = 0;
    return cs_ligolw_finish(in->rows);
}

/* Expat may call a handler once more after it is told to stop. */
#define UNLESS_FAILED(in, call)                                                                    \
    if ((in)->status == CS_OK && ((in)->status = (call)) != CS_OK)                                 \
    XML_StopParser((in)->parser, XML_FALSE)

static void on_start(void *context, const char *name, const char **attributes) {
    document *in = context;
    UNLESS_FAILED(in, start_element(in, name, attributes));
}

static void on_end(void *context, const char *name) {
    (void)name;
    document *in = context;
    UNLESS_FAILED(in, end_element(in));
}

static void on_text(void *context, const char *text, int length) {
    document *in = context;
    if (!in->in_stream)
        return;
    const int64_t line = (int64_t)XML_GetCurrentLineNumber(in->parser);
    UNLESS_FAILED(in, cs_ligolw_add_text(in->rows, text, length, line));
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_declarations) {
    (void)name, (void)system_id, (void)public_id;
    document *in = context;
    if (!has_declarations)
        return;
    UNLESS_FAILED(in, cs_fail(CS_BAD_INPUT, "the DOCTYPE holds declarations, which are not read; "
                                            "write the file again with igwn_ligolw_add"));
}

/* Passing over an entity from the unread DTD would drop part of a value. */
static void on_unknown_entity(void *context, const char *name, int is_parameter) {
    (void)is_parameter;
    document *in = context;
    UNLESS_FAILED(in, cs_fail(CS_BAD_INPUT, "the entity &%.40s; is not known", name));
}

static cs_status parse_block(document *in, const char *text, size_t size, int64_t *fed) {
    if (XML_Parse(in->parser, text, (int)size, size == 0) == XML_STATUS_OK) {
        *fed += (int64_t)size;
        if (size > 0 && *fed - XML_GetCurrentByteIndex(in->parser) > CS_LIGOLW_MAX_TAG_BYTES)
            return cs_fail(CS_BAD_INPUT, "a tag or a comment is longer than 1 MB");
        return CS_OK;
    }
    if (in->status != CS_OK)
        return in->status;
    const enum XML_Error fault = XML_GetErrorCode(in->parser);
    return cs_fail(fault == XML_ERROR_NO_MEMORY ? CS_FAILED : CS_BAD_INPUT, "the XML is %s (%s)",
                   size == 0 ? "cut short" : "damaged", XML_ErrorString(fault));
}

static cs_status parse(document *in, cs_text_stream *stream) {
    XML_SetUserData(in->parser, in);
    XML_SetElementHandler(in->parser, on_start, on_end);
    XML_SetCharacterDataHandler(in->parser, on_text);
    XML_SetStartDoctypeDeclHandler(in->parser, on_doctype);
    XML_SetSkippedEntityHandler(in->parser, on_unknown_entity);
    for (int64_t fed = 0;;) {
        const cs_status status = parse_block(in, stream->block, stream->size, &fed);
        if (status != CS_OK)
            cs_error_prefix("%s, line %lld", stream->path,
                            (long long)XML_GetCurrentLineNumber(in->parser));
        if (status != CS_OK || stream->size == 0)
            return status;
        CS_TRY(cs_text_stream_next(stream));
    }
}

cs_status cs_ligolw_read(cs_pool *pool, cs_text_stream *stream, cs_ligolw_table *tables,
                         int count) {
    document in = {.pool = pool, .tables = tables, .table_count = count};
    CS_TRY(CS_HOST_ARRAY(pool, in.rows, 1));
    if (!(in.parser = XML_ParserCreate(NULL)))
        return cs_fail(CS_FAILED, "out of host memory");
    const cs_status status = parse(&in, stream);
    XML_ParserFree(in.parser);
    cs_pool_drop(pool, in.rows);
    CS_TRY(status);
    for (int i = 0; i < count; i++)
        if (!tables[i].columns.columns)
            return cs_fail(CS_BAD_INPUT, "%s has no %s table", stream->path, tables[i].name);
    return CS_OK;
}
