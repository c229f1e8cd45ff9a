/* What a PMU can do, found by trying. */
#pragma once

#include <linux/perf_event.h>

#include "event/event.h"

/* An attr that counts this event and reads as a group with both times. */
struct perf_event_attr probe_attr(const struct encoding *encoding);

/* Forbidden for EACCES and EPERM, unscheduled for a lack of descriptors, else unsupported. */
enum missing probe_classify(int negative_errno);

/*
 * Whether the event opens for this user: 0 or -errno. A topdown-* event is tried behind its slots
 * leader. The caller has already excluded kernel mode where it must.
 */
int probe_event(const struct machine *machine, const struct event *event);

/*
 * Counts the event alone while this thread spins. Fails like probe_event, or with -EAGAIN if it got
 * no counter. Not for package PMUs.
 */
int probe_count(const struct machine *machine, const struct event *event, uint64_t *count);

/*
 * Whether these events of a core type open as one group and then really run: on a whole CPU, or
 * in this thread. cpu is where to try, or -1 for any. hwtop's own groups must be closed.
 */
bool probe_group_runs(const struct machine *machine, int core_type, int cpu, bool whole_cpu,
                      const struct encoding *events, size_t count);

/* Measures a core type's usable capacity again, on the same terms. */
void probe_capacity(struct machine *machine, int core_type, int cpu, bool whole_cpu);
