/*
 * The ring buffer into which the kernel writes an event's records, and many rings read as one.
 * The collectors that sample drain them. Each ring is in order by itself, but a task's fork and its
 * first sample may be in different rings, so records are merged by time.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "hwtop/memory.h"

/* The caller sets owner and sample_type. With the rest zeroed, it is unmapped. */
struct ring {
    void *owner;
    uint64_t sample_type; /* of its events, which ask for PERF_SAMPLE_TIME and sample_id_all */
    struct perf_event_mmap_page *page;
    size_t pages;
    uint64_t head;                 /* where this pass ends */
    struct perf_event_header next; /* of the oldest record; its size is 0 if that is damaged */
    uint64_t time;                 /* of that record */
};

typedef ARRAY(struct ring *) ring_list;

/* The record lasts as long as the call. Its size is a multiple of 8, and it may have no body. */
typedef void ring_visitor(void *owner, const struct perf_event_header *record, uint64_t time);

/* Maps at most that many pages, a power of two; fewer if this user may not lock so many. */
int ring_map(struct ring *ring, int fd, size_t pages);
void ring_unmap(struct ring *ring);

/* The address of a position, such as data_tail, in the ring that follows a mapped page. */
const void *ring_data_at(const struct perf_event_mmap_page *page, uint64_t position);

/*
 * Visits all that the rings hold, oldest first, and frees its space. Reorders the list. Where a
 * ring is damaged, the visitor gets a bare PERF_RECORD_LOST header in place of the rest.
 */
void rings_drain(ring_list *rings, ring_visitor *visit);
