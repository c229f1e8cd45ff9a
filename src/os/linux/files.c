#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int os_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd < 0 ? -errno : fd;
}

ssize_t os_read_at(int fd, void *buffer, size_t size, off_t offset)
{
    ssize_t length = pread(fd, buffer, size, offset);

    return length < 0 ? -errno : length;
}

int os_inode(const char *path, uint64_t *inode)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return -errno;
    *inode = status.st_ino;
    return 0;
}

void os_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

int os_list(const char *path, void (*visit)(void *context, const char *name, bool is_folder),
            void *context)
{
    DIR *folder = opendir(path);

    if (!folder)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name, entry->d_type == DT_DIR);
    closedir(folder);
    return 0;
}
