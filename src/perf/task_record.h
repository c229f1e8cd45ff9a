/*
 * The records by which the kernel tells of a task's fork, new name and exit. Whoever drains a ring
 * decodes them here. An id is 0 for a task outside hwtop's PID namespace.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define COMM_SIZE 16

struct task_record {
    uint32_t type; /* PERF_RECORD_FORK, PERF_RECORD_COMM or PERF_RECORD_EXIT */
    uint64_t time;
    pid_t pid, tid;
    pid_t parent_pid, parent_tid; /* in a fork */
    char comm[COMM_SIZE];         /* in a comm record */
    bool is_exec;                 /* likewise */
};

/* False for a record of another type, or one that is too short. */
bool task_record_decode(struct task_record *task, const struct perf_event_header *record,
                        uint64_t time);
