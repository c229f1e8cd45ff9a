/*
 * Opens files whose names a watched task chose: its programs, debug files, JIT map and sources.
 * Such a name may lead anywhere, so only a regular file is ever opened, and with the user's rights.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Each returns a descriptor for os_read_at and os_close, or -errno. */

/* An absolute path as the task sees it, inside its container. PID 0 is this process. */
int os_open_in_root(pid_t pid, const char *path);

/* The file behind one of its mappings, even a deleted one. It takes root. */
int os_open_mapping(pid_t pid, uint64_t start, uint64_t end);

/* Its main program, even a deleted one. */
int os_open_program(pid_t pid);
