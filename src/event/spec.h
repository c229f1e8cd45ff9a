/*
 * The one parser of perf's event syntax: NAME:MODIFIERS and PMU/TERM,TERM/MODIFIERS. What users
 * type, what perf stat printed, and the files of sysfs all go through it. It only takes the text
 * apart; whether a name means anything is for event.h to say.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hwtop/error.h"
#include "hwtop/memory.h"

#define EVENT_MAX_LENGTH 511
#define EVENT_MAX_TERMS 32
#define EVENT_MODIFIERS "ukhIGHpPSDWebRX" /* all that perf has */

enum event_mode {
    MODE_USER = 1 << 0,
    MODE_KERNEL = 1 << 1,
    MODE_HYPERVISOR = 1 << 2,
    MODE_HOST = 1 << 3,
    MODE_GUEST = 1 << 4,
};

struct event_term {
    const char *key;
    const char *value; /* NULL for a bare word; "?" where sysfs wants the user to give one */
    uint64_t number;   /* 1 for a bare word */
};

/* "cpu/ex_ret_ops,cmask=1/u" has the PMU "cpu", the event "ex_ret_ops,cmask=1" and two terms. */
struct event_spec {
    char pmu[EVENT_MAX_LENGTH + 1], event[EVENT_MAX_LENGTH + 1], modifiers[EVENT_MAX_LENGTH + 1];
    unsigned modes;    /* enum event_mode: those that the modifiers name */
    const char *label; /* of a name= term, or NULL */
    size_t term_count; /* a plain name is one bare word; terms that change no count are left out */
    struct event_term terms[EVENT_MAX_TERMS];
    char term_text[EVENT_MAX_LENGTH + 1]; /* holds the strings of the terms */
};

/* Whether the name matches a pattern such as "@(a|b*)", in any letter case. */
bool name_matches(const char *name, const char *pattern);

/* -EINVAL if it is malformed. Even then, the spec has all that could be made out. */
int event_spec_parse(const char *text, struct event_spec *spec, struct error *error);

/* The length of a list's first event: up to a comma that is in neither slashes nor braces. */
size_t event_spec_length(const char *list);

/*
 * Writes the spec with its name replaced by the name's definition, and its other terms and its
 * modifiers added to the definition's.
 */
void event_spec_expand(const struct event_spec *spec, const char *definition, char *text,
                       size_t size);

/* Letter case is ignored, but for modifiers: h is the hypervisor and H the host. */
bool event_names_equal(const char *a, const char *b);

/* The first term if it is a bare word, which is then the name of an event; else "". */
const char *event_spec_name(const struct event_spec *spec);

/* Whether it names the PMU of a core type, or "cpu". */
bool event_spec_has_core_pmu(const struct event_spec *spec);

bool event_spec_is_clock(const struct event_spec *spec);

/* MODE_USER or MODE_KERNEL if it counts just one of the two, MODE_HYPERVISOR if neither; else 0. */
unsigned event_spec_sole_mode(const struct event_spec *spec);

/* The same for a name that is not parsed yet. */
unsigned event_sole_mode(const char *name);

/* MODE_GUEST or MODE_HOST, likewise. */
unsigned event_sole_side(const char *name);

/* What formulas may take a counter of this name for: its event, less modifiers and a core PMU. */
const char *event_spec_meaning(const char *name, struct arena *arena);
