/*
 * What each process has mapped as code, so that a sampled address leads to a function. The sampler
 * reports each mapping, fork and exec in the order of time; /proc supplies what came before. Since
 * that is kept here, a process may have exited by the time that its samples are read.
 */
#pragma once

#include "symbols/object.h"

/* Executable memory, as a line of /proc/PID/maps or an MMAP2 record describes it. */
struct mapping {
    uint64_t start, end, offset, device, inode;
    const char *path; /* "" or "//anon" for anonymous memory */
};

struct location {
    struct function *function;
    uint64_t address; /* in its object's own addresses */
};

/* Zeroed, it knows no process. */
struct address_spaces {
    struct map processes;
    struct map objects;
    uint64_t round; /* /proc and JIT maps are read again at most once in each */
    uint64_t next_kernel_reload, kernel_wait; /* rounds */
};

/* False unless the line is well formed and executable. The path points into the line. */
bool mapping_parse(const char *line, struct mapping *mapping);

/* Reads the mappings of a process from /proc, unless they are known. */
void address_spaces_load(struct address_spaces *spaces, pid_t pid);

void address_spaces_map(struct address_spaces *spaces, pid_t pid, const struct mapping *mapping);
void address_spaces_fork(struct address_spaces *spaces, pid_t parent, pid_t child);
void address_spaces_exec(struct address_spaces *spaces, pid_t pid);
void address_spaces_exit(struct address_spaces *spaces, pid_t pid);

/* Call it between passes over the samples. It forgets the processes that exited a while ago. */
void address_spaces_next_round(struct address_spaces *spaces);

/* False, with the function "[unknown]", if the process has no code there. */
bool address_spaces_find(struct address_spaces *spaces, pid_t pid, uint64_t address,
                         struct location *location);

/* A function of this name that has no code, to charge what has no address to. */
struct location address_spaces_nowhere(struct address_spaces *spaces, const char *name);

/* Until the first call, the kernel is one function. Reading its symbols takes 50 ms or more. */
void address_spaces_load_kernel(struct address_spaces *spaces);
struct location address_spaces_find_in_kernel(struct address_spaces *spaces, uint64_t address);

/* For after a time in which nobody reported their changes. The objects' symbols are kept. */
void address_spaces_forget_processes(struct address_spaces *spaces);

/* Frees every object and function too. */
void address_spaces_free(struct address_spaces *spaces);
