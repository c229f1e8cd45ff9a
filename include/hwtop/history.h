/* The most recent frames, bounded in number and in memory. */
#pragma once

#include "hwtop/frame.h"

#define HISTORY_MAX_FRAMES 600
#define HISTORY_MAX_BYTES (32 << 20)

/* Zeroed, it is empty. */
struct history {
    struct frame *ring[HISTORY_MAX_FRAMES];
    size_t oldest, count;
};

/* Takes a reference of its own, and lets the oldest frames go. */
void history_push(struct history *history, struct frame *frame);

/* Age 0 is the newest frame; NULL past the oldest. */
struct frame *history_at(const struct history *history, size_t age);

void history_clear(struct history *history);
