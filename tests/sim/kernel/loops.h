/* What layout.c needs to know while hwtop runs one of the loops of --verify. */
#pragma once

#include "sim/kernel/kernel.h"

bool sim_loop_is_running(void);

/* What the running loop makes a core do. */
struct sim_work sim_loop_work(const struct core *core);
