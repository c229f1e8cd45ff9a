/*
 * A plan says which counters a preset needs on one machine, and how columns follow from them.
 * Sources open its groups, and every frame refers to the plan that produced it. An event may be in
 * several groups, so a counter is known by its index and not by its name.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hwtop/catalog.h"
#include "hwtop/event.h"
#include "hwtop/machine.h"
#include "hwtop/row_kind.h"
#include "hwtop/topdown.h"

#define PLAN_MAX_COUNTERS 512
#define PLAN_MAX_COLUMNS 1024
#define ANY_CORE_TYPE (-1)

struct counter {
    const char *name; /* as the user or the preset wrote it; may recur in other groups */
    int core_type;    /* or ANY_CORE_TYPE */
    struct encoding encoding;
    double scale;       /* from raw counts to the unit that sysfs gives; else 1 */
    enum figure figure; /* what stands in for it in rows that perf does not count */
    int next_copy;      /* the offset to the same event in another group, in a ring; or 0 */
};

/* Counters that are opened, scheduled and read as one. The first leads. */
struct group {
    const char *pmu_name;  /* a package PMU's family; "proc" for figures */
    const struct pmu *pmu; /* NULL for figures, and in a replay */
    int core_type;         /* or ANY_CORE_TYPE */
    bool led_by_slots;     /* Intel's slots leads it, and must not sample */
    int counters_taken;    /* of a core PMU: a pair is two, and a top-down event none */
    size_t first, count;   /* in plan.counters */
};

/* Where a formula finds one of its events. */
struct operand {
    int counter;
    int cycles; /* in a formula split between groups, the cycles of this piece; else -1 */
};

/* A column's formula on one core type. */
struct binding {
    enum missing missing;
    const char *text; /* fully expanded, in terms of events */
    const struct formula *formula;
    struct operand *operands; /* one for each name in the formula */
    size_t operand_count;
    double threshold;                /* the vendor flags values above it; 0 for none */
    const struct topdown_node *node; /* its place in this core type's top-down tree, or NULL */
};

enum column_role {
    COLUMN_METRIC,  /* the preset or -M lists it */
    COLUMN_EVENT,   /* the preset or -e lists it */
    COLUMN_CONTEXT, /* a metric that screens and the verdict want beside any preset */
    COLUMN_INPUT,   /* an event that only formulas asked for */
};

/* Why a column is missing. */
enum cause {
    CAUSE_NONE,
    CAUSE_NO_PMU,
    CAUSE_PMU_FORBIDDEN,
    CAUSE_PMU_READS_ZERO,
    CAUSE_NO_FORMULA,
    CAUSE_NO_EVENT,
    CAUSE_EVENT_READS_ZERO,
    CAUSE_EVENT_FORBIDDEN,
    CAUSE_NO_DESCRIPTOR,
    CAUSE_NO_COUNTER,
    CAUSE_SOCKETS_ONLY,
    CAUSE_NOT_FOR_TARGET,
    CAUSE_NO_SENSOR,
    CAUSE_NO_PRESSURE,
    CAUSE_NO_TRACEFS,
    CAUSE_CANNOT_SAMPLE,
    CAUSE_NOT_COUNTED,
    CAUSE_MIXED_MODES,
};

/* A value that every row can be asked for. An event is a column whose formula is its name. */
struct column {
    enum column_role role;
    struct metric metric;
    enum missing missing; /* set when no core type can give it */
    const char *why;      /* then the cause, as a phrase; else "" */
    unsigned row_kinds;   /* 1 << enum row_kind, for the rows where it has a meaning */
    struct binding bindings[MAX_CORE_TYPES];
    enum cause cause; /* what `why` says; recordings keep only the words */
};

/* Shared, and unchanged once built. */
struct plan {
    struct machine *machine;
    const char *preset;
    bool user_only;                           /* kernel mode is not counted */
    struct capacity capacity[MAX_CORE_TYPES]; /* what the groups were fitted to */
    ARRAY(struct counter) counters;
    ARRAY(struct group) groups;   /* of one core type, no two fit the PMU at once */
    ARRAY(struct column) columns; /* by priority; names are unique */
    int references;
    struct arena arena;
    bool kernel_only; /* user mode was not counted, as a capture may say */
};

/* How the counters will be used. */
struct plan_use {
    bool whole_cpus;  /* on CPUs rather than tasks or cgroups, so package PMUs count too */
    bool in_cgroup;   /* on a cgroup rather than on tasks */
    bool whole_cores; /* no row is smaller than a physical core */
    bool sampled;     /* groups are also read at context switches */
    bool context;     /* add the context columns even to bare -e and -M lists */
    bool command;     /* hwtop launches one, so its times and peak memory are known */
};

/*
 * Fits a preset to the machine's usable counters. What cannot be had becomes a missing column.
 * Fails with -EINVAL for a name that is no metric or event anywhere, or past the limits above.
 */
int plan_build(struct machine *machine, const struct catalog *catalog, const struct preset *preset,
               struct plan_use use, struct plan **plan, struct error *error);

struct plan *plan_ref(struct plan *plan);
void plan_unref(struct plan *plan);

const struct column *plan_column(const struct plan *plan, const char *name); /* or NULL */

bool column_is_event(const struct column *column);

/* Whether the user asked for it, rather than hwtop. */
bool column_is_listed(const struct column *column);

/* Whether it is a level 1 top-down share: one segment of the stacked bar. */
bool column_is_stacked(const struct column *column);

/* Whether its formula reads a counter of this name, on any core type. */
bool column_uses_event(const struct plan *plan, const struct column *column, const char *event);

/* The group that holds a counter; or NULL. */
const struct group *plan_group_of(const struct plan *plan, int counter);

/* The hardware groups of a core type; more than one means multiplexing. */
size_t plan_group_count(const struct plan *plan, int core_type);

/* "5 of 6 counters, no multiplexing", "3 groups, 33% each" or "no hardware counters". */
void plan_describe_cost(const struct plan *plan, char *line, size_t size);
