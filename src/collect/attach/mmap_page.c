#include "collect/attach/mmap_page.h"

#include "os/os.h"
#include "perf/group.h"

#define RING_PAGES 1

int gate_open(struct gate *gate, pid_t tid)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

    attr.task = true;
    *gate = (struct gate){0};
    int fd = os_perf_open(&attr, tid, -1, -1, 0);
    int status = fd < 0 ? fd : os_perf_map(fd, RING_PAGES, &gate->page);
    os_close(fd < 0 ? -1 : fd); /* the mapping keeps the event alive */
    return status;
}

void gate_close(struct gate *gate)
{
    os_perf_unmap(gate->page, RING_PAGES);
    *gate = (struct gate){0};
}

/* The kernel rewrites the page, under this sequence lock, whenever it schedules the event in. */
bool gate_passed(struct gate *gate)
{
    uint32_t before = gate->lock;

    if (gate->page)
        gate->lock = __atomic_load_n(&gate->page->lock, __ATOMIC_ACQUIRE);
    return !gate->page || gate->lock != before;
}

unsigned gate_news(struct gate *gate)
{
    struct perf_event_mmap_page *page = gate->page;
    unsigned news = 0;

    if (!page)
        return 0;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), at = page->data_tail;
    if (at == head)
        return 0;
    while (at < head) {
        const struct perf_event_header *record =
            (const void *)((const char *)page + page->data_offset + (at & (page->data_size - 1)));

        news |= record->type == PERF_RECORD_EXIT ? GATE_EXIT : GATE_BIRTH;
        at += record->size;
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    gate->spawned |= news & GATE_BIRTH;
    return news;
}

bool gate_is_childless(const struct gate *gate)
{
    return gate->page && !gate->spawned;
}
