#include "collect/attach/mmap_page.h"

#include "os/os.h"
#include "perf/group.h"
#include "perf/ring.h"

#define RING_PAGES 1

int mmap_page_open(struct mmap_page *page, pid_t tid)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

    attr.task = attr.comm = true;
    *page = (struct mmap_page){0};
    int fd = os_perf_open(&attr, tid, -1, -1, 0);
    int status = fd < 0 ? fd : os_perf_map(fd, RING_PAGES, &page->header);
    os_close(fd < 0 ? -1 : fd); /* the mapping keeps the event alive */
    return status;
}

void mmap_page_close(struct mmap_page *page)
{
    os_perf_unmap(page->header, RING_PAGES);
    *page = (struct mmap_page){0};
}

/* The kernel rewrites the page, under this sequence lock, whenever it schedules the event in. */
bool mmap_page_thread_ran(struct mmap_page *page)
{
    uint32_t before = page->lock;

    if (page->header)
        page->lock = __atomic_load_n(&page->header->lock, __ATOMIC_ACQUIRE);
    return !page->header || page->lock != before;
}

/* After a fork's header come the new task's PID and its creator's. */
static unsigned record_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
    const struct perf_event_header *header = ring_data_at(ring, position);
    const int32_t *pids = ring_data_at(ring, position + sizeof *header);

    switch (header->type) {
    case PERF_RECORD_FORK: return pids[0] == pids[1] ? RECORDED_THREAD : RECORDED_PROCESS;
    case PERF_RECORD_EXIT: return RECORDED_EXIT;
    case PERF_RECORD_COMM:
        return header->misc & PERF_RECORD_MISC_COMM_EXEC ? RECORDED_NAME | RECORDED_EXEC
                                                         : RECORDED_NAME;
    default: return RECORDED_THREAD; /* the ring was full, and more of the same were lost */
    }
}

unsigned mmap_page_read_records(struct mmap_page *page)
{
    struct perf_event_mmap_page *ring = page->header;
    unsigned records = 0;

    if (!ring)
        return 0;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), at = ring->data_tail;
    if (at == head)
        return 0;
    for (; at < head; at += ((const struct perf_event_header *)ring_data_at(ring, at))->size)
        records |= record_at(ring, at);
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    page->recorded |= records;
    return records;
}

bool mmap_page_is_childless(const struct mmap_page *page)
{
    return page->header && !(page->recorded & RECORDED_FORK);
}
