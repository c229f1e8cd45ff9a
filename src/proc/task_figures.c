#include "proc/task_figures.h"

#include <errno.h>
#include <string.h>

#include "os/kernel_file.h"
#include "os/os.h"

#define FLAG_EXITING 0x00000004       /* PF_EXITING */
#define FLAG_KERNEL_THREAD 0x00200000 /* PF_KTHREAD */

/* The fields of a stat file, numbered as in proc(5). */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_REAPED_MINOR_FAULTS = 11,
    STAT_MAJOR_FAULTS = 12,
    STAT_REAPED_MAJOR_FAULTS = 13,
    STAT_SYSTEM_TICKS = 15,
    STAT_REAPED_USER_TICKS = 16,
    STAT_REAPED_SYSTEM_TICKS = 17,
    STAT_THREADS = 20,
    STAT_BIRTH = 22,
    STAT_RESIDENT_PAGES = 24,
    STAT_LAST_CPU = 39,
    STAT_FIELDS,
};

static bool split_stat(const char *text, uint64_t fields[STAT_FIELDS])
{
    char *at = strrchr(text, ')'), *end; /* the name before it may hold anything */

    if (!at || strlen(at) < sizeof ") S")
        return false;
    fields[STAT_STATE] = (unsigned char)at[2];
    at += 3;
    for (int field = STAT_STATE + 1; field < STAT_FIELDS; field++, at = end) {
        fields[field] = strtoull(at, &end, 10);
        if (end == at)
            return false;
    }
    return true;
}

static const struct os_self *self(void)
{
    static struct os_self known;

    if (!known.ticks_per_second)
        os_describe_self(&known);
    return &known;
}

static uint64_t ticks_to_time(uint64_t ticks)
{
    return ticks * (NS_PER_SECOND / (uint64_t)self()->ticks_per_second);
}

static void take_stat(struct figures *figures, const uint64_t fields[STAT_FIELDS])
{
    figures_set(figures, FIGURE_MINOR_FAULTS, fields[STAT_MINOR_FAULTS]);
    figures_set(figures, FIGURE_MAJOR_FAULTS, fields[STAT_MAJOR_FAULTS]);
    figures_set(figures, FIGURE_FAULTS, fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS]);
    figures_set(figures, FIGURE_SYSTEM_TIME, ticks_to_time(fields[STAT_SYSTEM_TICKS]));
}

static void parse_stat(struct figures *figures, const char *text)
{
    uint64_t fields[STAT_FIELDS];

    if (split_stat(text, fields))
        take_stat(figures, fields);
}

static void parse_schedstat(struct figures *figures, const char *text)
{
    char *rest;
    uint64_t busy = strtoull(text, &rest, 10), wait = strtoull(rest, &rest, 10);

    if (!busy && !strtoull(rest, NULL, 10)) /* the kernel keeps no such statistics */
        return;
    figures_set(figures, FIGURE_BUSY_TIME, busy);
    figures_set(figures, FIGURE_WAIT_TIME, wait);
}

static void parse_sched(struct figures *figures, const char *text)
{
    uint64_t number;

    if (kernel_field_number(text, "se.nr_migrations", &number))
        figures_set(figures, FIGURE_MIGRATIONS, number);
    if (kernel_field_number(text, "nr_switches", &number))
        figures_set(figures, FIGURE_SWITCHES, number);
}

static void parse_status(struct figures *figures, const char *text)
{
    uint64_t voluntary, forced;

    if (kernel_field_number(text, "voluntary_ctxt_switches", &voluntary) &&
        kernel_field_number(text, "nonvoluntary_ctxt_switches", &forced))
        figures_set(figures, FIGURE_SWITCHES, voluntary + forced);
}

#define STAT_FIGURES (PROCESS_FIGURES & ~(1U << FIGURE_BUSY_TIME))

/* Cheapest first. Kernels may be built without schedstat and sched. */
static const struct {
    const char *name;
    unsigned gives;
    void (*parse)(struct figures *figures, const char *text);
} thread_files[] = {
    {"schedstat", 1U << FIGURE_BUSY_TIME | 1U << FIGURE_WAIT_TIME, parse_schedstat},
    {"stat", STAT_FIGURES, parse_stat},
    {"sched", 1U << FIGURE_MIGRATIONS | 1U << FIGURE_SWITCHES, parse_sched},
    {"status", 1U << FIGURE_SWITCHES, parse_status},
};

