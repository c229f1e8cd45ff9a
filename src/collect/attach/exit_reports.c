#include "collect/attach/exit_reports.h"

#include "os/os.h"
#include "perf/group.h"

/*
 * At a switch between two relatives, the kernel may swap their events in place of rescheduling
 * them. PERF_SAMPLE_READ on an inherited event forbids that. inherit_stat on every event would swap
 * the counts back, but it pairs the events by position, and so mixes them up once groups have
 * rotated.
 */
struct perf_event_attr exit_report_attr(void)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

    attr.inherit = attr.inherit_stat = attr.sample_id_all = true;
    attr.sample_type = REPORT_SAMPLE_TYPE | PERF_SAMPLE_READ;
    return attr;
}

/* A child that is never released exits without an exec. */
static bool fork_and_wait(void)
{
    struct os_child child;

    return os_child_start(&child, NULL, (const int[]){0, 1, 2}) == 0 &&
           os_child_reap(&child, true) >= 0;
}

bool exit_reports_work(int cpu)
{
    const struct perf_event_attr attr = exit_report_attr();
    struct perf_event_mmap_page *page = NULL;
    int fd = os_perf_open(&attr, 0, cpu, -1, 0);

    if (fd < 0)
        return false;
    bool work = os_perf_map(fd, 1, &page) == 0 && fork_and_wait() && page->data_head > 0;
    os_perf_unmap(page, 1);
    os_close(fd);
    return work;
}
