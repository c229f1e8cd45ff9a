/*
 * What /proc knows of each CPU and of the whole machine, for the collector of the whole machine. It
 * needs no privilege. Times come in ticks of 10 ms, so they are used as shares of the interval.
 */
#pragma once

#include "proc/figure_set.h"

/* The last reading. Zeroed, there is none. */
struct cpu_figures {
    unsigned wanted;         /* 1 << figure */
    bool counts_host;        /* the host row has the switches and faults, as no CPU row does */
    struct map ticks, waits; /* by CPU */
    struct figures host;
    uint64_t time; /* when the host's were read */
};

/* Takes the reading that the first frame counts from. */
void cpu_figures_start(struct cpu_figures *last, unsigned wanted, bool counts_host);

/* Fills in the CPU rows that the frame has, and adds the host row. */
void cpu_figures_collect(struct cpu_figures *last, struct frame *frame);

void cpu_figures_free(struct cpu_figures *last);

/* Adds the wanted pressure figures from a folder whose files are "cpu" and so on, plus a suffix. */
void pressures_read(struct figures *figures, unsigned wanted, const char *folder,
                    const char *suffix);
