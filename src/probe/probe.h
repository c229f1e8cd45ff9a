/*
 * What a PMU can do, found by trying, since a group that opens may never run. machine_discover and
 * the planner's callers use it. Each function returns what it found, and changes nothing.
 */
#pragma once

#include <linux/perf_event.h>

#include "event/event.h"

/* An attr that counts this event and reads as a group with both times. */
struct perf_event_attr probe_attr(const struct encoding *encoding);

/* Forbidden for EACCES and EPERM, unscheduled for a lack of descriptors, else unsupported. */
enum missing probe_classify(int negative_errno);

/*
 * Whether the event opens for this user: 0 or -errno. A topdown-* event is tried behind its slots
 * leader. The caller has already excluded kernel mode where it must. An event that always counts is
 * also run, and gives -ENODATA if it reads 0: that is how a hypervisor's filter shows.
 */
int probe_event(const struct machine *machine, const struct event *event);

/*
 * Counts the event alone while this thread spins. Fails like probe_event, or with -EAGAIN if it got
 * no counter. Not for package PMUs.
 */
int probe_count(const struct machine *machine, const struct event *event, uint64_t *count);

struct group_test {
    bool runs;
    size_t clashing; /* a member that the kernel refuses beside just one other; or 0 */
};

/*
 * Whether these events of a core type open as one group and then really run: on a whole CPU, or
 * in this thread. cpu is where to try, or -1 for any.
 */
struct group_test probe_group(const struct machine *machine, int core_type, int cpu, bool whole_cpu,
                              const struct encoding *events, size_t count);

/* The counters of a working core type that are free now, on the same terms. */
struct capacity probe_capacity(const struct machine *machine, int core_type, int cpu,
                               bool whole_cpu);

/* The core type as sysfs gave it, with whether its PMU works and how many counters it has. */
struct core_type probe_core_type(const struct machine *machine, int core_type);
