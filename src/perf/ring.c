#include "perf/ring.h"

#include <errno.h>
#include <string.h>

#include "os/os.h"

/* The fields of one word each that come before the time in a sample, and after it in a trailer. */
#define BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define AFTER_TIME                                                                                 \
    (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

#define WORD sizeof(uint64_t)

int ring_map(struct ring *ring, int fd, size_t pages)
{
    int status;

    while ((status = os_perf_map(fd, pages, &ring->page)) == -EPERM && pages > 1)
        pages /= 2;
    ring->pages = pages;
    return status;
}

void ring_unmap(struct ring *ring)
{
    os_perf_unmap(ring->page, ring->pages);
    ring->page = NULL;
}

const void *ring_data_at(const struct perf_event_mmap_page *page, uint64_t position)
{
    return (const char *)page + page->data_offset + (position & (page->data_size - 1));
}

/* Looks at the next record of this pass, if there is one. A word never straddles the ring's end. */
static bool peek(struct ring *ring)
{
    uint64_t tail = ring->page->data_tail;

    if (tail == ring->head)
        return false;
    memcpy(&ring->next, ring_data_at(ring->page, tail), sizeof ring->next);
    if (ring->next.size % WORD || ring->next.size > ring->head - tail)
        ring->next.size = 0;

    int words = ring->next.size / (int)WORD;
    int at = ring->next.type == PERF_RECORD_SAMPLE
                 ? 1 + __builtin_popcountll(ring->sample_type & BEFORE_TIME)
                 : words - 1 - __builtin_popcountll(ring->sample_type & AFTER_TIME);
    if (at > 0 && at < words)
        memcpy(&ring->time, ring_data_at(ring->page, tail + (size_t)at * WORD), WORD);
    return true;
}

static void visit_wrapped(const struct ring *ring, size_t before_end, ring_visitor *visit)
{
    void *whole = xcalloc(1, ring->next.size);

    memcpy(mempcpy(whole, ring_data_at(ring->page, ring->page->data_tail), before_end),
           ring_data_at(ring->page, 0), ring->next.size - before_end);
    visit(ring->owner, whole, ring->time);
    free(whole);
}

static void take(const struct ring *ring, ring_visitor *visit)
{
    static const struct perf_event_header lost = {PERF_RECORD_LOST, 0, sizeof lost};
    struct perf_event_mmap_page *page = ring->page;
    uint64_t tail = page->data_tail;
    size_t size = ring->next.size, before_end = page->data_size - (tail & (page->data_size - 1));

    if (size > before_end)
        visit_wrapped(ring, before_end, visit);
    else
        visit(ring->owner, size ? ring_data_at(page, tail) : &lost, ring->time);
    __atomic_store_n(&page->data_tail, size ? tail + size : ring->head, __ATOMIC_RELEASE);
}

static void swap(struct ring **rings, size_t a, size_t b)
{
    struct ring *held = rings[a];

    rings[a] = rings[b];
    rings[b] = held;
}

/* Restores a heap that has the ring with the oldest record on top. */
static void sift_down(struct ring **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && heap[child + 1]->time < heap[child]->time)
            child++;
        if (heap[at]->time <= heap[child]->time)
            return;
        swap(heap, at, child);
    }
}

void rings_drain(ring_list *rings, ring_visitor *visit)
{
    struct ring **heap = rings->at;
    size_t count = 0;

    for (size_t i = 0; i < rings->count; i++) {
        heap[i]->head = __atomic_load_n(&heap[i]->page->data_head, __ATOMIC_ACQUIRE);
        if (peek(heap[i]))
            swap(heap, count++, i);
    }
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0) {
        take(heap[0], visit);
        if (!peek(heap[0]))
            swap(heap, 0, --count);
        sift_down(heap, count, 0);
    }
}
