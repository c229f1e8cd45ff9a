/*
 * All that the engine asks of the kernel about the machine it watches. The simulator in tests/sim
 * links in place of this folder, so nothing here holds policy. Failures return -errno.
 */
#pragma once

#include <linux/perf_event.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#define OS_FOREVER UINT64_MAX

/* Time, in nanoseconds */

uint64_t os_now(void); /* CLOCK_MONOTONIC */
uint64_t os_wall_clock(void);
void os_burn(uint64_t duration); /* keeps this thread busy in user mode */

/* poll() until an os_now() deadline: the number of ready descriptors, or 0. A signal is -EINTR. */
int os_wait(struct pollfd *fds, size_t count, uint64_t deadline);

/* sysfs, procfs and cgroupfs */

int os_open(const char *path); /* read-only; a folder too */
ssize_t os_read_at(int fd, void *buffer, size_t size, off_t offset);
int os_inode(const char *path, uint64_t *inode);
void os_close(int fd); /* any descriptor from this header, or -1 */

/* Calls visit for each entry but "." and "..", in no order. */
int os_list(const char *path, void (*visit)(void *context, const char *name, bool is_folder),
            void *context);

/* perf_event */

int os_perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                 unsigned long flags);
ssize_t os_perf_read(int fd, uint64_t *words, size_t size);
int os_perf_enable(int fd);
int os_perf_enable_once(int fd); /* until it has taken one more sample */
int os_perf_disable(int fd);
int os_perf_set_period(int fd, uint64_t period);
int os_perf_set_output(int fd, int ring_fd);
int os_perf_id(int fd, uint64_t *id); /* what its samples carry as PERF_SAMPLE_ID */

/* Maps the control page and, after it, a ring of data_pages (0 or a power of two). */
int os_perf_map(int fd, size_t data_pages, struct perf_event_mmap_page **page);
void os_perf_unmap(struct perf_event_mmap_page *page, size_t data_pages);

/* This process */

struct os_self {
    char host[65], kernel[65];
    pid_t pid;
    uid_t uid;
    long ticks_per_second, page_size;
    bool simulated;
};

void os_describe_self(struct os_self *self);

/* Calls visit for each online CPU on which this thread may run. */
void os_allowed_cpus(void (*visit)(void *context, int cpu), void *context);

/* Moves this thread to one CPU; -1 gives it back the CPUs that it started with. */
int os_run_on(int cpu);

/* Raises the soft limit on descriptors to the hard one, and returns it. */
size_t os_raise_descriptor_limit(void);

/* Tasks */

struct os_task {
    pid_t tid, pid;
    uid_t uid;
    const char *name, *user, *command; /* valid during the visit; command may be "" */
};

/* Names and owners, from libproc2. ids are PIDs or TIDs; those that are gone are skipped. */
int os_describe_tasks(const pid_t *ids, size_t count,
                      void (*visit)(void *context, const struct os_task *task), void *context);

/* The CPU time of all its threads, the dead ones too. PID 0 is this process. */
int os_process_cpu_time(pid_t pid, uint64_t *time);

/* A descriptor that turns readable when the whole process is gone. -ENOSYS before Linux 5.3. */
int os_watch_process(pid_t pid);

/* A child that waits to be released before it execs. */
struct os_child {
    enum { CHILD_NONE, CHILD_HELD, CHILD_RUNNING, CHILD_REAPED } state; /* in this order */
    pid_t pid;
    int socket;               /* on which it waits while it is held */
    int status;               /* once reaped, as a shell gives it */
    struct rusage usage;      /* likewise; of it and the descendants that were waited for */
    struct rusage held_usage; /* the part of that from before its release */
};

/* fds become its standard descriptors. Its limits and signal state are those hwtop began with. */
int os_child_start(struct os_child *child, char *const *argv, const int fds[3]);
int os_child_release(struct os_child *child); /* fails with the errno of exec */
void os_child_signal(const struct os_child *child, int signal);

/* Returns its status. Without block, -EAGAIN while it runs; with it, a held child just exits. */
int os_child_reap(struct os_child *child, bool block);
