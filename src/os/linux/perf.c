#include "os/os.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int os_perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                 unsigned long flags)
{
    struct perf_event_attr copy = *attr; /* the kernel may write its own size back */
    long fd = syscall(SYS_perf_event_open, &copy, pid, cpu, group_fd, flags | PERF_FLAG_FD_CLOEXEC);

    return fd < 0 ? -errno : (int)fd;
}

ssize_t os_perf_read(int fd, uint64_t *words, size_t size)
{
    ssize_t length = read(fd, words, size);

    return length < 0 ? -errno : length;
}

int os_perf_enable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0 ? -errno : 0;
}

int os_perf_enable_once(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_REFRESH, 1) < 0 ? -errno : 0;
}

int os_perf_disable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) < 0 ? -errno : 0;
}

int os_perf_set_period(int fd, uint64_t period)
{
    return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) < 0 ? -errno : 0;
}

int os_perf_set_output(int fd, int ring_fd)
{
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) < 0 ? -errno : 0;
}

int os_perf_id(int fd, uint64_t *id)
{
    return ioctl(fd, PERF_EVENT_IOC_ID, id) < 0 ? -errno : 0;
}

static size_t mapped_size(size_t data_pages)
{
    return (1 + data_pages) * (size_t)getpagesize();
}

int os_perf_map(int fd, size_t data_pages, struct perf_event_mmap_page **page)
{
    void *mapped = mmap(NULL, mapped_size(data_pages), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    *page = mapped == MAP_FAILED ? NULL : mapped;
    return *page ? 0 : -errno;
}

void os_perf_unmap(struct perf_event_mmap_page *page, size_t data_pages)
{
    if (page)
        munmap(page, mapped_size(data_pages));
}
