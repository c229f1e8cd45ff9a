/* Simulated tasks run no program that could be opened. */
#include "os/task_file.h"

#include <errno.h>

int os_open_in_root(pid_t pid, const char *path)
{
    (void)pid, (void)path;
    return -ENOENT;
}

int os_open_mapping(pid_t pid, uint64_t start, uint64_t end)
{
    (void)pid, (void)start, (void)end;
    return -ENOENT;
}

int os_open_program(pid_t pid)
{
    (void)pid;
    return -ENOENT;
}
