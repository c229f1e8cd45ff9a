#include "plan/identity.h"

#include <string.h>

#include "event/event.h"

static bool is_x86(const struct scope *scope)
{
    return *scope_vendor(scope) && strcmp(scope_vendor(scope), "arm") != 0;
}

/* The bits of one term, in x86's layout, or NO_CODE. Arm has only "event", and no more bits. */
static uint64_t term_code(const struct scope *scope, char *term)
{
    static const struct {
        const char *name;
        int shift;
    } fields[] = {{"config", 0}, {"event", 0}, {"umask", 8}, {"edge", 18},
                  {"any", 21},   {"inv", 23},  {"cmask", 24}};
    const char *name = strsep(&term, "=");
    uint64_t value = term ? strtoull(term, NULL, 0) : 1;

    if (strcmp(name, "event") == 0 && is_x86(scope))
        return (value & 0xff) | value >> 8 << 32;
    for (size_t i = 0; i < LENGTH(fields); i++)
        if (strcmp(name, fields[i].name) == 0)
            return value << fields[i].shift;
    return term ? NO_CODE : identity_of(scope, name).code;
}

static uint64_t terms_code(const struct scope *scope, const char *terms)
{
    char *copy = xstrdup(terms), *rest = copy;
    uint64_t code = 0;

    /* NO_CODE has every bit set, so one unknown term spoils the whole. */
    while (rest)
        code |= term_code(scope, strsep(&rest, ","));
    free(copy);
    return code;
}

struct identity identity_of(const struct scope *scope, const char *name)
{
    const struct named_event *named;
    uint64_t code;

    for (size_t depth = 0; (named = scope_event(scope, name, &depth)) && named->text; depth++)
        name = named->text;
    if (!event_raw_code(name, is_x86(scope), &code))
        code = strpbrk(name, ",=") && !strchr(name, '/') ? terms_code(scope, name) : NO_CODE;
    return (struct identity){code, event_generic_name(name) ? event_generic_name(name) : name};
}

bool identity_equal(const struct identity *a, const struct identity *b)
{
    return a->code == b->code && (a->code != NO_CODE || strcasecmp(a->name, b->name) == 0);
}
