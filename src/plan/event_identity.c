#include "plan/event_identity.h"

#include <string.h>

#include "event/lookup.h"
#include "event/spec.h"

/* What sysfs would say on x86. Arm has only "event". */
static const struct {
    const char *name, *format;
} fields[] = {
    {"config", "config:0-63"},
    {"event", "config:0-7,32-35"},
    {"umask", "config:8-15,40-47"},
    {"edge", "config:18"},
    {"any", "config:21"},
    {"inv", "config:23"},
    {"cmask", "config:24-31"},
    {"eq", "config:36"},
    {"config1", "config1:0-63"},
    {"ldlat", "config1:0-15"},
    {"offcore_rsp", "config1:0-63"},
    {"frontend", "config1:0-23"},
};

static bool is_x86(const struct scope *scope)
{
    return *scope_vendor(scope) && strcmp(scope_vendor(scope), "arm") != 0;
}

/* Replaces the bits of the term's field. False if it is no field. */
static bool apply_term(const struct scope *scope, const struct event_term *term,
                       struct encoding *encoding)
{
    const char *key = strcasecmp(term->key, "event") == 0 && !is_x86(scope) ? "config" : term->key;

    for (size_t i = 0; i < LENGTH(fields); i++)
        if (strcasecmp(key, fields[i].name) == 0)
            return sysfs_apply_format(encoding, fields[i].format, term->number) == 0;
    return false;
}

/* The name is looked up in the layers from depth on. */
static struct event_identity identify(const struct scope *scope, const char *text, size_t depth)
{
    const char *generic = event_generic_name(text);
    const struct event_identity by_name = {NO_CODE, 0, generic ? generic : text};
    struct encoding encoding = {0};
    struct event_spec spec;

    if (event_spec_parse(text, &spec, &(struct error){0}) || *spec.modifiers ||
        (*spec.pmu && strcasecmp(spec.pmu, "cpu") != 0))
        return by_name;
    const char *name = event_spec_name(&spec);
    const struct named_event *named = *name ? scope_event(scope, name, &depth) : NULL;

    if (named && named->text) {
        struct event_identity defined = identify(scope, named->text, depth + 1);

        if (defined.code == NO_CODE)
            return spec.term_count == 1 ? defined : by_name;
        encoding = (struct encoding){.config = defined.code, .config1 = defined.config1};
    } else if (*name && !event_raw_code(name, is_x86(scope), &encoding.config)) {
        return by_name;
    }
    for (size_t i = *name ? 1 : 0; i < spec.term_count; i++)
        if (!apply_term(scope, &spec.terms[i], &encoding))
            return by_name;
    return (struct event_identity){encoding.config, encoding.config1, text};
}

struct event_identity event_identity_of(const struct scope *scope, const char *name)
{
    return identify(scope, name, 0);
}

bool event_identity_equal(const struct event_identity *a, const struct event_identity *b)
{
    return a->code == b->code && a->config1 == b->config1 &&
           (a->code != NO_CODE || event_names_equal(a->name, b->name));
}
