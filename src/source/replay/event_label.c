#include "source/replay/event_label.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/memory.h"

static void copy(char *part, const char *text, size_t length)
{
    snprintf(part, EVENT_LABEL_MAX, "%.*s", (int)length, text);
}

bool event_label_are_modifiers(const char *text)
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
    if (colon && event_label_are_modifiers(colon + 1)) {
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

enum privilege event_label_privilege(const struct event_label *label)
{
    bool user = strchr(label->modifiers, 'u'), kernel = strchr(label->modifiers, 'k');
    bool guest = strchr(label->modifiers, 'G'), host = strchr(label->modifiers, 'H');

    if ((guest && !host) || (!user && !kernel && strchr(label->modifiers, 'h')))
        return PRIVILEGE_OTHER;
    return user == kernel ? PRIVILEGE_ALL : user ? PRIVILEGE_USER : PRIVILEGE_KERNEL;
}
