/*
 * What a live source counts. The front end fills a target from the command line, and tells the
 * source which tasks are on the screen, because only those are worth a look-up in /proc.
 */
#pragma once

#include <sys/types.h>

#include "hwtop/intset.h"

#define ANY_USER ((uid_t)-1)

/* What to count. With no tasks, cgroup or command, it is the whole machine. */
struct target {
    intset pids, tids;
    intset cpus;          /* narrows any target; empty for all */
    const char *cgroup;   /* or NULL */
    char *const *command; /* an argv, or NULL */
    int command_fds[3];   /* its stdin, stdout and stderr */
    uid_t user;           /* narrows task rows; or ANY_USER */
    ARRAY(char *) names;  /* of more processes, each as for pgrep -x */
    bool children;        /* the processes' living descendants too */
    bool all_cpus;        /* the whole machine, even with a command */
};

/* Whether it is the command. Beside any other target, a command only sets how long to count. */
bool target_is_command(const struct target *target);

/* Whether it is some processes, threads or the command. */
bool target_is_tasks(const struct target *target);

/* The tasks on the screen. Only they get what costs a look-up: command line, run-queue wait. */
struct focus {
    const pid_t *ids; /* PIDs or TIDs */
    size_t count;
    pid_t opened; /* a process whose threads are wanted even without ROW_THREAD; or 0 */
};
