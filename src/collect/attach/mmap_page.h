/*
 * A page of memory that the kernel keeps up for one thread. It tells whether the thread has run,
 * started another or ended, without a system call and without holding a descriptor.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Zeroed, it is closed, and then rules nothing out. */
struct gate {
    struct perf_event_mmap_page *page;
    uint32_t lock;
    bool spawned; /* the thread has started a task since the gate opened */
};

enum gate_news {
    GATE_BIRTH = 1 << 0,
    GATE_EXIT = 1 << 1, /* or a set-user-ID exec, which ends a task's events just the same */
};

int gate_open(struct gate *gate, pid_t tid);
void gate_close(struct gate *gate);

/* Whether the thread may have been put on a CPU since the last call. */
bool gate_passed(struct gate *gate);

/* The enum gate_news since the last call. */
unsigned gate_news(struct gate *gate);

/* Whether the thread has started no task, as of the last news. */
bool gate_is_childless(const struct gate *gate);
