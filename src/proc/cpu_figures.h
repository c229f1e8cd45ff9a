/* What /proc knows of each CPU, and of the machine as a whole. It needs no privilege. */
#pragma once

#include "source/live/collector.h"
#include "source/live/figures.h"

/* The last reading. Zeroed, there is none. */
struct cpu_figures {
    struct map ticks, waits; /* by CPU */
    struct figures host;
};

/* Takes the reading that the first frame counts from. */
void cpu_figures_start(struct cpu_figures *last, const struct run *run);

/* Fills in the CPU rows that the frame has, and adds the host row. */
void cpu_figures_collect(struct cpu_figures *last, const struct run *run, struct frame *frame);

void cpu_figures_free(struct cpu_figures *last);

/* Adds the wanted pressure figures from a folder whose files are "cpu" and so on, plus a suffix. */
void pressures_read(struct figures *figures, unsigned wanted, const char *folder,
                    const char *suffix);
