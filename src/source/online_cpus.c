#include "source/online_cpus.h"

#include <errno.h>

#include "machine/topology.h"

void online_cpus_refresh(struct monitor *monitor)
{
    intset online = {0};

    if (topology_refresh(monitor->machine, &online) == 0) {
        monitor->online.count = 0;
        array_each (cpu, &online)
            if (!monitor->target->cpus.count || intset_has(&monitor->target->cpus, *cpu))
                *array_push(&monitor->online) = *cpu;
    }
    array_free(&online);
}

/* A task's counters follow it to any CPU, unless they are split by CPU or take samples. */
bool online_cpus_matter(const struct monitor *monitor)
{
    return !target_is_tasks(monitor->target) || monitor->target->cpus.count ||
           monitor_wants(monitor, ROW_CPU) || monitor_wants(monitor, ROW_FUNCTION);
}

int online_cpus_check_target(const struct monitor *monitor, struct error *error)
{
    intset all = {0};
    int status = 0;

    array_each (cpu, &monitor->machine->cpus)
        intset_add(&all, cpu->id);
    array_each (cpu, &monitor->target->cpus) {
        if (!status && !intset_has(&all, *cpu)) {
            char *list = intset_format(&all);

            status = failure(error, EINVAL, "there is no CPU %d online; this machine has %s", *cpu,
                             list);
            free(list);
        }
    }
    array_free(&all);
    return status;
}
