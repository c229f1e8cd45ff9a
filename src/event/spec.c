#include "event/spec.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "event/lookup.h"
#include "hwtop/text.h"

bool name_matches(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool are_modifiers(const char *text)
{
    return !text[strspn(text, EVENT_MODIFIERS)];
}

/* Moves a trailing ":u" or ":u:H" from the event to the modifiers. */
static void take_modifiers(struct event_spec *spec)
{
    static const char letters[] = "ukhHG"; /* in the order of enum event_mode */
    char *end = strchr(spec->modifiers, '\0');

    for (char *colon;
         (colon = strrchr(spec->event, ':')) && colon[1] && are_modifiers(colon + 1);) {
        end = stpcpy(end, colon + 1);
        *colon = '\0';
    }
    for (size_t i = 0; letters[i]; i++)
        spec->modes |= strchr(spec->modifiers, letters[i]) ? 1U << i : 0;
}

static bool scan_number(const char *text, uint64_t *number)
{
    char *end;

    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static int take_terms(const char *text, struct event_spec *spec, struct error *error)
{
    char *rest = spec->term_text;

    for (char *value; (value = strsep(&rest, ","));) {
        struct event_term term = {.key = text_trim(strsep(&value, "=")), .number = 1};

        if (!*term.key || spec->term_count == EVENT_MAX_TERMS)
            return failure(error, EINVAL, "event '%s' needs 1 to %d terms like event=0x3c", text,
                           EVENT_MAX_TERMS);
        term.value = value = value ? text_trim(value) : NULL;
        if (value && name_matches(term.key, "name"))
            spec->label = strtok_r(value, "'\"", &value);
        if (name_matches(term.key, "@(name|period|freq|percore|metric-id)"))
            continue;
        if (value && strcmp(value, "?") != 0 && !scan_number(value, &term.number))
            return failure(error, EINVAL,
                           "event '%s': %s must be a number like 60 or 0x3c, not '%s'", text,
                           term.key, value);
        spec->terms[spec->term_count++] = term;
    }
    return 0;
}

int event_spec_parse(const char *text, struct event_spec *spec, struct error *error)
{
    bool is_long = snprintf(spec->term_text, sizeof spec->term_text, "%s", text) > EVENT_MAX_LENGTH;
    char *event = text_trim(spec->term_text);
    char *open = strchr(event, '/'), *close = strrchr(event, '/');

    *spec->pmu = *spec->modifiers = '\0';
    spec->modes = 0;
    spec->label = NULL;
    spec->term_count = 0;
    if (open != close) {
        *open = *close = '\0';
        stpcpy(spec->pmu, event);
        for (char *end = spec->modifiers, *rest = close + 1; rest;)
            end = stpcpy(end, strsep(&rest, ":"));
        event = open + 1;
    }
    stpcpy(spec->event, event);
    take_modifiers(spec);
    stpcpy(spec->term_text, spec->event);
    if (is_long)
        return failure(error, EINVAL, "event '%.40s...' is longer than %d characters", text,
                       EVENT_MAX_LENGTH);
    if (open && open == close)
        return failure(error, EINVAL, "event '%s' lacks its closing '/'", text);
    /* libpfm4's names have '=' too, but only after a colon. */
    if (open || strpbrk(spec->event, ",=") == spec->event + strcspn(spec->event, ",=:"))
        return take_terms(text, spec, error);
    spec->terms[spec->term_count++] = (struct event_term){.key = spec->term_text, .number = 1};
    return 0;
}

size_t event_spec_length(const char *list)
{
    bool in_slashes = false;
    size_t length = 0;

    for (int depth = 0; list[length] && (list[length] != ',' || in_slashes || depth > 0);
         length++) {
        in_slashes ^= list[length] == '/';
        depth += (list[length] == '{') - (list[length] == '}');
    }
    return length;
}

void event_spec_expand(const struct event_spec *spec, const char *definition, char *text,
                       size_t size)
{
    struct event_spec inner;

    if (!*spec->pmu || event_spec_parse(definition, &inner, &(struct error){0}))
        snprintf(text, size, "%s%s%s", definition, *spec->modifiers ? ":" : "", spec->modifiers);
    else
        snprintf(text, size, "%s/%s%s/%s%s", spec->pmu, inner.event, strchrnul(spec->event, ','),
                 inner.modifiers, spec->modifiers);
}

bool event_names_equal(const char *a, const char *b)
{
    if (strcasecmp(a, b) != 0)
        return false;
    size_t at = strlen(a);

    while (at > 0 && strchr(EVENT_MODIFIERS, a[at - 1]) && strchr(EVENT_MODIFIERS, b[at - 1]))
        at--;
    return at == 0 || !strchr(":/", a[at - 1]) || strcmp(a + at, b + at) == 0;
}

const char *event_spec_name(const struct event_spec *spec)
{
    return spec->term_count && !spec->terms->value ? spec->terms->key : "";
}

bool event_spec_has_core_pmu(const struct event_spec *spec)
{
    return name_matches(spec->pmu, "@(cpu?(_core|_atom|_lowpower)|armv[789]_*|apple_*_pmu)");
}

bool event_spec_is_clock(const struct event_spec *spec)
{
    return name_matches(spec->event, "@(task|cpu)-clock?(-msecs)");
}

/* The kernel lets a clock run in all modes, whatever was asked. */
static unsigned sole_of(const struct event_spec *spec, unsigned pair)
{
    unsigned named = spec->modes & pair;

    return !named || named == pair || event_spec_is_clock(spec) ? 0 : named;
}

unsigned event_spec_sole_mode(const struct event_spec *spec)
{
    return sole_of(spec, spec->modes & (MODE_USER | MODE_KERNEL) ? MODE_USER | MODE_KERNEL
                                                                 : MODE_USER | MODE_HYPERVISOR);
}

unsigned event_sole_side(const char *name)
{
    struct event_spec spec;

    event_spec_parse(name, &spec, &(struct error){0});
    return sole_of(&spec, MODE_GUEST | MODE_HOST);
}

unsigned event_sole_mode(const char *name)
{
    struct event_spec spec;

    event_spec_parse(name, &spec, &(struct error){0});
    return event_spec_sole_mode(&spec);
}

const char *event_spec_meaning(const char *name, struct arena *arena)
{
    struct event_spec spec;

    event_spec_parse(name, &spec, &(struct error){0});
    const struct generic_event *generic = generic_event_named(spec.event);
    if (generic && generic_event_is_in_kernel(generic) &&
        event_spec_sole_mode(&spec) & ~(unsigned)MODE_KERNEL)
        return name; /* it counts a false 0, which no formula should take for the event */
    if (*spec.pmu && !event_spec_has_core_pmu(&spec))
        return arena_printf(arena, "%s/%s/", spec.pmu, spec.event);
    return arena_strdup(arena, spec.event);
}