int task_stat_read(struct task_stat *stat, pid_t pid, pid_t tid)
{
    char text[1024];
    uint64_t fields[STAT_FIELDS];
    int status = kernel_read(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid);

    if (!split_stat(text, fields))
        return status >= 0 || status == -ENOENT ? -ESRCH : status;
    *stat = (struct task_stat){.parent = (pid_t)fields[STAT_PARENT],
                               .birth = fields[STAT_BIRTH],
                               .threads = (int)fields[STAT_THREADS],
                               .exited = fields[STAT_STATE] == 'Z' || fields[STAT_STATE] == 'X',
                               .exiting = fields[STAT_FLAGS] & FLAG_EXITING,
                               .kernel_thread = fields[STAT_FLAGS] & FLAG_KERNEL_THREAD,
                               .state = (char)fields[STAT_STATE],
                               .last_cpu = (int)fields[STAT_LAST_CPU],
                               .resident_bytes =
                                   fields[STAT_RESIDENT_PAGES] * (uint64_t)self()->page_size};
    const char *comm = text + strcspn(text, "(") + 1;
    snprintf(stat->comm, sizeof stat->comm, "%.*s", (int)(strrchr(text, ')') - comm), comm);
    return 0;
}

int thread_figures_read(struct figures *figures, pid_t pid, pid_t tid, unsigned wanted)
{
    char text[8192];

    *figures = (struct figures){0};
    for (size_t i = 0; i < LENGTH(thread_files); i++)
        if (thread_files[i].gives & wanted & ~figures->known &&
            kernel_read(text, sizeof text, "/proc/%d/task/%d/%s", pid, tid, thread_files[i].name) >
                0)
            thread_files[i].parse(figures, text);
    return figures->known ? 0 : task_stat_read(&(struct task_stat){0}, pid, tid);
}

static void take_reaped(struct figures *reaped, uint64_t fields[STAT_FIELDS])
{
    fields[STAT_MINOR_FAULTS] = fields[STAT_REAPED_MINOR_FAULTS];
    fields[STAT_MAJOR_FAULTS] = fields[STAT_REAPED_MAJOR_FAULTS];
    fields[STAT_SYSTEM_TICKS] = fields[STAT_REAPED_SYSTEM_TICKS];
    *reaped = (struct figures){0};
    take_stat(reaped, fields);
    figures_set(reaped, FIGURE_BUSY_TIME,
                ticks_to_time(fields[STAT_REAPED_USER_TICKS] + fields[STAT_REAPED_SYSTEM_TICKS]));
}

int process_figures_read(struct figures *figures, pid_t pid, unsigned wanted,
                         struct figures *reaped)
{
    char text[1024];
    uint64_t fields[STAT_FIELDS], busy;

    *figures = (struct figures){0};
    if (wanted & STAT_FIGURES || reaped) {
        if (kernel_read(text, sizeof text, "/proc/%d/stat", pid) <= 0 || !split_stat(text, fields))
            return -ESRCH;
        take_stat(figures, fields);
        if (reaped)
            take_reaped(reaped, fields);
    }
    if (wanted & 1U << FIGURE_BUSY_TIME) {
        if (os_process_cpu_time(pid, &busy) < 0)
            return -ESRCH;
        figures_set(figures, FIGURE_BUSY_TIME, busy);
    }
    return 0;
}

/* The line lists the real ID and then the effective one. */
static bool ids_differ(const char *status, const char *key)
{
    const char *real = kernel_field(status, key);
    char *effective;

    if (!real)
        return false;
    unsigned long id = strtoul(real, &effective, 10);
    return id != strtoul(effective, NULL, 10);
}

bool process_is_set_id(pid_t pid)
{
    char text[8192];

    kernel_read(text, sizeof text, "/proc/%d/status", pid);
    return ids_differ(text, "Uid") || ids_differ(text, "Gid");
}

void thread_children_read(intset *children, pid_t pid, pid_t tid)
{
    char *text = kernel_read_all("/proc/%d/task/%d/children", pid, tid), *at = text;

    for (long child; at && (child = strtol(at, &at, 10)) > 0;)
        intset_add(children, (int)child);
    free(text);
}

void process_children_read(intset *children, pid_t pid)
{
    intset tids = {0};

    kernel_list_numbers(&tids, "/proc/%d/task", pid);
    array_each (tid, &tids)
        thread_children_read(children, pid, *tid);
    array_free(&tids);
}
