/* The loops of --verify, as workloads of hwtop's own thread. */
#include "os/loops.h"

#include <math.h>

#include "os/os.h"
#include "sim/kernel/loops.h"

/* clang-format off */
/*       instructions per iteration; then as in workload.c */
static const struct loop {
    double instructions;
    struct profile profile;
} loops[LOOP_COUNT] = {
    [LOOP_ADD] =      {8,    {0.70, 0.002, 0.05,  0, 0.5, 0.01,  125,   0.0001, 0.01,  0.01, 0.1, 0.1,
                              0.01, 0.001, 0.001, 0, 0,  0, 0}},
    [LOOP_GUESS] =    {5.5,  {0.12, 0.600, 0.20,  0, 0.7, 0.01,  363.6, 0.25,   0.01,  0.01, 0.1, 0.1,
                              0.01, 0.001, 0.001, 0, 0,  0, 0}},
    [LOOP_CHASE] =    {3,    {0.003, 0.001, 0.01, 0, 0.5, 0.99,  333.3, 0.0001, 333.3, 1,    1,   1,
                              0.01, 200,   0.001, 0, 0,  0, 0}},
    [LOOP_MULTIPLY] = {4,    {0.18, 0.002, 0.01,  0, 0.5, 0.01,  250,   0.0001, 0.01,  0.01, 0.1, 0.1,
                              0.01, 0.001, 0.001, 0, 0,  0, 0}},
    [LOOP_JUMP] =     {2050, {0.05, 0.010, 0.92,  0, 0.9, 0.01,  999.5, 0.001,  0.01,  0.01, 0.1, 0.1,
                              250,  0.001, 0.001, 0, 0,  0, 0}},
};
/* clang-format on */

static const struct loop *running;

bool sim_loop_is_running(void)
{
    return running;
}

struct sim_work sim_loop_work(const struct core *core)
{
    struct sim_work work = sim_work_of(&running->profile, core, false);

    if (running == &loops[LOOP_MULTIPLY])
        work.fp[SIM_DOUBLE][SIM_SCALAR] = work.instructions / 2;
    return work;
}

struct os_chain *os_chain_new(void)
{
    return xcalloc(1, 1);
}

void os_chain_free(struct os_chain *chain)
{
    free(chain);
}

void os_chain_flush(__attribute__((unused)) struct os_chain *chain)
{
}

void os_loop_run(enum os_loop loop, __attribute__((unused)) struct os_chain *chain,
                 uint64_t iterations)
{
    running = &loops[loop];
    struct sim_work work = sim_loop_work(sim_cpu(sim.self_cpu)->core);

    os_burn((uint64_t)llround((double)iterations * running->instructions / work.instructions));
    running = NULL;
}
