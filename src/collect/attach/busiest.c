#include "collect/attach/busiest.h"

#include <sys/param.h>

#define OPEN_BONUS 2 /* a thread must be this much busier to take over an open evlist */

void busiest_add_candidates(struct busiest *busiest, struct process *process, bool tells_apart,
                            bool busy_only)
{
    array_each (thread, &process->threads) {
        bool is_open = evlist_is_open(&thread->own);

        busiest->open_count += is_open;
        if (is_open || (thread_needs_own(thread, tells_apart) && (thread->weight || !busy_only)))
            *array_push(&busiest->candidates) = thread;
    }
}

/* Among idle threads, those with an open evlist keep it. */
static uint64_t priority(const struct thread *thread)
{
    return evlist_is_open(&thread->own) ? OPEN_BONUS * thread->weight + 1 : thread->weight;
}

static int by_priority(const void *left, const void *right)
{
    const struct thread *a = *(struct thread *const *)left, *b = *(struct thread *const *)right;

    return priority(a) != priority(b) ? (priority(a) < priority(b) ? 1 : -1) : a->tid - b->tid;
}

size_t busiest_open(struct busiest *busiest, size_t most)
{
    const struct monitor *monitor = busiest->context->monitor;
    struct thread **ranked = busiest->candidates.at;
    size_t count = busiest->candidates.count;
    size_t affordable =
        busiest->open_count + monitor->spare_descriptors / evlist_descriptors(monitor, false);

    most = MIN(most, affordable);
    most = MIN(most, count);
    if (most < count)
        qsort(ranked, count, sizeof(struct thread *), by_priority);
    for (size_t i = most; i < count; i++)
        evlist_close(&ranked[i]->own);
    for (size_t i = 0; i < most; i++) {
        if (evlist_is_open(&ranked[i]->own))
            continue;
        thread_open_own(ranked[i], busiest->context, false);
        ranked[i]->own_is_late = busiest->is_late && evlist_is_open(&ranked[i]->own);
    }
    array_free(&busiest->candidates);
    return count - most;
}
