/*
 * The mapped page and ring of a dummy perf event on one thread. They tell thread.c whether the
 * thread has run, forked, exec'd or exited, which costs neither a system call nor a descriptor.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Zeroed, it is closed, and the thread may have done anything. */
struct mmap_page {
    struct perf_event_mmap_page *header;
    uint32_t lock;
    unsigned recorded; /* every enum recorded that has been read from it */
};

enum recorded {
    RECORDED_THREAD = 1 << 0,
    RECORDED_PROCESS = 1 << 1,
    RECORDED_FORK = RECORDED_THREAD | RECORDED_PROCESS,
    RECORDED_EXIT = 1 << 2, /* or a set-user-ID exec, which also ends a task's events */
    RECORDED_NAME = 1 << 3,
    RECORDED_EXEC = 1 << 4,
};

int mmap_page_open(struct mmap_page *page, pid_t tid);
void mmap_page_close(struct mmap_page *page);

/* Whether the thread may have been put on a CPU since the last call. */
bool mmap_page_thread_ran(struct mmap_page *page);

/* Returns each enum recorded that has happened since the last call. */
unsigned mmap_page_read_records(struct mmap_page *page);

/* Whether the thread has started no task, going by the records read so far. */
bool mmap_page_is_childless(const struct mmap_page *page);
