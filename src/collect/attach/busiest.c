#include "collect/attach/busiest.h"

#define HOLDERS_BONUS 2 /* a change of seats loses counts, so it takes a clear lead */

void election_enter(struct election *election, struct process *process, bool thread_rows,
                    bool busy_only)
{
    array_each (thread, &process->threads) {
        bool holds = tap_is_open(&thread->own);

        election->holders += holds;
        if (holds || (thread_needs_own(thread, thread_rows) && (thread->weight || !busy_only)))
            *array_push(&election->candidates) = thread;
    }
}

/* Of idle threads, those that hold a seat keep it. */
static uint64_t votes(const struct thread *thread)
{
    return tap_is_open(&thread->own) ? HOLDERS_BONUS * thread->weight + 1 : thread->weight;
}

static int by_votes(const void *left, const void *right)
{
    const struct thread *a = *(struct thread *const *)left, *b = *(struct thread *const *)right;

    return votes(a) != votes(b) ? (votes(a) < votes(b) ? 1 : -1) : a->tid - b->tid;
}

size_t election_hold(struct election *election, size_t seats)
{
    const struct run *run = election->pursuit->run;
    struct thread **ranked = election->candidates.at;
    size_t count = election->candidates.count;
    size_t affordable = election->holders + run->spare_descriptors / tap_cost(run);

    seats = seats < affordable ? seats : affordable;
    seats = seats < count ? seats : count;
    if (seats < count)
        qsort(ranked, count, sizeof(struct thread *), by_votes);
    for (size_t i = seats; i < count; i++)
        tap_close(&ranked[i]->own);
    for (size_t i = 0; i < seats; i++)
        if (!tap_is_open(&ranked[i]->own))
            thread_open_own(ranked[i], election->pursuit, false);
    array_free(&election->candidates);
    return count - seats;
}
