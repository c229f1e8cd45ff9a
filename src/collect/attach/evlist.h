/* All the groups of a plan, open on one thread. */
#pragma once

#include "collect/collector.h"

/* Zeroed, it is closed. */
struct tap {
    struct run *run;
    struct perf_group *groups; /* CPU by CPU, where it is split by CPU */
    size_t count;
    bool is_stale; /* its last read failed */
};

/* The descriptors that one tap takes. */
size_t tap_cost(const struct run *run);

/* The place gives the thread, inherit and on_exec. On failure the tap stays closed. */
int tap_open(struct tap *tap, struct run *run, struct place place);
void tap_close(struct tap *tap);
bool tap_is_open(const struct tap *tap);

/*
 * Adds the counts since the last read to the row, and to the CPU rows of by_cpu unless that is
 * NULL. Sets the CPU time behind them. Returns false if they are not to be trusted.
 */
bool tap_read(struct tap *tap, struct row *row, struct frame *by_cpu, uint64_t *time);

/* Adds CPU time that no tap saw, for this reason. With no time and no reason it adds a true 0. */
void row_add_untapped(struct row *row, const struct run *run, uint64_t time, enum missing missing);

/* Takes back what taps have added to a row. */
void row_spoil_taps(struct row *row, const struct run *run);
