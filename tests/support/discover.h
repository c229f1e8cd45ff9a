/* A simulated machine as the engine finds it. */
#pragma once

#include "hwtop/machine.h"
#include "os/os.h"
#include "sim/kernel/sim.h"
#include "support/testing.h"

/* Boots it, with its files in place so that sim_file can replace some. */
static inline void boot(const char *name, const char *settings)
{
    sim_reset(name);
    sim_set("%s", settings);
    os_close(os_open("/sys"));
}

static inline struct machine *discover(void)
{
    struct machine *machine;
    struct error error;

    if (machine_discover(&machine, &error) != 0)
        fail_msg("%s", error.message);
    assert_int_equal(sim_open_descriptors(), 0);
    return machine;
}

static inline struct machine *boot_and_discover(const char *name, const char *settings)
{
    boot(name, settings);
    return discover();
}
