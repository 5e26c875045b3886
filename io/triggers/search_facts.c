#include "io/triggers/search_facts.h"

#include <string.h>

#include "base/text.h"

static cs_status add(cs_search_facts *facts, cs_search_fact fact) {
    CS_TRY(CS_GROW_HOST_ARRAY(&facts->pool, facts->items, facts->count + 1));
    facts->items[facts->count++] = fact;
    return CS_OK;
}

cs_status cs_search_facts_add(cs_search_facts *facts, cs_search_fact fact) {
    cs_search_fact copy = fact;
    CS_TRY(cs_text_format(&facts->pool, &copy.name, "%s", fact.name));
    CS_TRY(cs_text_format(&facts->pool, &copy.value, "%s", fact.value));
    return add(facts, copy);
}

/* Two lists are nearly in one order, so a fact's place in one is where to start in the other. */
static const char *value_near(const cs_search_facts *facts, const char *name, int place) {
    for (int step = 0; step < 2 * facts->count; step++) {
        const int shift = step % 2 ? facts->count - 1 - step / 2 : step / 2;
        const cs_search_fact *fact = &facts->items[(place + shift) % facts->count];
        if (strcmp(fact->name, name) == 0)
            return fact->value;
    }
    return NULL;
}

const char *cs_search_fact_value(const cs_search_facts *facts, const char *name) {
    return value_near(facts, name, 0);
}

cs_status cs_search_facts_pack(const cs_search_facts *facts, cs_pool *pool, char **bytes,
                               size_t *size) {
    *size = 0;
    for (int i = 0; i < facts->count; i++)
        *size += strlen(facts->items[i].name) + strlen(facts->items[i].value) + 2;
    CS_TRY(CS_HOST_ARRAY(pool, *bytes, *size));
    char *next = *bytes;
    for (int i = 0; i < facts->count; i++)
        next = stpcpy(stpcpy(next, facts->items[i].name) + 1, facts->items[i].value) + 1;
    return CS_OK;
}

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

cs_status cs_search_facts_unpack(const char *bytes, size_t size, cs_search_facts *facts) {
    for (const char *name = bytes; name < bytes + size; name = after(after(name)))
        CS_TRY(add(facts, (cs_search_fact){.name = name, .value = after(name)}));
    return CS_OK;
}

static cs_status refuse(const cs_search_fact *fact, const char *stored) {
    if (fact->path && stored)
        return cs_fail(CS_BAD_INPUT, "the contents of %s (%s) have changed", fact->path,
                       fact->name);
    return cs_fail(CS_BAD_INPUT, "%s was %s and is now %s", fact->name, stored ? stored : "absent",
                   fact->path ? fact->path : fact->value);
}

static bool is_option(const cs_search_fact *fact) {
    return strncmp(fact->name, "--", 2) == 0;
}

static cs_status compare(const cs_search_facts *facts, const cs_search_facts *stored,
                         bool options) {
    for (int i = 0; i < facts->count; i++) {
        const cs_search_fact *fact = &facts->items[i];
        if (is_option(fact) != options || fact->force == CS_FACT_NOTED)
            continue;
        const char *old = value_near(stored, fact->name, i);
        if (old ? strcmp(old, fact->value) != 0 : fact->force == CS_FACT_BINDING)
            return refuse(fact, old);
    }
    for (int i = 0; i < stored->count; i++) {
        const cs_search_fact *old = &stored->items[i];
        if (is_option(old) == options && !value_near(facts, old->name, i))
            return refuse(&(cs_search_fact){.name = old->name, .value = "absent"}, old->value);
    }
    return CS_OK;
}

/* Options come first, since the hashes follow from them. */
cs_status cs_search_facts_compare(const cs_search_facts *facts, const cs_search_facts *stored) {
    CS_TRY(compare(facts, stored, true));
    return compare(facts, stored, false);
}
