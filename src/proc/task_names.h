/*
 * Each task's name, owner and command line, for the collectors to label rows with. A look-up costs
 * tens of microseconds, so the answers are kept, and outlast the task until they are forgotten.
 */
#pragma once

#include "hwtop/frame.h"

struct task_name {
    pid_t tid, pid;
    pid_t parent; /* of its process */
    uid_t uid;
    uint64_t birth; /* in clock ticks since boot */
    bool kernel_thread;
    char *name, *user, *command; /* command may be "" */
    uint64_t first_seen, stale_at;
};

/* Zeroed, it is empty. */
struct task_names {
    struct map by_tid;
};

/* Looks up, in one batch, those of these PIDs or TIDs that are not known yet. */
void task_names_learn(struct task_names *names, const pid_t *ids, size_t count);

/* Looks them all up afresh, as after an exec. A task that is gone keeps what was known of it. */
void task_names_refresh(struct task_names *names, const pid_t *ids, size_t count);

/* NULL if it was gone before it was looked up. Valid until it is refreshed or forgotten. */
const struct task_name *task_names_get(const struct task_names *names, pid_t id);

/* The same, but looked up again when that is due: soon for a task just seen, which may yet exec. */
const struct task_name *task_names_recent(struct task_names *names, pid_t id);

/* A copy that borrows the strings; for NULL, a process of no known name or user. */
struct task_name task_name_or_blank(const struct task_name *task, pid_t pid);

void task_names_forget(struct task_names *names, pid_t id);
void task_names_free(struct task_names *names);

/* Finds or adds the task's row, of ROW_PROCESS or ROW_THREAD, and labels it. */
struct row *frame_task_row(struct frame *frame, enum row_kind kind, const struct task_name *task);
