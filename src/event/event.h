/*
 * From an event's name to what perf_event_open needs. The planner calls it once a CPU file's names
 * have been replaced by their codes. It reads sysfs but opens nothing: that is the probe's job.
 */
#pragma once

#include "hwtop/event.h"
#include "hwtop/machine.h"

#define NO_CODE UINT64_MAX

struct event {
    const struct pmu *pmu; /* of a package family, the first; NULL for a bare figure */
    bool one_member;       /* the name picks that PMU alone, not its family */
    bool kernel_only;      /* it never happens in user mode, where it would read a false 0 */
    bool always_counts;    /* no busy loop can leave it at 0 */
    struct encoding encoding;
    uint64_t code; /* a core event's vendor code; NO_CODE for a generic one and on other PMUs */
    double scale;
    enum figure figure; /* what can stand in for it */
};

/*
 * Parses a generic, raw, sysfs, tracepoint or libpfm4 name with its modifiers, or the name of a
 * figure. Core events are encoded for this core type, and sought in pfm_table if that is not "".
 * The kernel is not asked whether it opens. Fails with:
 *   -EOPNOTSUPP  a sound name for something that this machine or core type lacks
 *   -ENOENT      no event has this name
 *   -EINVAL      it is malformed
 */
int event_parse(const char *text, const struct machine *machine, int core_type,
                const char *pfm_table, struct event *event, struct error *error);

/* Offers every name that event_parse knows here, for "did you mean". */
struct nearest;
void event_offer_names(const struct machine *machine, const char *pfm_table,
                       struct nearest *nearest);

/* perf's main name for a generic event: "cs" gives "context-switches". NULL for other names. */
const char *event_generic_name(const char *name);

/* Whether it is "r" and hex digits. Drops x86 enable bits from the code when asked to. */
bool event_raw_code(const char *name, bool x86, uint64_t *code);

bool encoding_equal(const struct encoding *a, const struct encoding *b);
bool encoding_same_modes(const struct encoding *a, const struct encoding *b);

/* Whether it is cpu-clock or task-clock, which count nanoseconds. */
bool encoding_is_clock(const struct encoding *encoding);

/* Whether two core events have the same code and modes, by whatever names they were found. */
bool event_counts_same(const struct event *a, const struct event *b);
