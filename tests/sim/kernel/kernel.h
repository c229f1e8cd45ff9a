/* The simulated kernel's state, and what its files ask of each other. */
#pragma once

#include <stdio.h>

#include "hwtop/map.h"
#include "os/os.h"
#include "sim/kernel/hardware.h"
#include "sim/kernel/sim.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define START (3600 * SECOND)          /* the uptime at which a program finds the machine */
#define BOOT_DATE UINT64_C(1767603600) /* which puts START at 2026-01-05T10:00:00Z */
#define PERIOD (25 * MILLISECOND)      /* after which the load repeats */
#define PAGE 4096
#define TICKS_PER_SECOND 100
#define KTHREADD 2
#define THROTTLING 0.5 /* how long the container is held back, against how long it runs */
#define CGROUP_ROOT "/sys/fs/cgroup"

/* How a program behaves. Shares are of 1; pki is per 1000 instructions. */
struct profile {
    double retiring, bad_spec, frontend; /* of slots; the backend has the rest */
    double heavy, fetch_latency, memory; /* of their parents */
    double branches_pki, branch_miss;
    double loads_pki, l1_miss, l2_miss, l3_miss;
    double code_misses_pki, data_walks_pki, code_walks_pki;
    double prefetches_pki, fp_pki;
    double system, faults_per_second;
};

enum behaviour { MEMORY_BOUND, BRANCH_BOUND, FETCH_BOUND, FLOP_HEAVY, BALANCED };

struct process {
    pid_t pid, parent;
    uid_t uid;
    const char *cgroup, *command;
};

struct thread {
    pid_t tid;
    const char *name;
    const struct process *process;
    const struct profile *profile;
    double duty; /* the share of each period that it runs */
    int cpu;
    int second_cpu; /* where it spends the later half of that; or -1 */
    bool alive;
    const struct thread *creator; /* NULL for those that were there at the start */
    uint64_t born, serial;
    struct usage {
        double run, system, wait, minor_faults, major_faults, switches, migrations;
    } usage;
};

typedef ARRAY(struct event *) event_list;

/* A stretch of each period in which neither a CPU nor its sibling switches tasks. */
struct segment {
    uint64_t start, end;
    struct thread *thread; /* NULL while idle */
    bool switches;         /* another task follows */
    struct sim_work work;

    /* The enabled groups that watch it, and for each turn of the rotation, which of them run. */
    event_list groups;
    ARRAY(bool) runs;
    size_t turns;
};

struct seat {
    uint64_t start, end;
    struct thread *thread;
};

struct processor {
    int id, socket, core_id, l3;
    const struct core *core;
    struct processor *sibling; /* or NULL */
    bool online;
    ARRAY(struct seat) seats;
    ARRAY(struct segment) segments;
    event_list groups;  /* the leaders of CPU and cgroup scope */
    uint64_t scheduled; /* the sim.changes that its segments' groups reflect */
    bool sampled;
    size_t interrupts; /* by perf: its timers, and calls about this CPU's events */
    struct usage usage;
    double idle;
};

struct unit {
    char name[32];
    uint32_t type;
    const struct core *core;     /* for a core PMU */
    const struct device *device; /* for any other but software */
};

struct ring {
    struct perf_event_mmap_page *page;
    size_t size;
    struct event *owner;
    uint64_t lost, woken_at;
    bool readable;
};

struct event {
    struct perf_event_attr attr;
    uint64_t id;             /* from sim.serial */
    const struct unit *unit; /* NULL for software */
    uint64_t code;
    struct constraint constraint;
    const struct thread *thread; /* or NULL */
    int cpu;                     /* or -1 */
    char *cgroup;                /* or NULL */
    struct event *leader;
    event_list members; /* of a leader, itself first */
    enum { EVENT_OFF, EVENT_ON, EVENT_ERROR, EVENT_UNPLUGGED } state;
    double count, enabled, running;
    double next_sample;
    uint64_t samples;
    int sample_limit;  /* the samples left until it turns itself off; 0 for no limit */
    struct ring *ring; /* its own, or the one it writes to */
    bool closed;       /* only its mapping keeps it */
};

struct descriptor {
    struct event *event;
    pid_t process; /* for a pidfd */
    char *path;    /* for a file or folder */
    char *text;    /* as of the last read from its start */
    size_t length;
};

struct setting {
    uint64_t time;
    const struct knob *knob;
    long value;
};

struct kernel {
    const struct model *model;
    uint64_t now;
    uint64_t serial;  /* orders events and births */
    uint64_t changes; /* to anything that bears on scheduling */
    ARRAY(struct setting) pending;
    long fast, stopped, vary, uid, perfmon, paranoid, seccomp, has_pmu, watchdog, stolen;
    long filtered, brief;
    long isolated, throttled;
    long descriptor_limit, failing_call, failing_errno;

    ARRAY(struct processor) cpus;
    ARRAY(struct unit) units;
    ARRAY(struct thread *) threads;
    struct thread *self;
    int self_cpu; /* where it burns */
    bool burning;
    pid_t next_id;
    struct sim_work *socket_load, *l3_load;

