/* An event's name as perf prints it, taken apart. */
#pragma once

#include <stdbool.h>

#include "hwtop/memory.h"

#define EVENT_LABEL_MAX 256

/* "cpu_core/cycles/u" has the PMU "cpu_core", the event "cycles" and the modifiers "u". */
struct event_label {
    char pmu[EVENT_LABEL_MAX], event[EVENT_LABEL_MAX], modifiers[EVENT_LABEL_MAX];
};

void event_label_parse(const char *text, struct event_label *label);

/* Whether it names the PMU of a core type, or "cpu". */
bool event_label_has_core_pmu(const struct event_label *label);

bool event_label_is_user_only(const struct event_label *label);

/* What formulas may take a counter of this name for: its event, less modifiers and a core PMU. */
const char *event_label_meaning(const char *name, struct arena *arena);
