/*
 * The places where an event's name is looked up: the kernel's generic events, sysfs and libpfm4.
 * event.c tries them in that order, and the list of events walks them. Each returns -ENOENT for a
 * name that it does not know, so that the next can try.
 */
#pragma once

#include "event/event.h"
#include "event/spec.h"

/* One name on its way to an event. The functions below fail as event_parse does. */
struct event_query {
    const char *text; /* as typed, for messages */
    const struct machine *machine;
    const struct core_type *core_type;
    const char *pfm_table;
    struct event *event;
    struct error *error;
};

/* event.c */

/* Makes it an event of this PMU. NULL stands for the core PMU of a machine that has none. */
int event_set_pmu(const struct event_query *query, const struct pmu *pmu);

/* A name that the core PMU may know: generic, raw, in sysfs or in libpfm4. */
int event_encode_name(const struct event_query *query, const char *name);

/* generic.c: the events that the kernel maps on every CPU */

struct generic_event {
    const char *name;
    const char *alias; /* or "" */
    uint32_t type;
    uint32_t config;
    const char *description;
    const char *arm_name; /* the same event in an Arm PMU's sysfs, or NULL */
    enum figure figure;
};

const struct generic_event *generic_event_at(size_t index); /* NULL past the last */
const struct generic_event *generic_event_named(const char *name);
bool generic_event_is_in_kernel(const struct generic_event *generic);
bool generic_event_always_counts(const struct generic_event *generic); /* in any busy loop */
int generic_event_encode(const struct event_query *query, const struct generic_event *generic);

/* sysfs.c: PMU/TERMS/, the names in a PMU's events folder, and tracepoints */

int sysfs_encode_terms(const struct event_query *query, const struct event_spec *spec);
int sysfs_encode_name(const struct event_query *query, const char *name);
int sysfs_encode_tracepoint(const struct event_query *query, const char *name);

/* Only this PMU's events folder. */
int sysfs_encode_alias(const struct event_query *query, const struct pmu *pmu, const char *name);

/* Puts a value in the bits that a format such as "config1:1,6-10" names. -ERANGE if too wide. */
int sysfs_apply_format(struct encoding *encoding, const char *format, uint64_t value);

/* The folder of the tracepoints, or NULL if this user can read none. */
const char *sysfs_tracepoint_folder(void);

/* libpfm_events.c */

int libpfm_encode(const struct event_query *query, const char *name);

/* An event, or one of its unit masks. The strings are valid during the visit. */
struct libpfm_entry {
    const char *table, *name, *description, *modifiers;
    bool is_unit_mask;
};

/* Visits the table in force for a core type and, if asked, those of the other PMUs present. */
void libpfm_each(const struct machine *machine, int core_type, const char *pfm_table,
                 bool other_pmus, void (*visit)(void *context, const struct libpfm_entry *entry),
                 void *context);