    struct map descriptors, rings;
    int next_descriptor;
    bool limit_raised;
    size_t calls, deaths;
    event_list task_groups;
    struct arena arena;
};

extern struct kernel sim;

static inline uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* control.c */

void sim_boot(void); /* from the environment, unless a machine is up already */
_Noreturn void sim_panic(const char *format, ...) PRINTF_LIKE(1, 2);
uint64_t sim_apply_due_settings(void); /* returns when the next is due */

/* machines.c */

void sim_build_machine(void);
struct processor *sim_cpu(int id); /* or NULL */
bool sim_cpus_share(const struct processor *a, const struct processor *b, enum reach reach);

/* work.c */

/* profile is NULL for an idle CPU. */
struct sim_work sim_work_of(const struct profile *profile, const struct core *core, bool shared);

/* workload.c and tasks.c */

void sim_start_workload(void);
const struct profile *sim_profile(enum behaviour behaviour);
struct thread *sim_add_thread(struct thread thread);
struct thread *sim_thread(pid_t tid); /* a living one, or NULL */
void sim_spawn(pid_t creator, bool as_process);
void sim_exit(pid_t id);
const char *sim_user_name(uid_t uid);
uid_t sim_owner(const struct thread *thread);
bool sim_in_cgroup(const struct thread *thread, const char *cgroup);
struct usage sim_process_usage(pid_t pid);
void sim_usage_add(struct usage *sum, const struct usage *part);

/* layout.c */

#define VARY_STEP (500 * MILLISECOND)

void sim_lay_out(void); /* after any change to who runs where */
void sim_set_burning(bool burning);
void sim_free_segments(struct processor *cpu);

/* schedule.c */

typedef ARRAY(struct constraint) constraint_list;

bool sim_counters_suffice(const constraint_list *events);
const struct unit *sim_group_unit(const struct event *leader); /* NULL if all is software */
bool sim_event_follows(const struct event *event, const struct thread *thread);
void sim_schedule(struct processor *cpu);

/* run.c */

void sim_run_until(uint64_t time);

/* What an event counts in a nanosecond of a profile, alone on that CPU's core. */
double sim_rate_of(const struct event *event, const struct profile *profile, int cpu);

/* code.c */

#define SIM_MAX_CHAIN 8

/* Where the event's next sample falls, then the callers. It is empty in the kernel. */
size_t sim_call_chain(struct event *event, const struct thread *thread, int cpu,
                      uint64_t chain[SIM_MAX_CHAIN]);
void sim_print_maps(FILE *out, const void *subject);

/* perf.c */

#define READ_WORDS_MAX 1024

void sim_join_group(struct event *event, struct event *leader);
void sim_release_event(struct event *event); /* frees it once neither open nor mapped */
size_t sim_read_event(const struct event *event, uint64_t *words);
void sim_unplug_events(struct processor *cpu);
void sim_visit_events(void (*visit)(struct event *event, void *context), void *context);

/* ring.c */

void sim_write_sample(struct event *event, const struct thread *thread, int cpu, uint64_t time);
void sim_write_throttling(struct event *event, void *context); /* a visitor of events */
void sim_announce(uint32_t record_type, const struct thread *thread);
short sim_poll_event(struct event *event);
void sim_unmap_all(void);

/* descriptors.c */

enum call {
    CALL_OPEN,
    CALL_READ,
    CALL_LIST,
    CALL_PERF_OPEN,
    CALL_PERF_READ,
    CALL_IOCTL,
    CALL_MAP,
    CALL_WAIT,
    CALL_AFFINITY,
    CALL_DESCRIBE,
    CALL_CLOCK,
    CALL_PIDFD
};

int sim_enter(enum call call); /* begins each fallible call: 0, or the injected -errno */
int sim_enter_about(enum call call,
                    pid_t task); /* the same; a task that is said to be gone, goes */
bool sim_out_of_descriptors(void);
int sim_install(struct descriptor descriptor);
bool sim_owns(int fd);
struct descriptor *sim_descriptor(int fd); /* or NULL */
struct event *sim_event(int fd);           /* or NULL */
void sim_close_all(void);

/* files.c, and those that fill its tree */

typedef void printer(FILE *out, const void *subject);

/* Like sim_file, these add to the folder that sim_folder named last. */
void sim_live_file(const char *name, printer *print, const void *subject);
void sim_mark_link(void);     /* that folder is listed as a symbolic link */
void sim_mark_unlisted(void); /* or not at all */
void sim_forget_files(void);  /* the tree is made again when it is next needed */

void sim_add_sysfs(void);
void sim_add_procfs(void);
void sim_add_pressures(const char *cpu, const char *memory, const char *io); /* files' names */
void sim_add_task_files(void);
void sim_add_cgroupfs(void);
uint64_t sim_cgroup_inode(const struct thread *thread); /* NULL is the idle task */
