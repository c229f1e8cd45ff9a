/*
 * The most recent frames, which the dashboard keeps for its charts and for stepping back in time.
 * It is bounded in memory as well as in number, so a large machine keeps fewer.
 */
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
