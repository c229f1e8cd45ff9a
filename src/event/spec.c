#include "event/spec.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "event/event.h"

static void copy(char *part, const char *text, size_t length)
{
    snprintf(part, EVENT_LABEL_MAX, "%.*s", (int)length, text);
}

static bool are_modifiers(const char *text)
{
    return *text && !text[strspn(text, "ukhIGHpPSDWebRX")];
}

void event_label_parse(const char *text, struct event_label *label)
{
    const char *open = strchr(text, '/'), *close = strrchr(text, '/');

    *label->pmu = *label->modifiers = '\0';
    if (open == close) {
        copy(label->event, text, strlen(text));
    } else {
        const char *after = close + 1 + (close[1] == ':');

        copy(label->pmu, text, (size_t)(open - text));
        copy(label->event, open + 1, (size_t)(close - open - 1));
        copy(label->modifiers, after, strlen(after));
    }

    char *colon = strrchr(label->event, ':');
    if (colon && are_modifiers(colon + 1)) {
        size_t used = strlen(label->modifiers);

        snprintf(label->modifiers + used, EVENT_LABEL_MAX - used, "%s", colon + 1);
        *colon = '\0';
    }
}

bool event_label_has_core_pmu(const struct event_label *label)
{
    static const char *const patterns[] = {"cpu",          "cpu_core",    "cpu_atom",
                                           "cpu_lowpower", "armv[789]_*", "apple_*_pmu"};

    for (size_t i = 0; i < LENGTH(patterns); i++)
        if (fnmatch(patterns[i], label->pmu, 0) == 0)
            return true;
    return false;
}

bool event_label_is_user_only(const struct event_label *label)
{
    return strchr(label->modifiers, 'u') && !strchr(label->modifiers, 'k');
}

const char *event_label_meaning(const char *name, struct arena *arena)
{
    struct event_label label;

    event_label_parse(name, &label);
    const char *generic = event_generic_name(label.event);
    bool in_kernel = generic && (strstr(generic, "-switches") || strstr(generic, "-migrations"));
    if (in_kernel && event_label_is_user_only(&label))
        return name; /* it counts a false 0 */
    if (*label.pmu && !event_label_has_core_pmu(&label))
        return arena_printf(arena, "%s/%s/", label.pmu, label.event);
    return arena_strdup(arena, label.event);
}
