/* A live source is a clock and a few collectors, each of which adds its own rows to every frame. */
#pragma once

#include <poll.h>

#include "hwtop/frame.h"
#include "hwtop/target.h"
#include "os/os.h"
#include "perf/group.h"

/* A group that has waited for counters for too long. */
struct starvation {
    bool found;
    int core_type;
    int cpu; /* or -1 */
};

/* The part of the target whose functions are wanted. Zeroed, it is all of it. */
struct sample_subject {
    char *name; /* "PID 4121 (postgres)" */
    intset pids, tids, cpus;
    char *cgroup;
};

/* What the collectors of one source share. */
struct monitor {
    struct machine *machine;
    const struct target *target;
    struct plan *plan;              /* fixed from start to stop */
    unsigned row_kinds;             /* likewise */
    bool interactive, summary_only; /* as in struct live_request */
    uint64_t interval;
    intset online; /* the target's CPUs that are online; refreshed where hotplug matters */
    intset focus;  /* see monitor_in_focus */
    pid_t opened;  /* as in struct focus */
    size_t spare_descriptors; /* under the limit; perf_group_open and perf_group_close keep it */
    struct starvation starvation;
    struct sample_subject subject;
    struct os_child child; /* the command; it is held until the first interval has begun */
    intset pids;           /* the processes that -p matched, or the command if it is counted */
};

bool monitor_wants(const struct monitor *monitor, enum row_kind kind);

/* Whether a task deserves the costly look-ups: any task in batch mode, else those on the screen. */
bool monitor_in_focus(const struct monitor *monitor, pid_t id);

/*
 * Adds the CPUs to leave alone: the isolated ones, unless the target names its CPUs. Opening or
 * reading an event interrupts its CPU, which is what isolation is there to prevent.
 */
void monitor_find_isolated(const struct monitor *monitor, intset *cpus);

/* As perf_group_open, for a group of the monitor's plan. */
int monitor_open_group(struct monitor *monitor, struct perf_group *open, const struct group *group,
                       const struct place *place);

/* Adds a note that gives the limit, and one that would do for so many counters. */
void note_few_descriptors(struct frame *frame, const char *consequence, size_t needed);

/*
 * Notes a delta whose enabled time is time when the group could have run, and tells the monitor
 * when it has gone unscheduled for too long. Call it once for each reading.
 */
void monitor_watch_group(struct monitor *monitor, struct perf_group *open,
                         const struct reading *delta);

typedef ARRAY(struct pollfd) poll_list;

struct collector;

struct collector_ops {
    /* Opens the monitor's plan. On failure nothing stays open. */
    int (*start)(struct collector *collector, struct error *error);

    /* Optional: enables the counters, once every collector has done its slow opening. */
    void (*enable)(struct collector *collector);

    /* Optional: takes the reading that the first interval counts from, as that interval begins. */
    void (*first_read)(struct collector *collector);

    /* Closes the counters. A start with another plan may follow. Harmless when stopped. */
    void (*stop)(struct collector *collector);

    /* Adds what happened since the last call, or since start. The frame's times are set. */
    void (*collect)(struct collector *collector, struct frame *frame);

    void (*destroy)(struct collector *collector);

    /* Optional: adds the descriptors to wait on; returns when to serve anyway, or OS_FOREVER. */
    uint64_t (*watch)(struct collector *collector, poll_list *fds);

    /* With watch: work between frames. fds are those that it added, with their revents. */
    void (*serve)(struct collector *collector, const struct pollfd *fds, size_t count);
};

/* Each collector's struct starts with this. */
struct collector {
    const struct collector_ops *ops;
    struct monitor *monitor;
    bool ended; /* its target is gone: the next frame is the last, and is due now */
};

/*
 * The constructors check their part of the target and open no counter. Those that fail return
 * -EINVAL for a target that does not exist.
 */

/* CPU rows and the host row. With access to CPUs, also every task and cgroup that is wanted. */
struct collector *cpus_collector_new(struct monitor *monitor);

/* Package rows: package PMUs and sensors. */
struct collector *packages_collector_new(struct monitor *monitor);

/* Without access to CPUs: the user's own busiest tasks from counters, and the rest from /proc. */
struct collector *own_tasks_collector_new(struct monitor *monitor);

/* -G: the cgroup's row, which is the whole, and the other rows that are wanted of it. */
int cgroup_collector_new(struct monitor *monitor, struct collector **collector,
                         struct error *error);

/* -p, -t or a command: process rows, which are the whole, and thread or CPU rows when wanted. */
int attach_collector_new(struct monitor *monitor, struct collector **collector,
                         struct error *error);

/* No rows: ends the run with a command that only sets its length. */
struct collector *command_collector_new(struct monitor *monitor);
