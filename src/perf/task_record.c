#include "perf/task_record.h"

#include <string.h>

/* The layouts are those of perf_event_open(2). */

struct raw_fork {
    struct perf_event_header header;
    int32_t pid, parent_pid, tid, parent_tid;
};

struct raw_comm {
    struct perf_event_header header;
    int32_t pid, tid;
    char comm[COMM_SIZE]; /* a short name is padded to 8 bytes only, but the trailer follows */
};

bool task_record_decode(struct task_record *task, const struct perf_event_header *record,
                        uint64_t time)
{
    const struct raw_fork *fork = (const void *)record;
    const struct raw_comm *comm = (const void *)record;
    bool is_fork_or_exit = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;

    *task = (struct task_record){.type = record->type, .time = time};
    if (is_fork_or_exit && record->size >= sizeof *fork) {
        task->pid = fork->pid;
        task->tid = fork->tid;
        task->parent_pid = fork->parent_pid;
        task->parent_tid = fork->parent_tid;
        return true;
    }
    if (record->type != PERF_RECORD_COMM || record->size < sizeof *comm)
        return false;
    task->pid = comm->pid;
    task->tid = comm->tid;
    task->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
    memcpy(task->comm, comm->comm, COMM_SIZE - 1);
    return true;
}
