#include "os/task_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From the headers of Linux 5.6, which the oldest supported systems lack. */
#define OPENAT2 437
#define IN_ROOT 0x10
struct how_to_open {
    uint64_t flags, mode, resolve;
};

/* Takes an O_PATH descriptor. Merely opening a device can set it off, so the type comes first. */
static int reopen_if_regular(int handle)
{
    struct stat status;
    char path[32];
    int fd = -EINVAL;

    if (handle < 0)
        return -errno;
    snprintf(path, sizeof path, "/proc/self/fd/%d", handle);
    if (fstat(handle, &status) == 0 && S_ISREG(status.st_mode) &&
        (fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        fd = -errno;
    close(handle);
    return fd;
}

int os_open_in_root(pid_t pid, const char *path)
{
    const struct how_to_open how = {.flags = O_PATH | O_CLOEXEC, .resolve = IN_ROOT};
    char root_path[32] = "/";

    if (*path != '/')
        return -EINVAL;
    if (pid)
        snprintf(root_path, sizeof root_path, "/proc/%d/root", pid);
    int root = open(root_path, O_PATH | O_CLOEXEC);
    if (root < 0)
        return -errno;
    int handle = (int)syscall(OPENAT2, root, path, &how, sizeof how);
    if (handle < 0 && (errno == ENOSYS || errno == EPERM))
        handle = openat(root, path + 1, O_PATH | O_CLOEXEC | O_NOFOLLOW);
    int fd = reopen_if_regular(handle);
    close(root);
    return fd;
}

int os_open_mapping(pid_t pid, uint64_t start, uint64_t end)
{
    char path[80];

    /* A capability on hwtop's own file must not open what is closed to its user. */
    if (getauxval(AT_SECURE) && getuid() != 0)
        return -EPERM;
    snprintf(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start, end);
    return reopen_if_regular(open(path, O_PATH | O_CLOEXEC));
}

int os_open_program(pid_t pid)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return reopen_if_regular(open(path, O_PATH | O_CLOEXEC));
}
