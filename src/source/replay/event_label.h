/* An event's name as perf prints it, taken apart. */
#pragma once

#include <stdbool.h>

#define EVENT_LABEL_MAX 256

enum privilege { PRIVILEGE_ALL, PRIVILEGE_USER, PRIVILEGE_KERNEL, PRIVILEGE_OTHER };

/* "cpu_core/cycles/u" has the PMU "cpu_core", the event "cycles" and the modifiers "u". */
struct event_label {
    char pmu[EVENT_LABEL_MAX], event[EVENT_LABEL_MAX], modifiers[EVENT_LABEL_MAX];
};

void event_label_parse(const char *text, struct event_label *label);

/* Whether the text could be what follows an event's colon, as in "cycles:upp". */
bool event_label_are_modifiers(const char *text);

/* Whether it names the PMU of a core type, or "cpu". */
bool event_label_has_core_pmu(const struct event_label *label);

enum privilege event_label_privilege(const struct event_label *label);
