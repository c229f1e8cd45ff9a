#include "hwtop/history.h"

struct frame *history_at(const struct history *history, size_t age)
{
    if (age >= history->count)
        return NULL;
    return history->ring[(history->oldest + history->count - 1 - age) % HISTORY_MAX_FRAMES];
}

static void drop_oldest(struct history *history)
{
    frame_unref(history->ring[history->oldest]);
    history->oldest = (history->oldest + 1) % HISTORY_MAX_FRAMES;
    history->count--;
}

/* Frames grow as their sums are asked for, so they are weighed anew each time. */
void history_push(struct history *history, struct frame *frame)
{
    size_t kept = 0;

    for (size_t bytes = frame_bytes(frame); kept < history->count; kept++)
        if ((bytes += frame_bytes(history_at(history, kept))) > HISTORY_MAX_BYTES)
            break;
    frame_ref(frame);
    while (history->count > kept || history->count == HISTORY_MAX_FRAMES)
        drop_oldest(history);
    history->ring[(history->oldest + history->count++) % HISTORY_MAX_FRAMES] = frame;
}

void history_clear(struct history *history)
{
    while (history->count)
        drop_oldest(history);
}
